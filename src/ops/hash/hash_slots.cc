#include "ops/hash/hash_slots.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/hash/hash_slots.cc"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace muster::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET == HWY_SCALAR || HWY_HAVE_SCALABLE
HWY_INLINE uint32_t HashOf(const HashSlots& table, std::string_view key) { return table.Hash(key); }
HWY_INLINE bool HasKey(Row row, std::string_view key) { return SamePadded(row.key(), key); }
#else
using KeyTag = hn::CappedTag<uint8_t, kShortBytes>;

HWY_INLINE auto KeyBytes(const void* from) { return hn::LoadU(KeyTag(), static_cast<const uint8_t*>(from)); }

HWY_INLINE uint32_t HashOf(const HashSlots& table, std::string_view key) {
  if (HWY_UNLIKELY(key.size() > kShortBytes)) return HashBytes(key) & table.hash_mask;
  const hn::Repartition<uint32_t, KeyTag> halves;
  const hn::Repartition<uint64_t, KeyTag> words;
  auto sums = hn::Zero(words);
#pragma GCC unroll 2
  for (size_t at = 0; at < kShortBytes; at += hn::Lanes(KeyTag())) {
    const auto bytes = hn::And(KeyBytes(key.data() + at), KeyBytes(ShortMaskBytes(key.size()) + at));
    const auto pairs = hn::Add(hn::BitCast(halves, bytes), hn::Load(halves, &HashSlots::kAddends[at / 4]));
    sums = hn::Add(sums, hn::MulEven(pairs, hn::Reverse2(halves, pairs)));
  }
  return table.Finish(hn::GetLane(hn::SumOfLanes(words, sums)) + key.size());
}

HWY_INLINE bool HasKey(Row row, std::string_view key) {
  if (HWY_UNLIKELY(key.size() > kShortBytes)) return row.key() == key;
  auto differences = hn::Zero(KeyTag());
#pragma GCC unroll 2
  for (size_t at = 0; at < kShortBytes; at += hn::Lanes(KeyTag())) {
    const auto both = hn::Xor(KeyBytes(row.key().data() + at), KeyBytes(key.data() + at));
    differences = hn::Or(differences, hn::And(both, KeyBytes(ShortMaskBytes(key.size()) + at)));
  }
  return row.key().size() == key.size() && hn::AllTrue(KeyTag(), hn::Eq(differences, hn::Zero(KeyTag())));
}
#endif

// Each stage is a short loop of its own, so that the processor works on many keys at once. In a large table they take
// turns: while some keys' slots are fetched, so are the rows of those before.
template <bool kIsLarge>
struct Stages {
  static constexpr size_t kStep = kIsLarge ? 32 : 256;
  static constexpr size_t kNearSlots = kIsLarge ? HashSlots::kFewestSlots : 2;  // A small table is sparse.

  HWY_NOINLINE static void Hash(HashSlots table, std::span<const std::string_view> keys, uint32_t* hashes) {
    for (const std::string_view key : keys) {
      const uint32_t hash = HashOf(table, key);
      *hashes++ = hash;
      if (!kIsLarge) continue;
      Prefetch(table.slots + (hash & table.mask));
      Prefetch(table.slots + (hash & table.mask) + kNearSlots - 1);
    }
  }

  // The place in a near slot that has the hash, or 0.
  HWY_NOINLINE static void Locate(HashSlots table, std::span<const uint32_t> hashes, size_t reach, uint32_t* places) {
    for (const uint64_t hash : hashes) {
      const HashSlot* const near = table.slots + std::min<size_t>(hash & table.mask, table.mask + 1 - kNearSlots);
      uint64_t best = UINT64_MAX;
#pragma GCC unroll 4
      for (size_t i = 0; i < kNearSlots; ++i) best = std::min(best, std::bit_cast<uint64_t>(near[i]) ^ hash << 32);
      const auto place = static_cast<uint32_t>(best & -uint64_t{best >> 32 == 0});
      *places++ = place;
      if (!kIsLarge) continue;
      Prefetch(table.rows + place);
      if (reach > 64) Prefetch(table.rows + place + 63);
      Prefetch(table.rows + place + reach);
    }
  }

  HWY_NOINLINE static uint32_t* Compare(HashSlots table, std::span<const std::string_view> keys, size_t first,
                                        const uint32_t* places, HashSlots::Found found) {
    const char** const values = found.values + first;
    for (size_t i = 0; i < keys.size(); ++i) {
      const std::string_view key = keys[i];
      if (HWY_LIKELY(places[i] != 0 && HasKey(table.RowAt(places[i]), key))) {
        values[i] = table.RowAt(places[i]).key().data() + key.size();
      } else {
        *found.unsettled++ = first + i;
      }
    }
    return found.unsettled;
  }

  static uint32_t* Run(const HashSlots& table, std::span<const std::string_view> keys, size_t reach,
                       HashSlots::Found found) {
    std::array<std::array<uint32_t, kStep>, 2> places;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    const size_t steps = (keys.size() + kStep - 1) / kStep;
    const auto keys_of = [&](size_t step) {
      return keys.subspan(step * kStep, std::min(kStep, keys.size() - step * kStep));
    };
    for (size_t step = 0; step < steps + 2; ++step) {
      if (step < steps) Hash(table, keys_of(step), found.hashes + step * kStep);
      if (const size_t last = step - 1; last < steps)
        Locate(table, {found.hashes + last * kStep, keys_of(last).size()}, reach, places[last % 2].data());
      if (const size_t oldest = step - 2; oldest < steps)
        found.unsettled = Compare(table, keys_of(oldest), oldest * kStep, places[oldest % 2].data(), found);
    }
    return found.unsettled;
  }
};

}  // namespace

size_t FindMostKeys(const HashSlots& table, std::span<const std::string_view> keys, size_t row_bytes,
                    HashSlots::Found found) {
  const size_t reach = std::clamp<size_t>(row_bytes, Row::kHeaderBytes + kShortBytes, 128) - 2;
  return (table.is_large ? Stages<true>::Run : Stages<false>::Run)(table, keys, reach, found) - found.unsettled;
}

}  // namespace muster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muster {

HWY_EXPORT(FindMostKeys);

size_t HashSlots::FindMost(std::span<const std::string_view> keys, size_t row_bytes, Found found) const {
  return HWY_DYNAMIC_DISPATCH(FindMostKeys)(*this, keys, row_bytes, found);
}

}  // namespace muster
#endif

#include "graph/intersect.h"

#include <algorithm>
#include <array>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "graph/intersect.cc"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace muster::graph::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kBlock = 8;

// For each mask of eight bits, the places of those that are set.
constexpr auto kPlaces = [] {
  std::array<std::array<uint8_t, kBlock>, 256> places{};
  for (size_t mask = 0; mask < places.size(); ++mask) {
    for (size_t bit = 0, count = 0; bit < kBlock; ++bit) {
      if ((mask >> bit & 1) != 0) places[mask][count++] = bit;
    }
  }
  return places;
}();

// A bit for each of eight ids at `a` that is among the eight at `b`.
template <class Id>
HWY_INLINE uint32_t MatchBlock(const Id* a, const Id* b) {
  const hn::CappedTag<Id, kBlock> d;
  uint32_t bits = 0;
#pragma GCC unroll 8
  for (size_t lane = 0; lane < kBlock; lane += hn::Lanes(d)) {
    const auto ours = hn::LoadU(d, a + lane);
    auto equal = hn::Eq(ours, hn::Set(d, b[0]));
#pragma GCC unroll 8
    for (size_t i = 1; i < kBlock; ++i) equal = hn::Or(equal, hn::Eq(ours, hn::Set(d, b[i])));
    uint64_t mask = 0;
    hn::StoreMaskBits(d, equal, reinterpret_cast<uint8_t*>(&mask));
    bits |= static_cast<uint32_t>(mask) << lane;
  }
  return bits;
}

HWY_INLINE uint32_t* AppendPlaces(uint32_t bits, size_t base, uint32_t* out) {
  const hn::CappedTag<uint32_t, kBlock> d;
  const hn::Rebind<uint8_t, decltype(d)> bytes;
#pragma GCC unroll 8
  for (size_t lane = 0; lane < kBlock; lane += hn::Lanes(d)) {
    const auto places = hn::PromoteTo(d, hn::LoadU(bytes, kPlaces[bits].data() + lane));
    hn::StoreU(hn::Add(places, hn::Set(d, base)), d, out + lane);
  }
  return out + hwy::PopCount(bits);
}

// A merge that moves a block at a time. Needs at least one id in `a`, and a block of them in `b`.
template <class Id>
HWY_INLINE size_t MergeBlocks(std::span<const Id> a, std::span<const Id> b, uint32_t* const first_out) {
  // The matches of a stretch of `a` are noted first and listed after, which keeps both loops short and free of
  // branches.
  constexpr size_t kStretch = 512;
  std::array<uint8_t, kStretch> matches;       // NOLINT(cppcoreguidelines-pro-type-member-init)
  const size_t last_of_b = b.size() - kBlock;  // Its last block may overlap the one before.
  uint32_t* out = first_out;
  size_t j = 0;
  for (size_t start = 0; start < a.size() && j < b.size(); start += kStretch * kBlock) {
    const Id* const ours = a.data() + start;
    const size_t size = std::min(a.size() - start, kStretch * kBlock);
    size_t i = 0;
    size_t noted = 0;
    for (uint32_t bits = 0; i < size && j < b.size();) {
      const Id* const theirs = b.data() + std::min(j, last_of_b);
      const Id our_last = ours[std::min(i + kBlock, size) - 1];
      const Id their_last = theirs[kBlock - 1];
      noted = i / kBlock;
      matches[noted] = bits |= MatchBlock(ours + i, theirs);
      const size_t stays = our_last > their_last ? 1 : 0;
      bits &= 0 - static_cast<uint32_t>(stays);
      i += (stays ^ 1) * kBlock;
      j += stays * kBlock;
    }
    if ((noted + 1) * kBlock > size) matches[noted] &= (1U << (size % kBlock)) - 1;  // The rest was padding.
    for (size_t block = 0; block <= noted; ++block) out = AppendPlaces(matches[block], start + block * kBlock, out);
  }
  return out - first_out;
}

}  // namespace

size_t MergeBlocks32(std::span<const uint32_t> a, std::span<const uint32_t> b, uint32_t* out) {
  return MergeBlocks(a, b, out);
}
size_t MergeBlocks64(std::span<const uint64_t> a, std::span<const uint64_t> b, uint32_t* out) {
  return MergeBlocks(a, b, out);
}

}  // namespace muster::graph::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muster::graph {

HWY_EXPORT(MergeBlocks32);
HWY_EXPORT(MergeBlocks64);

namespace {

template <class Id>
size_t SearchInLonger(std::span<const Id> a, std::span<const Id> b, uint32_t* out) {
  const bool a_is_longer = a.size() > b.size();
  const std::span<const Id> shorter = a_is_longer ? b : a;
  const std::span<const Id> longer = a_is_longer ? a : b;
  size_t count = 0;
  // Each search starts afresh, so that the processor can run several at once.
  for (size_t i = 0; i < shorter.size(); ++i) {
    const size_t found = std::min(LowerBound(longer, shorter[i]), longer.size() - 1);
    out[count] = a_is_longer ? found : i;
    count += longer[found] == shorter[i] ? 1 : 0;
  }
  return count;
}

template <class Id>
bool Lopsided(std::span<const Id> a, std::span<const Id> b, size_t ratio) {
  return a.size() / ratio >= b.size() || b.size() / ratio >= a.size();
}

// A search costs about as much as merging past this many ids.
constexpr size_t kSearchFromRatio = 32;
constexpr size_t kTextSearchFromRatio = 8;

}  // namespace

size_t Intersect(std::span<const uint32_t> a, std::span<const uint32_t> b, uint32_t* out) {
  if (b.size() < 8 || Lopsided(a, b, kSearchFromRatio)) return SearchInLonger(a, b, out);
  return HWY_DYNAMIC_DISPATCH(MergeBlocks32)(a, b, out);
}

size_t Intersect(std::span<const uint64_t> a, std::span<const uint64_t> b, uint32_t* out) {
  if (b.size() < 8 || Lopsided(a, b, kSearchFromRatio)) return SearchInLonger(a, b, out);
  return HWY_DYNAMIC_DISPATCH(MergeBlocks64)(a, b, out);
}

size_t Intersect(std::span<const std::string_view> a, std::span<const std::string_view> b, uint32_t* out) {
  if (Lopsided(a, b, kTextSearchFromRatio)) return SearchInLonger(a, b, out);
  size_t count = 0;
  for (size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    const int order = a[i].compare(b[j]);
    if (order == 0) out[count++] = i;
    i += order <= 0 ? 1 : 0;
    j += order >= 0 ? 1 : 0;
  }
  return count;
}

}  // namespace muster::graph
#endif

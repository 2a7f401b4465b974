// How rows are found by key, in an aggregate's table and in a join's index alike: an open-addressed array of slots.
#pragma once

#include <span>

#include "base/hash.h"
#include "base/short_bytes.h"
#include "ops/rows.h"

namespace muster {

struct alignas(8) HashSlot {
  uint32_t hash;
  uint32_t place;  // Of a row, plus one. 0 marks an empty slot.
};

// The two halves of a product, added.
[[gnu::always_inline]] inline uint64_t FoldedProduct(uint64_t a, uint64_t b) {
#ifdef __SIZEOF_INT128__
  const auto product = static_cast<__uint128_t>(a) * b;
  return static_cast<uint64_t>(product) + static_cast<uint64_t>(product >> 64);
#else
  return a * b + std::rotl(a, 32) * (b | 1);
#endif
}

// A view of the slots and their rows, which loops can keep in registers. Padding follows every key.
struct HashSlots {
  // Rows that take no more than this are in the cache already.
  static constexpr size_t kCachedBytes = size_t{256} << 10;

  // It has nothing in common with the hash that chooses a key's partition, whose keys must spread over all slots.
  [[gnu::always_inline]] uint32_t Hash(std::string_view key) const {
    if (key.size() > kShortBytes) [[unlikely]]
      return HashBytes(key) & hash_mask;
    const auto word = [&](size_t at, uint64_t seed) { return ShortPart<uint64_t>(key, at) ^ seed; };
    const uint64_t sum = FoldedProduct(word(0, 0x243F6A8885A308D3), word(8, 0x13198A2E03707344)) +
                         FoldedProduct(word(16, 0xA4093822299F31D0), word(24, 0x082EFA98EC4E6C89)) + key.size();
    return ((sum ^ sum >> 32) * 0x9E3779B97F4A7C15 >> 32) & hash_mask;
  }

  Row RowAt(uint32_t place) const { return Row(rows + place - 1); }

  // The slot that has the key, or the empty one where it belongs.
  [[gnu::always_inline]] size_t Probe(std::string_view key, uint32_t hash) const {
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
      const HashSlot slot = slots[at];
      if (slot.place == 0 || (slot.hash == hash && SamePadded(key, RowAt(slot.place).key()))) [[likely]]
        return at;
    }
  }

  // Hashes the keys. If the table is large it also fetches their slots and the first `row_bytes` of their rows, a pass
  // for each, so that the cache misses overlap.
  void Prepare(std::span<const std::string_view> keys, size_t row_bytes, uint32_t* hashes) const;

  const HashSlot* slots;
  size_t mask;
  const char* rows;
  bool is_large;
  uint32_t hash_mask;
};

}  // namespace muster

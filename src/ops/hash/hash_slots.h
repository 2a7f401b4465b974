// How rows are found by key, in an aggregate's table and in a join's index alike: an open-addressed array of slots.
#pragma once

#include <span>

#include "base/hash.h"
#include "base/short_bytes.h"
#include "ops/rows/rows.h"

namespace muster {

struct alignas(8) HashSlot {
  uint32_t place;  // Of a row, plus one. 0 marks an empty slot.
  uint32_t hash;
};

// A view of the slots and their rows, which loops can keep in registers. Padding follows every key.
struct HashSlots {
  // There must be this many, and a power of two.
  static constexpr size_t kFewestSlots = 4;

  // Rows that take no more than this are in the cache already.
  static constexpr size_t kCachedBytes = size_t{256} << 10;

  // Short keys are hashed as by UMAC's NH, which suits vector code: pairs of 32-bit words, each plus a constant, are
  // multiplied and summed. That has nothing in common with the hash that chooses a key's partition, whose keys must
  // spread over all slots.
  alignas(32) static constexpr std::array<uint32_t, 8> kAddends = {0x85A308D3, 0x243F6A89, 0xA3707345, 0x93198A2E,
                                                                   0x299F31D1, 0xA4093823, 0xEC4E6C89, 0xB82EFA99};
  uint32_t Finish(uint64_t sum) const { return ((sum ^ sum >> 32) * 0x9E3779B97F4A7C15 >> 32) & hash_mask; }

  uint32_t Hash(std::string_view key) const {
    if (key.size() > kShortBytes) return HashBytes(key) & hash_mask;
    const auto word = [&](size_t i) { return uint32_t{ShortPart<uint32_t>(key, 4 * i) + kAddends[i]}; };
    uint64_t sum = key.size();
#pragma GCC unroll 4
    for (size_t i = 0; i < kAddends.size(); i += 2) sum += uint64_t{word(i)} * word(i + 1);
    return Finish(sum);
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

  // What FindMost gives: for each key its hash, and where the value of its row is.
  struct Found {
    uint32_t* hashes;
    const char** values;
    uint32_t* unsettled;  // The keys, in order, that have no value set, and that Probe must look for.
  };

  // Finds the keys that are near their first slots, which is nearly all that are there, with no branch on where. In a
  // large table the cache misses overlap, and fetch the first `row_bytes` of each row. Returns how many are unsettled.
  size_t FindMost(std::span<const std::string_view> keys, size_t row_bytes, Found found) const;

  const HashSlot* slots;
  size_t mask;
  const char* rows;
  bool is_large;
  uint32_t hash_mask;
};

}  // namespace muster

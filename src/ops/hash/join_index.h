#pragma once

#include <atomic>

#include "base/array.h"
#include "ops/hash/hash_slots.h"

namespace muster {

// The right side of a join, in memory: finds the rows that have a key. Any number of threads build it together, and
// then read it.
class JoinIndex {
 public:
  struct Size {
    void Add(std::string_view block) {
      for ([[maybe_unused]] const Row row : Rows(block)) ++rows;
      bytes += block.size();
    }

    uint64_t rows = 0;
    uint64_t bytes = 0;
  };

  explicit JoinIndex(Cluster& cluster) : hash_mask_(cluster.hash_mask()), reservation_(cluster.budget()) {}

  // Once, for all that will be added. False if the budget has no room.
  [[nodiscard]] bool TryReserve(Size size);

  // Thread-safe.
  void Add(std::string_view block);

  // Where the value of a row of each key is, or null. There are up to kChunkRows keys, which padding follows.
  void FindAll(std::span<const std::string_view> keys, const char** values) const;

  // The value of the same key's next row, or null.
  const char* Next(const char* value, std::string_view key) const {
    const auto link = Load<Link>(Row::Before(value, key.size()).bytes().data() - sizeof(Link));
    return link == kNoRow ? nullptr : view().RowAt(link).key().data() + key.size();
  }

  bool has_repeated_keys() const { return has_repeated_keys_.load(std::memory_order_relaxed); }

 private:
  // Leads from one row of a key to the next.
  using Link = uint32_t;
  static constexpr Link kNoRow = 0;

  HashSlots view() const {
    return {slots_.data(), slots_.size() - 1, rows_.data(), rows_.size() > HashSlots::kCachedBytes, hash_mask_};
  }
  void Insert(Link link, uint32_t hash);

  const uint32_t hash_mask_;
  Reservation reservation_;
  Array<HashSlot> slots_;  // Each leads to the last row of its key that was added.
  Buffer rows_;            // Before each, the link to the next.
  size_t row_bytes_ = 0;   // The mean.
  std::atomic<size_t> used_ = 0;
  std::atomic<bool> has_repeated_keys_ = false;
};

}  // namespace muster

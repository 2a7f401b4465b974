#pragma once

#include "base/array.h"
#include "base/function_ref.h"
#include "ops/hash/combiner.h"
#include "ops/hash/hash_slots.h"

namespace muster {

// One worker's table from keys to combined values.
//
// Rows lie end to end in one arena, in the form in which they travel, so a full table is sent or spilled without
// being converted.
class HashTable {
 public:
  // The table stops growing at `most_bytes`, or when the budget says so. It always takes one row.
  HashTable(Cluster& cluster, const Combiner& combiner, size_t most_bytes = kLargestBytes);

  // Combines the rows of `block` into the table until it is full, and returns the rest.
  [[nodiscard]] std::string_view Add(std::string_view block);

  // Points `values` at the value of each of up to kChunkRows keys, until the table next changes. A new key gets
  // `value_bytes` zeros. False if the table is full; then nothing has been added.
  [[nodiscard]] bool FindOrAdd(std::span<const std::string_view> keys, size_t value_bytes, char** values);

  // Passes on every row, in blocks and in no particular order, and leaves the table empty.
  void Drain(FunctionRef<void(std::string_view block)> take);

  // Likewise, but gives the memory back as it goes, so that whoever takes the rows can have it.
  void Release(FunctionRef<void(std::string_view block)> take);

  // Drops the rows, and gives the memory back.
  void Free() {
    Release([](std::string_view) {});
  }

  size_t most_bytes() const { return most_bytes_; }
  void set_most_bytes(size_t bytes) { most_bytes_ = bytes; }

  bool empty() const { return count_ == 0; }
  size_t rows() const { return count_; }
  size_t row_bytes() const { return arena_.size(); }

 private:
  static constexpr size_t kLargestBytes = size_t{1} << 31;
  static constexpr size_t kRowsAtOnce = 256;

  // Some rows of a block.
  struct Pending {
    Row row(size_t i) const { return Row(keys[i].data() - Row::kHeaderBytes); }

    std::array<std::string_view, kRowsAtOnce> keys;
    std::array<uint32_t, kRowsAtOnce> hashes{};
    std::array<const char*, kRowsAtOnce> values{};  // In the table; null for a key that is yet to be found.
    size_t count = 0;
  };

  HashSlots view() const;
  bool MakeRoom(size_t rows, size_t bytes);
  void Rehash(size_t slot_count);
  char* Insert(HashSlot& slot, uint32_t hash, size_t row_bytes);
  size_t FoldInPlace(const Pending& pending);
  size_t CombineOneByOne(const Pending& pending, size_t first);

  const Combiner& combiner_;
  size_t most_bytes_;
  const size_t block_bytes_;
  const size_t sparse_slots_;
  const uint64_t hash_mask_;
  Reservation reservation_;
  Array<HashSlot> slots_;
  Buffer arena_;
  size_t count_ = 0;
  bool has_dead_rows_ = false;  // A value that changes its size moves, and leaves its old row behind.
  Buffer combined_;
};

}  // namespace muster

#pragma once

#include "base/array.h"
#include "base/function_ref.h"
#include "ops/combiner.h"
#include "ops/rows.h"

namespace muster {

// One worker's table from keys to combined values.
//
// Rows lie end to end in one arena, in the form in which they travel, so a full table is sent or spilled without
// being converted. An open-addressed array of slots, each 32 bits of hash and a place in the arena, finds them.
class HashTable {
 public:
  // The table stops growing at `most_bytes`, or when the budget says so. It always takes one row.
  HashTable(Cluster& cluster, const Combiner& combiner, size_t most_bytes = kLargestBytes);

  // Combines the rows of `block` into the table until it is full, and returns the rest.
  [[nodiscard]] std::string_view Add(std::string_view block);

  // Looks up the key of each row of `block`. `take` gets where their values are, or null, some at a time and in order.
  void FindAll(std::string_view block, FunctionRef<void(std::span<const char* const> values)> take) const;

  // Passes on every row, in blocks and in no particular order, and leaves the table empty.
  void Drain(FunctionRef<void(std::string_view block)> take);

  // Likewise, but gives the memory back as it goes, so that whoever takes the rows can have it.
  void Release(FunctionRef<void(std::string_view block)> take);

  size_t most_bytes() const { return most_bytes_; }
  void set_most_bytes(size_t bytes) { most_bytes_ = bytes; }

  bool empty() const { return count_ == 0; }
  size_t row_bytes() const { return arena_.size(); }

 private:
  static constexpr size_t kLargestBytes = size_t{1} << 31;
  static constexpr size_t kChunkRows = 64;

  struct Slot {
    uint32_t hash;
    uint32_t place;  // In the arena, plus one. 0 marks an empty slot.
  };
  struct Pending {  // NOLINT(cppcoreguidelines-pro-type-member-init)
    Row row;
    uint32_t hash;
  };

  size_t HashChunk(std::string_view block, std::span<Pending, kChunkRows> chunk, size_t& bytes) const;
  bool MakeRoom(size_t rows, size_t bytes);
  void PrefetchRow(const Pending& pending) const;
  void Rehash(size_t slot_count);
  size_t Probe(std::string_view key, uint32_t hash) const;
  void Insert(Slot& slot, const Pending& pending);
  size_t FoldInPlace(std::span<const Pending> chunk);
  size_t CombineOneByOne(std::span<const Pending> chunk);
  Row RowAt(const Slot& slot) const { return Row(arena_.data() + slot.place - 1); }

  const Combiner& combiner_;
  size_t most_bytes_;
  const size_t block_bytes_;
  const size_t sparse_slots_;
  const uint64_t hash_mask_;
  Reservation reservation_;
  Array<Slot> slots_;
  Buffer arena_;
  size_t count_ = 0;
  bool has_dead_rows_ = false;  // A value that changes its size moves, and leaves its old row behind.
  Buffer combined_;
};

}  // namespace muster

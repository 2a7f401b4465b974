#pragma once

#include "base/array.h"
#include "ops/rows/rows.h"

namespace muster {

// Rows in memory, sorted by key; equal keys keep their order. It sorts 128-bit entries, each twelve bytes of a key and
// the row's place, with Highway's vector quicksort, and goes further into the keys only where those tie. Bytes that all
// the keys share are left out.
class SortBuffer {
 public:
  explicit SortBuffer(MemoryBudget& budget) : reservation_(budget) {}

  // False if the buffer is full. It always takes one block.
  [[nodiscard]] bool Add(std::string_view block);

  void Sort();

  // Both empty the buffer. Clear keeps its memory.
  void Clear();
  void Release();

  size_t size() const { return count_; }
  bool empty() const { return count_ == 0; }

  // After Sort. Reading in order is fastest.
  Row operator[](size_t i) const {
    constexpr size_t kAhead = 12;
    if (i + kAhead < count_) {
      Prefetch(arena_.data() + entries_[i + kAhead].place);
      Prefetch(arena_.data() + entries_[i + kAhead].place + 63);
    }
    return RowOf(entries_[i]);
  }

 private:
  struct alignas(16) Entry {
    uint32_t place;
    uint32_t key_tail;
    uint64_t key_head;
  };

  Row RowOf(const Entry& entry) const { return Row(arena_.data() + entry.place); }
  size_t LoadKeys(std::span<Entry> entries, size_t depth) const;
  void SortFrom(std::span<Entry> entries, size_t depth);
  void SortTies(std::span<Entry> entries, size_t depth);

  Reservation reservation_;
  Buffer arena_;
  Array<Entry> entries_;
  size_t count_ = 0;
};

}  // namespace muster

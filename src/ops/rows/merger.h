#pragma once

#include <algorithm>
#include <vector>

#include "ops/rows/rows.h"

namespace muster {

// Eight bytes of a key from `offset` on, as a number that sorts as they do. Missing bytes count as zeros. The key
// must be followed by readable padding.
inline uint64_t KeyPrefix(std::string_view key, size_t offset = 0) {
  if (key.size() <= offset) return 0;
  const size_t left = key.size() - offset;
  return left >= 8 ? KeyAt(key, offset) : KeyAt(key, offset) & ~(~uint64_t{0} >> (8 * left));
}

// Merges sorted streams of rows, which arrive a block at a time. Equal keys come in the order of their streams.
//
//   while (true) {
//     while (auto stream = merger.hungry()) merger.Feed(next block of *stream);
//     if (merger.done()) break;
//     use(merger.Pop());
//   }
class Merger {
 public:
  explicit Merger(size_t streams) : hungry_(streams) {
    for (size_t i = 0; i < streams; ++i) hungry_[i] = streams - 1 - i;
  }

  // A stream whose next block is needed before the next row is known.
  std::optional<size_t> hungry() const { return hungry_.empty() ? std::nullopt : std::optional(hungry_.back()); }

  // Gives the hungry stream a block, which must stay valid until it is hungry again. An empty block ends it.
  void Feed(std::string_view block) {
    if (!block.empty()) {
      heap_.push_back({KeyPrefix(Row(block.data()).key()), block, hungry_.back()});
      std::push_heap(heap_.begin(), heap_.end(), After);
    }
    hungry_.pop_back();
  }

  // These two require that no stream is hungry.
  bool done() const { return heap_.empty(); }
  Row Pop() {
    Head head = heap_.front();
    const Row row(head.rest.data());
    head.rest.remove_prefix(row.bytes().size());
    if (head.rest.empty()) {
      hungry_.push_back(head.stream);
      std::pop_heap(heap_.begin(), heap_.end(), After);
      heap_.pop_back();
    } else {
      head.prefix = KeyPrefix(Row(head.rest.data()).key());
      ReplaceTop(head);
    }
    return row;
  }

 private:
  struct Head {
    uint64_t prefix;
    std::string_view rest;
    size_t stream;
  };

  static bool After(const Head& a, const Head& b) {
    if (a.prefix != b.prefix) return a.prefix > b.prefix;
    const int order = Row(a.rest.data()).key().compare(Row(b.rest.data()).key());
    return order != 0 ? order > 0 : a.stream > b.stream;
  }

  void ReplaceTop(const Head& head) {
    size_t hole = 0;
    for (size_t child = 1; child < heap_.size(); child = 2 * hole + 1) {
      if (child + 1 < heap_.size()) child += After(heap_[child], heap_[child + 1]) ? 1 : 0;
      if (!After(head, heap_[child])) break;
      heap_[hole] = heap_[child];
      hole = child;
    }
    heap_[hole] = head;
  }

  std::vector<Head> heap_;
  std::vector<size_t> hungry_;
};

}  // namespace muster

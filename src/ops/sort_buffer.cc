#include "ops/sort_buffer.h"

#include <algorithm>

#include <hwy/contrib/sort/vqsort.h>

#include "base/units.h"
#include "ops/merger.h"

namespace muster {
namespace {

constexpr size_t kKeyBytesInEntry = 12;

// Larger buffers sort no faster than they merge, and would keep a worker from its messages for longer.
constexpr size_t kLargestBytes = 32 * kMiB;

// Beyond these, comparing whole keys beats another round of entries.
constexpr size_t kFewTies = 16;
constexpr size_t kDeepestRound = 10 * kKeyBytesInEntry;

}  // namespace

bool SortBuffer::Add(std::string_view block) {
  size_t count = count_;
  for ([[maybe_unused]] const Row row : Rows(block)) ++count;
  const size_t bytes = arena_.size() + block.size();
  if (bytes > arena_.capacity() || count > entries_.capacity()) {
    const auto grown = [](size_t needed, size_t now) { return needed <= now ? now : std::max(needed, now / 4 * 5); };
    const size_t arena_bytes = grown(bytes, arena_.capacity());
    const size_t entry_count = grown(count, entries_.capacity());
    const uint64_t total = arena_bytes + entry_count * sizeof(Entry);
    if (!empty() && (total > kLargestBytes || !reservation_.TryResize(total))) return false;
    reservation_.Resize(total);
    arena_.Reserve(arena_bytes);
    entries_.Reserve(entry_count);
  }
  arena_.Append(block);
  count_ = count;
  return true;
}

inline void SortBuffer::LoadKey(Entry& entry, size_t depth) const {
  const std::string_view key = RowOf(entry).key();
  entry.key_head = KeyPrefix(key, depth);
  entry.key_tail = KeyPrefix(key, depth + sizeof entry.key_head) >> 32;
}

void SortBuffer::Sort() {
  entries_.Resize(count_);
  uint32_t place = 0;
  size_t shortest = SIZE_MAX;
  size_t longest = 0;
  for (Entry& entry : entries_) {
    entry.place = place;
    LoadKey(entry, 0);
    shortest = std::min(shortest, RowOf(entry).key().size());
    longest = std::max(longest, RowOf(entry).key().size());
    place += RowOf(entry).bytes().size();
  }
  const bool entries_hold_whole_keys = shortest == longest && longest <= kKeyBytesInEntry;
  SortFrom({entries_.data(), count_}, entries_hold_whole_keys ? SIZE_MAX : kKeyBytesInEntry);
}

// Sorts loaded entries. `depth` is how much of the keys they account for, or SIZE_MAX for all.
void SortBuffer::SortFrom(std::span<Entry> entries, size_t depth) {
  static_assert(sizeof(Entry) == sizeof(hwy::uint128_t));
  thread_local const hwy::Sorter kVectorSort;
  kVectorSort(reinterpret_cast<hwy::uint128_t*>(entries.data()), entries.size(), hwy::SortAscending());
  if (depth == SIZE_MAX) return;
  for (size_t first = 0, last = 0; first < entries.size(); first = last) {
    while (last < entries.size() && entries[last].key_head == entries[first].key_head &&
           entries[last].key_tail == entries[first].key_tail) {
      ++last;
    }
    if (last - first > 1) SortTies(entries.subspan(first, last - first), depth);
  }
}

// The keys agree up to `depth`, if short ones are padded with zeros. The entries are in the order they were added.
void SortBuffer::SortTies(std::span<Entry> entries, size_t depth) {
  const auto goes_on = [&](const Entry& entry) { return RowOf(entry).key().size() > depth; };
  if (entries.size() > kFewTies && depth < kDeepestRound && std::any_of(entries.begin(), entries.end(), goes_on)) {
    for (Entry& entry : entries) LoadKey(entry, depth);
    return SortFrom(entries, depth + kKeyBytesInEntry);
  }
  const auto before = [&](const Entry& a, const Entry& b) {
    const int order = RowOf(a).key().compare(RowOf(b).key());
    return order != 0 ? order < 0 : a.place < b.place;
  };
  if (!std::is_sorted(entries.begin(), entries.end(), before)) std::sort(entries.begin(), entries.end(), before);
}

void SortBuffer::Clear() {
  arena_.Clear();
  entries_.Clear();
  count_ = 0;
}

void SortBuffer::Release() {
  arena_ = {};
  entries_ = {};
  count_ = 0;
  reservation_.Resize(0);
}

}  // namespace muster

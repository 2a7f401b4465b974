#include "ops/rows/sort_buffer.h"

#include <algorithm>

#include <hwy/contrib/sort/vqsort.h>

#include "base/units.h"

namespace muster {
namespace {

constexpr size_t kKeyBytesInEntry = 12;

// Larger buffers sort no faster than they merge, and would keep a worker from its messages for longer.
constexpr size_t kLargestBytes = 32 * kMiB;

// Beyond these, comparing whole keys beats another round of entries.
constexpr size_t kFewTies = 16;
constexpr size_t kDeepestRound = 256;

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

// Gives the entries the next bytes from `depth` on in which any keys differ. Returns how much of the keys they then
// account for, or SIZE_MAX for all.
size_t SortBuffer::LoadKeys(std::span<Entry> entries, size_t depth) const {
  using KeyBytes = std::array<Bytes16, 2>;
  const char* const arena = arena_.data();
  const auto window_of = [=](const Entry& entry) {
    const std::string_view key = Row(arena + entry.place).key();
    const size_t begin = std::min(depth, key.size());
    const std::string_view part(key.data() + begin, std::min(key.size() - begin, kShortBytes));
    return KeyBytes{ShortPart<Bytes16>(part, 0), ShortPart<Bytes16>(part, 16)};
  };
  const KeyBytes first = window_of(entries[0]);
  const size_t first_size = RowOf(entries[0]).key().size();
  KeyBytes differences{};
  size_t other_sizes = 0;
  for (const Entry& entry : entries) {
    const KeyBytes window = window_of(entry);
    differences = {differences[0] | (window[0] ^ first[0]), differences[1] | (window[1] ^ first[1])};
    other_sizes |= RowOf(entry).key().size() ^ first_size;
  }

  std::array<uint8_t, kKeyBytesInEntry> chosen{};  // Any that are left over repeat byte 0, which decides nothing more.
  size_t seen = 0;
  for (size_t count = 0; seen < kShortBytes; ++seen) {
    if (differences[seen / 16][seen % 16] == 0) continue;
    if (count == chosen.size()) break;
    chosen[count++] = seen;
  }
  for (Entry& entry : entries) {
    const auto bytes = std::bit_cast<std::array<uint8_t, kShortBytes>>(window_of(entry));
    auto* const last = reinterpret_cast<uint8_t*>(&entry) + sizeof entry - 1;
#pragma GCC unroll 12
    for (size_t i = 0; i < chosen.size(); ++i) *(last - i) = bytes[chosen[i]];
  }
  return other_sizes == 0 && first_size <= depth + seen ? SIZE_MAX : depth + seen;
}

void SortBuffer::Sort() {
  entries_.Resize(count_);
  uint32_t place = 0;
  for (Entry& entry : entries_) {
    entry.place = place;
    place += RowOf(entry).bytes().size();
  }
  if (count_ > 1) SortFrom({entries_.data(), count_}, 0);
}

// The keys agree up to `depth`.
void SortBuffer::SortFrom(std::span<Entry> entries, size_t depth) {
  static_assert(sizeof(Entry) == sizeof(hwy::uint128_t));
  thread_local const hwy::Sorter kVectorSort;
  depth = LoadKeys(entries, depth);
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
  if (entries.size() > kFewTies && depth < kDeepestRound && std::any_of(entries.begin(), entries.end(), goes_on))
    return SortFrom(entries, depth);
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

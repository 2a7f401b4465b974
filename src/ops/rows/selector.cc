#include "ops/rows/selector.h"

#include <algorithm>
#include <span>

namespace muster {
namespace {

// Moves those that are `low` to the front, with no branch to mispredict, and counts them.
template <class IsLow>
size_t MoveToFront(std::span<uint64_t> words, IsLow is_low) {
  size_t low = 0;
  for (uint64_t& word : words) {
    const uint64_t moved = std::exchange(word, words[low]);
    words[low] = moved;
    low += is_low(moved) ? 1 : 0;
  }
  return low;
}

// As std::nth_element, which takes over if the pivots are bad.
void PlaceRank(std::span<uint64_t> words, size_t rank) {
  for (int tries = 2 * static_cast<int>(std::bit_width(words.size())); tries > 0 && words.size() > 8; --tries) {
    const auto [least, most] = std::minmax(words.front(), words.back());
    const uint64_t pivot = std::clamp(words[words.size() / 2], least, most);
    size_t low = MoveToFront(words, [pivot](uint64_t word) { return word < pivot; });
    if (low == 0) {
      low = MoveToFront(words, [pivot](uint64_t word) { return word == pivot; });
      if (rank < low) return;
    }
    words = rank < low ? words.first(low) : words.subspan(low);
    if (rank >= low) rank -= low;
  }
  std::nth_element(words.begin(), words.begin() + static_cast<ptrdiff_t>(rank), words.end());
}

}  // namespace

void Selector::Add(Worker& worker, std::string_view words) {
  constexpr size_t kSpilledAtOnce = size_t{16} << 10;
  const size_t before = words_.size();
  const size_t count = before + words.size() / sizeof(uint64_t);
  if (overflow_.bytes() == 0 &&
      (count <= words_.capacity() || reservation_.TryResize(count * 3 / 2 * sizeof(uint64_t)))) {
    words_.Resize(count);
    return CopyBytes(reinterpret_cast<char*>(words_.data() + before), words.data(), words.size());
  }
  for (size_t at = 0; at < words_.bytes().size(); at += kSpilledAtOnce)
    overflow_.Add(worker, words_.bytes().substr(at, kSpilledAtOnce));
  words_ = {};
  reservation_.Resize(0);
  overflow_.Add(worker, words);
}

std::pair<uint64_t, uint64_t> Selector::Take(Worker& worker, uint64_t rank, bool and_next) {
  std::pair<uint64_t, uint64_t> found;
  if (overflow_.bytes() == 0) {
    PlaceRank({words_.data(), words_.size()}, rank);
    found = {words_[rank], and_next ? *std::min_element(words_.begin() + rank + 1, words_.end()) : words_[rank]};
  } else {
    overflow_.Seal(worker);
    found.first = SelectAmongMany(worker, rank);
    found.second = and_next ? SelectAmongMany(worker, rank + 1) : found.first;
    overflow_.Clear();
  }
  words_.Clear();
  return found;
}

// Each pass counts the words that are still in question by their next bits, until few enough are left to hold.
uint64_t Selector::SelectAmongMany(Worker& worker, uint64_t rank) {
  constexpr int kBitsInPass = 13;
  uint64_t least = 0;
  uint64_t span = UINT64_MAX;
  const auto for_each_candidate = [&](auto visit) {
    overflow_.ForEachBlock(worker, [&](std::string_view block) {
      for (size_t at = 0; at < block.size(); at += sizeof(uint64_t)) {
        if (const auto word = Load<uint64_t>(block.data() + at); word - least <= span) visit(word);
      }
    });
  };
  for (uint64_t left = UINT32_MAX; left == UINT32_MAX || !reservation_.TryResize(left * sizeof(uint64_t));) {
    const int shift = std::max(static_cast<int>(std::bit_width(span)) - kBitsInPass, 0);
    std::vector<uint64_t> counts(1 << kBitsInPass);
    for_each_candidate([&](uint64_t word) { ++counts[(word - least) >> shift]; });
    uint64_t bucket = 0;
    for (; rank >= counts[bucket]; ++bucket) rank -= counts[bucket];
    least += bucket << shift;
    span = (uint64_t{1} << shift) - 1;
    left = std::min<uint64_t>(counts[bucket], UINT32_MAX);
    if (span == 0) return least;
  }
  words_.Clear();
  for_each_candidate([&](uint64_t word) { words_.Push(word); });
  PlaceRank({words_.data(), words_.size()}, rank);
  return words_[rank];
}

}  // namespace muster

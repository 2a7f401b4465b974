#include "ops/hash/int_join_index.h"

#include "base/units.h"
#include "columns/packed_value.h"

namespace muster {
namespace {

// std::popcount is a call into libgcc on baseline x86-64.
uint32_t CountBits(uint32_t bits) {
  bits -= bits >> 1 & 0x55555555;
  bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
  return ((bits + (bits >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24;
}

}  // namespace

Int IntJoinIndex::KeyOf(Row row) {
  Int key = 0;
  packing::UnpackInt(row.key().data() + 1, row.key()[0], 0, key);
  return key;
}

bool IntJoinIndex::TryReserve(JoinIndex::Size size, IntRange keys) {
  if (keys.empty()) keys = {0, 0};
  least_ = keys.least;
  // The bitmap may take what hash slots would, or more while it fits the cache and is quick to clear.
  const uint64_t most_bytes = std::max(32 * size.rows, std::min(4 * kKiB * size.rows, 4 * kMiB));
  if ((keys.most - least_) / kWordBits > most_bytes / sizeof(Word) || size.bytes > UINT32_MAX / 2) return false;
  span_ = keys.most - least_ + 1;
  const uint64_t words = span_ / kWordBits + 1;
  const uint64_t bytes = size.bytes - size.rows * (Row::kHeaderBytes + 1 - sizeof(Link));
  if (span_ > UINT32_MAX || !reservation_.TryResize(bytes + words * sizeof(Word) + size.rows * sizeof(Link)))
    return false;
  values_.Resize(bytes);
  words_.Resize(words);
  std::ranges::fill(words_, Word{});
  heads_.Resize(size.rows);
  return true;
}

void IntJoinIndex::Announce(std::string_view block) {
  for (const Row row : Rows(block)) {
    const uint64_t offset = KeyOf(row) - least_;
    words_[offset / kWordBits].bits |= uint32_t{1} << offset % kWordBits;
  }
}

void IntJoinIndex::EndAnnouncing() {
  uint32_t keys = 0;
  for (Word& word : words_) word.rank = std::exchange(keys, keys + CountBits(word.bits));
  has_repeated_keys_ = keys < heads_.size();
  std::fill_n(heads_.begin(), has_repeated_keys_ ? keys : 0, kNoRow);
}

inline uint32_t IntJoinIndex::RankOf(uint64_t offset) const {
  const Word word = words_[offset / kWordBits];
  return word.rank + CountBits(word.bits & ((uint32_t{1} << offset % kWordBits) - 1));
}

void IntJoinIndex::Add(std::string_view block) {
  size_t bytes = 0;
  for (const Row row : Rows(block)) bytes += sizeof(Link) + row.value().size();
  size_t at = used_.fetch_add(bytes);
  for (const Row row : Rows(block)) {
    const auto link = static_cast<Link>(at + sizeof(Link));
    Link& head = heads_[RankOf(KeyOf(row) - least_)];
    if (!has_repeated_keys_) head = link;
    Store(values_.data() + at,
          has_repeated_keys_ ? std::atomic_ref(head).exchange(link, std::memory_order_relaxed) : kNoRow);
    CopyBytes(values_.data() + link, row.value().data(), row.value().size());
    at = link + row.value().size();
  }
}

size_t IntJoinIndex::FindAll(Vector keys, size_t count, uint32_t* rows, const char** values) const {
  std::array<uint32_t, kChunkRows> offsets;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  size_t found = 0;
  const auto test = [&, words = words_.data(), least = least_, span = span_](size_t row, size_t cell) {
    const uint64_t offset = std::min(keys.as<uint64_t>()[cell] - least, span);
    rows[found] = row;
    offsets[found] = offset;
    found += words[offset / kWordBits].bits >> offset % kWordBits & keys.present[cell];
  };
  for (size_t row = 0; keys.is_flat() && row < count; ++row) test(row, row);
  for (size_t row = 0; !keys.is_flat() && row < count; ++row) test(row, keys.selection[row]);
  for (uint32_t& offset : std::span(offsets.data(), found)) offset = RankOf(offset);
  for (size_t i = 0; i < found; ++i) Prefetch(values[i] = values_.data() + heads_[offsets[i]]);
  return found;
}

}  // namespace muster

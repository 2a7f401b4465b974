#pragma once

#include <algorithm>

#include "base/array.h"
#include "base/hash.h"

namespace muster {

// Knows of most keys that were not added that they were not. A key's four bits lie in one word, for one cache miss.
// With 8 bits a key, about 3% of other keys pass. Filters of one size are alike on every rank.
class BloomFilter {
 public:
  explicit BloomFilter(size_t words) {
    words_.Resize(words);
    std::ranges::fill(words_, 0);
  }

  void Add(std::string_view key) {
    const uint64_t hash = HashBytes(key);
    words_[WordOf(hash)] |= BitsOf(hash);
  }
  bool MayHave(std::string_view key) const {
    const uint64_t hash = HashBytes(key);
    return (~words_[WordOf(hash)] & BitsOf(hash)) == 0;
  }

  std::string_view bytes() const { return words_.bytes(); }
  void Merge(std::string_view bytes) {
    for (size_t i = 0; i < words_.size(); ++i) words_[i] |= Load<uint64_t>(bytes.data() + i * sizeof(uint64_t));
  }

 private:
  size_t WordOf(uint64_t hash) const { return (hash >> 32) * words_.size() >> 32; }
  static uint64_t BitsOf(uint64_t hash) {
    const auto bit = [hash](int shift) { return uint64_t{1} << (hash >> shift & 63); };
    return bit(0) | bit(6) | bit(12) | bit(18);
  }

  Array<uint64_t> words_;
};

}  // namespace muster

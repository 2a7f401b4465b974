// Up to 32 bytes as four words, taken without a branch on their number: the lengths of real keys are hard to predict.
#pragma once

#include <array>

#include "base/bytes.h"

namespace muster {

inline constexpr size_t kShortBytes = 32;

// Word `index` of a mask that keeps the first `size` bytes, of at most kShortBytes.
inline uint64_t ShortMask(size_t size, size_t index) {
  static constexpr std::array<uint64_t, 8> kOnesThenZeros = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
  return Load<uint64_t>(reinterpret_cast<const char*>(kOnesThenZeros.data() + 4 + index) - size);
}

// `word(offset)` at each of the four offsets, with zeros after `size` bytes.
template <class Word>
[[gnu::always_inline]] inline std::array<uint64_t, 4> ShortWords(size_t size, Word word) {
  return {word(0) & ShortMask(size, 0), word(8) & ShortMask(size, 1), word(16) & ShortMask(size, 2),
          word(24) & ShortMask(size, 3)};
}

template <class Word>
[[gnu::always_inline]] inline bool AllZeros(size_t size, Word word) {
  const std::array<uint64_t, 4> words = ShortWords(size, word);
  return (words[0] | words[1] | words[2] | words[3]) == 0;
}

}  // namespace muster

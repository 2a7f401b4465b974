// Up to 32 bytes at once, with no branch on their number: the lengths of real keys are hard to predict. The bytes must
// be followed by readable padding. Every processor that muster runs on has 16-byte vectors, so these need no dispatch.
#pragma once

#include <array>
#include <string_view>

#include "base/bytes.h"

namespace muster {

inline constexpr size_t kShortBytes = 32;

using Bytes16 [[gnu::vector_size(16)]] = uint8_t;

// kShortBytes of a mask that keeps the first `size` of them.
inline const char* ShortMaskBytes(size_t size) {
  alignas(64) static constexpr std::array<uint64_t, 8> kOnesThenZeros = {UINT64_MAX, UINT64_MAX, UINT64_MAX,
                                                                         UINT64_MAX};
  return reinterpret_cast<const char*>(kOnesThenZeros.data() + 4) - size;
}

// The part of that at `offset`.
template <class Part>
Part ShortMask(size_t size, size_t offset) {
  return Load<Part>(ShortMaskBytes(size) + offset);
}

// The part at `offset` of short `bytes`, with zeros after their end.
template <class Part>
Part ShortPart(std::string_view bytes, size_t offset) {
  return Load<Part>(bytes.data() + offset) & ShortMask<Part>(bytes.size(), offset);
}

// All ones in each byte for which a comparison of vectors holds.
template <class Comparison>
Bytes16 Where(Comparison holds) {
  return reinterpret_cast<Bytes16>(holds);
}

inline bool AllZeros(Bytes16 bytes) {
  using Words [[gnu::vector_size(16)]] = uint64_t;
  const auto words = reinterpret_cast<Words>(bytes);
  return (words[0] | words[1]) == 0;
}

// Of any length.
[[gnu::always_inline]] inline bool SamePadded(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  if (a.size() > kShortBytes) return a == b;
  const auto differences = [&](size_t at) {
    return (Load<Bytes16>(a.data() + at) ^ Load<Bytes16>(b.data() + at)) & ShortMask<Bytes16>(a.size(), at);
  };
  return AllZeros(differences(0) | differences(16));
}

// As text.find(part). Only where both its first and its last byte agree is the rest compared.
inline size_t FindInPadded(std::string_view text, std::string_view part) {
  if (part.size() < 2 || part.size() > text.size()) return text.find(part);
  const size_t places = text.size() - part.size() + 1;
  const auto has = [&](size_t at, char byte) {
    return Where(Load<Bytes16>(text.data() + at) == static_cast<uint8_t>(byte));
  };
  for (size_t at = 0; at < places; at += sizeof(Bytes16)) {
    const Bytes16 likely = has(at, part.front()) & has(at + part.size() - 1, part.back());
    if (AllZeros(likely)) continue;
    for (size_t i = 0; i < std::min(sizeof likely, places - at); ++i) {
      if (likely[i] != 0 && text.substr(at + i).starts_with(part)) return at + i;
    }
  }
  return std::string_view::npos;
}

// Of any length. It may write up to twice kShortBytes too many. Returns the end of the copy.
[[gnu::always_inline]] inline char* CopyPadded(char* to, std::string_view bytes) {
  std::memcpy(to, bytes.data(), kShortBytes);
  if (bytes.size() <= kShortBytes) return to + bytes.size();
  if (bytes.size() <= 3 * kShortBytes) {
    std::memcpy(to + kShortBytes, bytes.data() + kShortBytes, 2 * kShortBytes);
  } else {
    std::memcpy(to, bytes.data(), bytes.size());
  }
  return to + bytes.size();
}

}  // namespace muster

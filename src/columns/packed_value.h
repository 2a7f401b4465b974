// One value in the form that row_codec.h describes. For that file's code, and nested.h's.
#pragma once

#include "base/scratch.h"
#include "columns/text_arena.h"

namespace muster::packing {

inline constexpr uint8_t kValueTag = 0x80;
inline constexpr char kEscape = 1;
inline constexpr int kHugeBytes = 16;

// Each Pack function returns the end of the value, and may write up to kShortBytes beyond it.

// The top `bytes` of `word`.
inline char* PackWord(char* to, uint8_t tag, uint64_t word, size_t bytes, uint64_t flip) {
  to[0] = static_cast<char>(tag ^ flip);
  Store(to + 1, BigEndian(word) ^ flip);
  return to + 1 + bytes;
}

inline char* PackInt(char* to, Int number, uint64_t flip) {
  const auto sign = static_cast<uint64_t>(number >> 63);
  const int bytes = (70 - std::countl_zero((number ^ sign) << 1 | 1)) / 8;
  return PackWord(to, (kValueTag + bytes) ^ sign, std::rotr(static_cast<uint64_t>(number), 8 * bytes), bytes, flip);
}

inline char* PackHuge(char* to, Huge number, uint64_t flip) {
  if (number == static_cast<Int>(number)) return PackInt(to, static_cast<Int>(number), flip);
  to = PackWord(to, number < 0 ? 0x7F - kHugeBytes : 0x80 + kHugeBytes, absl::Int128High64(number), 8, flip);
  Store(to, BigEndian(absl::Int128Low64(number)) ^ flip);
  return to + 8;
}

inline char* PackAnyText(char* to, Text text, uint8_t flip) {
  *to++ = static_cast<char>(kValueTag ^ flip);
  for (const char c : text) {
    const bool escaped = c == 0 || c == kEscape;
    if (escaped) *to++ = static_cast<char>(kEscape ^ flip);
    *to++ = static_cast<char>((c + (escaped ? 1 : 0)) ^ flip);
  }
  *to++ = static_cast<char>(flip);
  return to;
}

// In each Unpack function, `packed` is just past the tag, which has had the flip taken off.

inline const char* UnpackInt(const char* packed, uint8_t tag, uint64_t flip, Int& number) {
  const uint64_t sign = tag < 0x80 ? ~uint64_t{0} : 0;
  const unsigned bytes = (tag ^ sign) & 0x7F;
  const uint64_t top = BigEndian(Load<uint64_t>(packed) ^ flip ^ sign);
  number = static_cast<Int>((top >> (32 - 4 * bytes) >> (32 - 4 * bytes)) ^ sign);
  return packed + bytes;
}

inline const char* UnpackHuge(const char* packed, uint8_t tag, uint64_t flip, Huge& number) {
  if (tag == 0x80 + kHugeBytes || tag == 0x7F - kHugeBytes) {
    const auto word = [&](size_t at) { return BigEndian(Load<uint64_t>(packed + at) ^ flip); };
    number = absl::MakeInt128(static_cast<Int>(word(0)), word(8));
    return packed + kHugeBytes;
  }
  Int small = 0;
  packed = UnpackInt(packed, tag, flip, small);
  number = small;
  return packed;
}

[[gnu::noinline]] inline const char* UnpackAnyText(const char* packed, char flip, TextArena& arena, Text& text) {
  Scratch plain;  // The arena's own buffer may be in use.
  for (; *packed != flip; ++packed) {
    const bool escaped = (*packed ^ flip) == kEscape;
    plain->Put(static_cast<char>(escaped ? (*++packed ^ flip) - 1 : *packed ^ flip));
  }
  text = arena.Keep(plain->view());
  return packed + 1;
}

[[gnu::always_inline]] inline const char* UnpackText(const char* packed, uint64_t flip, TextArena& arena, Text& text) {
  // Its lowest bit that is set lies in the first byte that is 0 or 1.
  const auto special_at = [&](size_t at) {
    constexpr uint64_t kEachByte = 0x0101010101010101;
    const auto word = Load<uint64_t>(packed + at);
    return (word - 2 * kEachByte) & ~word & (0x80 * kEachByte);
  };
  if (flip == 0) [[likely]] {
    size_t size = 0;
    while (special_at(size) == 0) size += 8;
    size += std::countr_zero(special_at(size)) / 8;
    text = {packed, size};
    if (packed[size] == 0) [[likely]]
      return packed + size + 1;
  }
  return UnpackAnyText(packed, static_cast<char>(flip), arena, text);
}

}  // namespace muster::packing

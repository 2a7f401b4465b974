// JSON's characters, strings and numbers, as RFC 8259 defines them.
#pragma once

#include <string>
#include <string_view>

#include "base/buffer.h"

namespace muster {

// Levels of arrays and objects in one record, the record included.
inline constexpr uint32_t kMaxJsonDepth = 1024;

inline bool IsJsonSpace(int c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }
inline bool IsOpeningBracket(int c) { return (c | 0x20) == '{'; }
inline bool IsClosingBracket(int c) { return (c | 0x20) == '}'; }
inline int ClosingBracketOf(int opening) { return opening + 2; }

// Whether a byte can be part of a bare word: a number, true, false, null, or a mistake.
inline bool IsWordByte(int c) {
  return c > ' ' && c != ',' && c != ':' && c != '"' && c != '\\' && !IsOpeningBracket(c) && !IsClosingBracket(c);
}

bool IsJsonNumber(std::string_view word);

// NaN, Infinity or -Infinity. They are not JSON, but Python writes them.
bool IsNonFiniteWord(std::string_view word);

// A number, true, false or null, or one of those.
bool IsJsonWord(std::string_view word);

// Appends the text that the bytes between a string's quotes stand for. False if they hold a bad escape, half a
// surrogate pair, a control character or broken UTF-8; `out` may then have grown.
bool DecodeJsonString(std::string_view raw, Buffer& out);

// Why DecodeJsonString gave false, as the end of a sentence.
std::string ComplaintOnString(std::string_view raw);

}  // namespace muster

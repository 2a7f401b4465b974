// Places in UTF-8 text, counted in characters.
#pragma once

#include <algorithm>

#include "base/text.h"
#include "columns/type.h"

namespace muster {

inline Int CountCharacters(Text text) { return std::count_if(text.begin(), text.end(), BeginsCharacter); }

// The bytes of the first `count` characters, or of all.
inline size_t BytesOfCharacters(Text text, Int count) {
  size_t at = 0;
  for (; count > 0 && at < text.size(); --count) {
    for (++at; at < text.size() && !BeginsCharacter(text[at]);) ++at;
  }
  return at;
}

inline bool IsSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

// TrimBlanks, and line breaks too.
inline Text TrimSpace(Text text) {
  while (!text.empty() && IsSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsSpace(text.back())) text.remove_suffix(1);
  return text;
}

inline Text FirstCharacters(Text text, Int count) { return text.substr(0, BytesOfCharacters(text, count)); }

}  // namespace muster

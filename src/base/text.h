// Small tests on text. Letter case is ASCII's.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace muster {

inline bool IsDigit(char c) { return c >= '0' && c <= '9'; }
inline bool IsLetter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
inline char LowerCase(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c; }

inline std::string LowerCase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = LowerCase(c);
  return lower;
}

inline std::string UpperCase(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) c = c >= 'a' && c <= 'z' ? static_cast<char>(c & ~0x20) : c;
  return upper;
}

inline bool EqualsIgnoringCase(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return LowerCase(x) == LowerCase(y); });
}

inline std::string_view TrimBlanks(std::string_view text) {
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
  while (!text.empty() && (text.back() == ' ' || text.back() == '\t')) text.remove_suffix(1);
  return text;
}

// As it could be typed to a shell, but cut short if it is very long.
std::string CommandText(const std::vector<std::string>& words);

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

inline std::string_view WithoutByteOrderMark(std::string_view text) {
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

// Counts LF, CRLF and CR each as one, in text that comes in pieces.
class LineCounter {
 public:
  void Add(std::string_view text);
  uint64_t breaks() const { return breaks_; }

 private:
  uint64_t breaks_ = 0;
  bool after_return_ = false;
};

inline uint64_t CountLineBreaks(std::string_view text) {
  LineCounter counter;
  counter.Add(text);
  return counter.breaks();
}

// False for the later bytes of a UTF-8 character.
inline bool BeginsCharacter(char byte) { return (byte & 0xC0) != 0x80; }

// How many bytes at the start of `text` are well-formed UTF-8.
size_t ValidUtf8Bytes(std::string_view text);

}  // namespace muster

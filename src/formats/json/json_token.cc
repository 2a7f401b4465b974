#include "formats/json/json_token.h"

#include <charconv>
#include <optional>

#include <utf8proc.h>

#include "base/text.h"
#include "storage/input/transcode.h"

namespace muster {
namespace {

bool TakeOneOf(std::string_view& rest, std::string_view choices) {
  if (rest.empty() || choices.find(rest.front()) == std::string_view::npos) return false;
  rest.remove_prefix(1);
  return true;
}

bool TakeDigits(std::string_view& rest) {
  size_t count = 0;
  while (count < rest.size() && rest[count] >= '0' && rest[count] <= '9') ++count;
  rest.remove_prefix(count);
  return count > 0;
}

// How many bytes at the front are printable ASCII other than a backslash.
size_t PlainPrefix(std::string_view text) {
  constexpr uint64_t kEachByte = 0x0101010101010101;
  const auto plain = [&](size_t at) {
    const auto word = Load<uint64_t>(text.data() + at);
    return ((word | (word - kEachByte * ' ') | ((word ^ (kEachByte * '\\')) - kEachByte)) & (kEachByte * 0x80)) == 0;
  };
  size_t at = 0;
  while (at + 8 <= text.size() && plain(at)) at += 8;
  if (at > 0 && at + 8 > text.size() && plain(text.size() - 8)) return text.size();
  while (at < text.size() && text[at] != '\\' && static_cast<signed char>(text[at]) >= ' ') ++at;
  return at;
}

std::optional<int32_t> TakeUtf16Unit(std::string_view& rest) {
  constexpr size_t kLength = 6;
  if (rest.size() < kLength || !rest.starts_with("\\u")) return std::nullopt;
  uint16_t unit = 0;
  if (std::from_chars(rest.data() + 2, rest.data() + kLength, unit, 16).ptr != rest.data() + kLength)
    return std::nullopt;
  rest.remove_prefix(kLength);
  return unit;
}

std::optional<int32_t> TakeEscape(std::string_view& rest) {
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  if (const size_t letter = rest.size() < 2 ? std::string_view::npos : kLetters.find(rest[1]);
      letter != std::string_view::npos) {
    rest.remove_prefix(2);
    return kMeanings[letter];
  }
  const std::optional<int32_t> first = TakeUtf16Unit(rest);
  if (!first || (*first & 0xF800) != 0xD800) return first;
  const std::optional<int32_t> second = TakeUtf16Unit(rest);
  if (*first >= 0xDC00 || !second || (*second & 0xFC00) != 0xDC00) return std::nullopt;
  return 0x10000 + ((*first & 0x3FF) << 10) + (*second & 0x3FF);
}

std::optional<int32_t> TakeUtf8(std::string_view& rest) {
  int32_t code_point = 0;
  const auto length = utf8proc_iterate(reinterpret_cast<const uint8_t*>(rest.data()), std::ssize(rest), &code_point);
  if (length <= 0 || code_point < ' ') return std::nullopt;
  rest.remove_prefix(length);
  return code_point;
}

}  // namespace

bool IsJsonNumber(std::string_view word) {
  TakeOneOf(word, "-");
  if (!TakeOneOf(word, "0") && !TakeDigits(word)) return false;
  if (TakeOneOf(word, ".") && !TakeDigits(word)) return false;
  if (TakeOneOf(word, "eE")) {
    TakeOneOf(word, "+-");
    if (!TakeDigits(word)) return false;
  }
  return word.empty();
}

bool IsNonFiniteWord(std::string_view word) { return word == "NaN" || word == "Infinity" || word == "-Infinity"; }

bool IsJsonWord(std::string_view word) {
  return word == "true" || word == "false" || word == "null" || IsJsonNumber(word) || IsNonFiniteWord(word);
}

std::string ComplaintOnString(std::string_view raw) {
  return ValidUtf8Bytes(raw) == raw.size() ? "has a bad escape" : "is not UTF-8; " + std::string(kAdviceOnEncoding);
}

bool DecodeJsonString(std::string_view raw, Buffer& out) {
  while (true) {
    const size_t plain = PlainPrefix(raw);
    out.Append(raw.substr(0, plain));
    raw.remove_prefix(plain);
    if (raw.empty()) return true;
    const std::optional<int32_t> code_point = raw.front() == '\\' ? TakeEscape(raw) : TakeUtf8(raw);
    if (!code_point) return false;
    const size_t before = out.size();
    out.Resize(before + utf8proc_encode_char(*code_point, reinterpret_cast<uint8_t*>(out.Extend(4))));
  }
}

}  // namespace muster

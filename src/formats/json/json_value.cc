#include "formats/json/json_value.h"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "columns/number_text.h"
#include "formats/json/json_cursor.h"

namespace muster {
namespace {

bool IsString(std::string_view value) { return value.front() == '"'; }
std::string_view Unquoted(std::string_view value) {
  return IsString(value) ? value.substr(1, value.size() - 2) : value;
}

[[noreturn]] void Reject(std::string_view value, std::string_view reason) {
  const std::string shown = value.front() == '{'   ? "an object"
                            : value.front() == '[' ? "an array"
                                                   : Excerpt(Unquoted(value));
  throw BadJsonValue{fmt::format("{} {}", shown, reason)};
}

template <class Number>
bool ParseWhole(std::string_view text, Number& number) {
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  // from_chars also takes "inf", "nan" and "1.".
  return error == std::errc() && rest == text.data() + text.size() &&
         (std::is_integral_v<Number> || IsJsonNumber(text) || IsNonFiniteWord(text));
}

// Up to 19 digits, which cannot overflow, eight at a time. Ids are most of what is read from many files.
bool ParseShortDigits(std::string_view text, uint64_t& number) {
  constexpr uint64_t kEachByte = 0x0101010101010101;
  if (text.size() < 8 || text.size() > 19) return false;
  uint64_t not_digits = 0;
  const auto eight = [&](uint64_t digits) {
    not_digits |= digits | (digits + kEachByte * 0x76);
    digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF;
    digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF;
    return (digits * 10000 + (digits >> 32)) & 0xFFFFFFFF;
  };
  // The eight digits that end `back` bytes before the text does, with zeros for those before its start.
  const auto group = [&](size_t back) {
    const size_t end = text.size() - std::min(back, text.size());
    const size_t count = std::min<size_t>(end, 8);
    const uint64_t digits = Load<uint64_t>(text.data() + end - count) ^ (kEachByte * '0');
    return eight(digits << (32 - 4 * count) << (32 - 4 * count));
  };
  number = group(16) * 10'000'000'000'000'000 + group(8) * 100'000'000 + group(0);
  return (not_digits & (kEachByte * 0x80)) == 0;
}

template <class Number>
void AddNumber(std::string_view value, std::string_view complaint, Column& column) {
  Number number{};
  if constexpr (std::is_same_v<Number, uint64_t>) {
    if (value.front() != '0' && ParseShortDigits(Unquoted(value), number)) return column.Add(number);
  }
  if (!IsString(value)) {
    if (!IsJsonWord(value) || !ParseWhole(value, number)) Reject(value, complaint);
  } else if (!ParseWhole(Unquoted(value), number)) {
    Buffer decoded;
    if (!DecodeJsonString(Unquoted(value), decoded) || !ParseWhole(decoded.view(), number)) Reject(value, complaint);
  }
  column.Add(number);
}

void AddText(std::string_view value, Column& column) {
  if (IsString(value)) {
    if (!DecodeJsonString(Unquoted(value), column.arena().Begin())) Reject(value, ComplaintOnString(value));
    return column.Add(column.arena().End());
  }
  if (!IsJsonWord(value)) Reject(value, IsOpeningBracket(value.front()) ? "is not text" : "is not a JSON value");
  column.AddText(value);
}

void AddWithoutSpace(std::string_view value, Column& column) {
  JsonCursor(value).SkipValue();
  char* const begin = column.arena().Allocate(value.size());
  char* out = begin;
  bool in_string = false;
  for (size_t at = 0; at < value.size(); ++at) {
    if (value[at] == '"') in_string = !in_string;
    if (value[at] == '\\') *out++ = value[at++];
    if (in_string || !IsJsonSpace(value[at])) *out++ = value[at];
  }
  column.Add(Text(begin, out));
}

std::optional<uint64_t> ReadJsonCell(std::string_view value, Reading reading) {
  uint64_t cell = 0;
  if (reading == Reading::kInt && ReadShortInt(value, cell)) return cell;
  if (reading == Reading::kDouble && value.back() != '.' && ReadShortDouble(value, cell)) return cell;
  const bool quoted = reading == Reading::kDate || reading == Reading::kTimestamp;
  if (quoted ? !IsString(value) : !IsJsonWord(value)) return std::nullopt;
  return ReadCell(Unquoted(value), reading, Codes::kAreNumbers);
}

}  // namespace

void AddJsonValue(std::string_view value, Column& column) {
  if (value.empty() || value == "null") return column.AddNull();
  switch (column.type().id()) {
    case Type::kUnsigned: return AddNumber<uint64_t>(value, "is not a whole number from 0 to 2^64 - 1", column);
    case Type::kInt: return AddNumber<int64_t>(value, "is not a whole number that fits 64 bits", column);
    case Type::kDouble: return AddNumber<double>(value, "is not a number that fits a double", column);
    case Type::kText: return AddText(value, column);
    default: JsonCursor(value).SkipValue(); return column.AddText(value);
  }
}

bool AddGuessedJsonValue(std::string_view value, Reading reading, Column& column) {
  if (value.empty() || value == "null") {
    column.AddNull();
    return value.empty() || reading != Reading::kAbsent;
  }
  if (reading == Reading::kJson) {
    AddWithoutSpace(value, column);
  } else if (reading == Reading::kText && !IsOpeningBracket(value.front())) {
    AddText(value, column);
  } else if (const auto cell = reading == Reading::kText ? std::nullopt : ReadJsonCell(value, reading); !cell) {
    column.AddNull();
    return false;
  } else if (reading == Reading::kHuge) {
    column.Add(ParseHuge(value).value_or(0));
  } else {
    column.Add(*cell);
  }
  return true;
}

}  // namespace muster

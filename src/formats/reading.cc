#include "formats/reading.h"

#include <charconv>
#include <span>

#include "formats/calendar.h"
#include "formats/json_token.h"

namespace muster {
namespace {

using Cell = std::optional<uint64_t>;

std::string_view Unsigned(std::string_view text) {
  return text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
}

bool AllDigits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, IsDigit); }

// 007 is a code, and +61412345678 a telephone number.
bool IsCode(std::string_view text) {
  const std::string_view digits = Unsigned(text);
  return (digits.size() > 1 && digits[0] == '0' && IsDigit(digits[1])) ||
         (text.starts_with('+') && digits.size() > 7 && AllDigits(digits));
}

template <class Number>
Cell ReadNumber(std::string_view text) {
  if (IsCode(text) || text.starts_with("+-")) return std::nullopt;
  text.remove_prefix(text.starts_with('+') ? 1 : 0);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || text.ends_with(')')) return std::nullopt;
  return std::bit_cast<uint64_t>(number);
}

Cell ReadDouble(std::string_view text) {
  const std::string_view digits = Unsigned(text);
  const bool rounded = digits.size() > 16 || (digits.size() == 16 && digits > "9007199254740992");
  return rounded && AllDigits(digits) ? std::nullopt : ReadNumber<double>(text);
}

// Drops the marks between groups of three digits, and makes the decimal mark a point. Empty if they are misplaced.
std::string_view Respell(std::string_view text, char group, char point, std::span<char> out) {
  const std::string_view whole = Unsigned(text.substr(0, text.find(point)));
  if (text.size() > out.size() || text.find(group, text.find(point)) != std::string_view::npos) return {};
  if (whole.find(group) != std::string_view::npos) {
    if (whole[0] == '0' || whole[0] == group) return {};
    for (size_t i = 0; i < whole.size(); ++i) {
      if ((whole.size() - i) % 4 == 0 ? whole[i] != group : !IsDigit(whole[i])) return {};
    }
  }
  size_t size = 0;
  for (const char c : text) {
    if (c != group) out[size++] = c == point ? '.' : c;
  }
  return {out.data(), size};
}

Cell ReadTime(std::string_view text, DateOrder order, bool with_clock) {
  const std::optional<ParsedTime> parsed = ParseTime(text, order);
  return parsed && (with_clock || !parsed->has_clock) ? Cell(parsed->time) : std::nullopt;
}

}  // namespace

std::optional<uint64_t> ReadCell(std::string_view text, Reading reading) {
  using enum Reading;
  text = TrimBlanks(text);
  std::array<char, 64> plain;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  switch (reading) {
    case kAbsent:
    case kNull: return std::nullopt;
    case kBool:
      if (EqualsIgnoringCase(text, "true")) return 1;
      return EqualsIgnoringCase(text, "false") ? Cell(0) : std::nullopt;
    case kInt: return ReadNumber<int64_t>(text);
    case kHuge:
      return AllDigits(Unsigned(text)) && Unsigned(text).size() <= 38 && !IsCode(text) ? Cell(0) : std::nullopt;
    case kDouble: return ReadDouble(text);
    case kCommaDouble: return ReadDouble(Respell(text, '.', ',', plain));
    case kGroupedInt: return ReadNumber<int64_t>(Respell(text, ',', '.', plain));
    case kGroupedDouble: return ReadDouble(Respell(text, ',', '.', plain));
    case kDate:
    case kTimestamp: return ReadTime(text, DateOrder::kYearFirst, reading == kTimestamp);
    case kDayFirstDate:
    case kDayFirstTimestamp: return ReadTime(text, DateOrder::kDayFirst, reading == kDayFirstTimestamp);
    case kMonthFirstDate:
    case kMonthFirstTimestamp: return ReadTime(text, DateOrder::kMonthFirst, reading == kMonthFirstTimestamp);
    default: return 0;
  }
}

Readings Readings::OfText(std::string_view text) {
  Readings fitting(0);
  for (int i = 0; i <= static_cast<int>(Reading::kAnythingButObjects); ++i) {
    if (ReadCell(text, static_cast<Reading>(i))) fitting.Add(static_cast<Reading>(i));
  }
  return fitting;
}

Readings Readings::OfJson(std::string_view value) {
  using enum Reading;
  if (value == "null") return Readings(~BitOf(kAbsent));
  Readings fitting = Only(kJson);
  if (value.front() != '{') fitting.Add(kAnythingButObjects);
  if (value.front() == '{' || value.front() == '[') return fitting;
  fitting.Add(kText);
  const auto try_all = [&](std::string_view text, std::initializer_list<Reading> readings) {
    for (const Reading reading : readings) {
      if (ReadCell(text, reading)) fitting.Add(reading);
    }
  };
  if (value.front() == '"') {
    try_all(value.substr(1, value.size() - 2), {kDate, kTimestamp});
  } else if (IsJsonWord(value)) {
    try_all(value, {kBool, kInt, kHuge, kDouble});
  }
  return fitting;
}

bool Readings::ambiguous() const {
  using enum Reading;
  const Reading narrowest = Narrowest();
  return (narrowest == kCommaDouble && Has(kGroupedDouble)) ||
         ((narrowest == kDayFirstDate || narrowest == kDayFirstTimestamp) && Has(kMonthFirstTimestamp));
}

}  // namespace muster

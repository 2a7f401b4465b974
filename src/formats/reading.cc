#include "formats/reading.h"

#include <charconv>
#include <span>

#include <absl/strings/str_replace.h>

#include "formats/calendar.h"

namespace muster {
namespace {

using Bits = std::optional<uint64_t>;

std::string_view Unsigned(std::string_view text) {
  return text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
}

bool AllDigits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, IsDigit); }

// 32E0134 or 12E3. Programs write a point or a sign in such a number, and people no more than 1E5 or 25e3.
bool IsCodeLikeExponent(std::string_view text) {
  const size_t letter = text.find_first_of("eE");
  if (letter == std::string_view::npos) return false;
  const std::string_view exponent = text.substr(letter + 1);
  if (!AllDigits(text.substr(0, letter)) || !AllDigits(exponent)) return false;
  return (letter > 1 && (text[letter] == 'E' || exponent.size() > 2)) || (exponent.size() > 2 && exponent[0] == '0');
}

// 007 is a code, and +61412345678 a telephone number.
bool IsCode(std::string_view text) {
  const std::string_view digits = Unsigned(text);
  return (digits.size() > 1 && digits[0] == '0' && IsDigit(digits[1])) ||
         (text.starts_with('+') && digits.size() > 7 && AllDigits(digits));
}

template <class Number>
Bits ReadNumber(std::string_view text, Codes codes) {
  if ((codes == Codes::kAreText && IsCode(text)) || text.starts_with("+-")) return std::nullopt;
  text.remove_prefix(text.starts_with('+') ? 1 : 0);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || text.ends_with(')')) return std::nullopt;
  return std::bit_cast<uint64_t>(number);
}

Bits ReadDouble(std::string_view text, Codes codes) {
  const std::string_view digits = Unsigned(text);
  const bool rounded = digits.size() > 16 || (digits.size() == 16 && digits > "9007199254740992");
  if ((rounded && AllDigits(digits)) || (codes == Codes::kAreText && IsCodeLikeExponent(text))) return std::nullopt;
  return ReadNumber<double>(text, codes);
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

// With a decimal comma, spaces may stand between thousands too. A plain one counts only beside that comma, since
// telephone numbers have such groups.
Bits ReadCommaDouble(std::string_view text, Codes codes) {
  std::array<char, 64> plain;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  if (text.empty() || !IsDigit(text.back()) || text.find_first_of(" \xA0\xAF") == std::string_view::npos) {
    return ReadDouble(Respell(text, '.', ',', plain), codes);
  }
  const std::string_view for_space = text.find(',') == std::string_view::npos ? " " : ".";
  const std::string dotted =
      absl::StrReplaceAll(std::string(text), {{"\u00A0", "."}, {"\u202F", "."}, {" ", for_space.data()}});
  return ReadDouble(Respell(dotted, '.', ',', plain), codes);
}

Bits ReadTime(std::string_view text, DateOrder order, bool with_clock) {
  const std::optional<ParsedTime> parsed = ParseTime(text, order);
  return parsed && (with_clock || !parsed->has_clock) ? Bits(parsed->time) : std::nullopt;
}

// $9.50, -£1,200, EUR 5, 9%, 12,5 €, 3 kg, (4.50) or 4.50-.
bool IsAmount(std::string_view text) {
  const size_t first = text.find_first_of("0123456789");
  const size_t end = text.find_last_of("0123456789") + 1;
  if (first == std::string_view::npos ||
      text.substr(first, end - first).find_first_not_of("0123456789.,' ") != std::string_view::npos) {
    return false;
  }
  const auto is_sign = [](std::string_view affix) {
    constexpr std::array kSigns = {"$", "%", "€", "£", "¥", "₹", "₽", "₩", "°"};
    return affix.size() <= 6 && std::ranges::any_of(kSigns, [&](auto sign) { return affix.find(sign) != affix.npos; });
  };
  const auto is_word = [](std::string_view word, size_t least) {
    return word.size() >= least && word.size() <= 3 && std::ranges::all_of(word, IsLetter);
  };
  const std::string_view before = Unsigned(text.substr(0, first));
  const std::string_view after = text.substr(end);
  if ((before == "(" && after == ")") || (before.empty() && after == "-")) return true;
  if (is_sign(before) || (before.ends_with(' ') && is_word(TrimBlanks(before), 3) && UpperCase(before) == before)) {
    return after.empty() || after == ")" || is_word(after, 1);
  }
  return before.empty() && (is_sign(after) || (after.starts_with(' ') && is_word(after.substr(1), 1)));
}

// 9:05 or 10:30 PM, but not 09:05, which sorts rightly.
bool IsLooseClock(std::string_view text) {
  return text.size() >= 4 && (text[1] == ':' || LowerCase(text.back()) == 'm') &&
         ParseTime("2000-01-01 " + std::string(text));
}

// As in mail, logs and tweets: Wed Oct 10 20:19:24 +0000 2018.
bool IsTimeWithWeekday(std::string_view text) {
  constexpr std::array kDays = {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};
  return text.size() <= 40 && std::ranges::count(kDays, text.substr(0, 3)) > 0 &&
         std::ranges::count_if(text, IsDigit) > 4;
}

}  // namespace

std::optional<uint64_t> ReadCell(std::string_view text, Reading reading, Codes codes) {
  using enum Reading;
  text = TrimBlanks(text);
  std::array<char, 64> plain;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  switch (reading) {
    case kAbsent:
    case kNull: return std::nullopt;
    case kBool:
      if (EqualsIgnoringCase(text, "true")) return 1;
      return EqualsIgnoringCase(text, "false") ? Bits(0) : std::nullopt;
    case kInt: return ReadNumber<int64_t>(text, codes);
    case kHuge:
      return AllDigits(Unsigned(text)) && Unsigned(text).size() <= 38 && !IsCode(text) ? Bits(0) : std::nullopt;
    case kDouble: return ReadDouble(text, codes);
    case kCommaDouble: return ReadCommaDouble(text, codes);
    case kGroupedInt: return ReadNumber<int64_t>(Respell(text, ',', '.', plain), codes);
    case kGroupedDouble: return ReadDouble(Respell(text, ',', '.', plain), codes);
    case kDate:
    case kTimestamp: return ReadTime(text, DateOrder::kYearFirst, reading == kTimestamp);
    case kDayFirstDate:
    case kDayFirstTimestamp: return ReadTime(text, DateOrder::kDayFirst, reading == kDayFirstTimestamp);
    case kMonthFirstDate:
    case kMonthFirstTimestamp: return ReadTime(text, DateOrder::kMonthFirst, reading == kMonthFirstTimestamp);
    case kShortYearFirstDate:
    case kShortYearFirstTimestamp:
      return ReadTime(text, DateOrder::kShortYearFirst, reading == kShortYearFirstTimestamp);
    default: return 0;
  }
}

void Readings::AddTraitsOf(std::string_view text) {
  bool short_year = false;
  bool local_time = IsLooseClock(text) || IsTimeWithWeekday(text);
  for (const DateOrder order : {DateOrder::kDayFirst, DateOrder::kMonthFirst, DateOrder::kShortYearFirst}) {
    const std::optional<ParsedTime> parsed = ParseTime(text, order);
    local_time |= parsed.has_value();
    short_year |= parsed && parsed->has_short_year;
  }
  if (local_time) Add(Reading::kLocalTime);
  if (!short_year) Add(Reading::kAnythingButShortYears);
  const size_t clock = text.find(':');
  const bool may_have_zone =
      clock != std::string_view::npos && text.find_first_of("ZUu+-", clock) != std::string_view::npos;
  if (!may_have_zone || !(local_time || ParseTime(text))) Add(Reading::kAnythingButZones);
  if (IsAmount(text)) Add(Reading::kAmount);
}

Readings Readings::OfText(std::string_view text) {
  Readings fitting(0);
  for (int i = 0; i <= static_cast<int>(Reading::kAnythingButObjects); ++i) {
    if (ReadCell(text, static_cast<Reading>(i))) fitting.Add(static_cast<Reading>(i));
  }
  fitting.AddTraitsOf(TrimBlanks(text));
  return fitting;
}

bool Readings::ambiguous() const {
  using enum Reading;
  const Reading narrowest = Narrowest();
  const int orders = int{Has(kDayFirstTimestamp)} + int{Has(kMonthFirstTimestamp)} + int{Has(kShortYearFirstTimestamp)};
  return (narrowest == kCommaDouble && Has(kGroupedDouble)) || (IsLocalTime(narrowest) && orders > 1);
}

}  // namespace muster

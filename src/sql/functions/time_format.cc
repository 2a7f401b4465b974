#include "sql/functions/time_format.h"

#include <charconv>

#include <fmt/core.h>

#include "base/text.h"
#include "columns/kernel.h"
#include "formats/values/characters.h"
#include "sql/functions/dates.h"

#ifndef __clang__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"  // GCC 12 raises it falsely for optionals that it has split up.
#endif

namespace muster::sql {
namespace {

using Piece = TimeFormat::Piece;

constexpr std::array<std::string_view, 7> kDayNames = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                       "Friday", "Saturday", "Sunday"};
constexpr std::array<std::string_view, 12> kMonthNames = {"January",   "February", "March",    "April",
                                                          "May",       "June",     "July",     "August",
                                                          "September", "October",  "November", "December"};
constexpr std::array<std::string_view, 2> kHalvesOfDay = {"AM", "PM"};
constexpr size_t kShortName = 3;

constexpr Piece NumberPiece(char code, int width, int least, int most, char padding = '0') {
  return {code, padding, false, width, least, most};
}

// These take the C library's flags and width.
constexpr std::array kPaddedCodes = {NumberPiece('Y', 4, 0, 9999),
                                     NumberPiece('G', 4, 0, 9999),
                                     NumberPiece('C', 2, 0, 99),
                                     NumberPiece('y', 2, 0, 99),
                                     NumberPiece('m', 2, 1, 12),
                                     NumberPiece('d', 2, 1, 31),
                                     NumberPiece('e', 2, 1, 31, ' '),
                                     NumberPiece('j', 3, 1, 366),
                                     NumberPiece('U', 2, 0, 53),
                                     NumberPiece('W', 2, 0, 53),
                                     NumberPiece('V', 2, 1, 53),
                                     NumberPiece('u', 1, 1, 7),
                                     NumberPiece('w', 1, 0, 6),
                                     NumberPiece('H', 2, 0, 23),
                                     NumberPiece('k', 2, 0, 23, ' '),
                                     NumberPiece('I', 2, 1, 12),
                                     NumberPiece('l', 2, 1, 12, ' '),
                                     NumberPiece('M', 2, 0, 59),
                                     NumberPiece('S', 2, 0, 60),
                                     Piece{'a', ' '},
                                     Piece{'A', ' '},
                                     Piece{'b', ' '},
                                     Piece{'h', ' '},
                                     Piece{'B', ' '},
                                     Piece{'p', ' '},
                                     Piece{'P', ' '}};
constexpr std::array kPlainCodes = {Piece{'g', '0', false, 3},
                                    Piece{'f', '0', false, 6},
                                    Piece{'n', '0', false, 9},
                                    Piece{'s'},
                                    Piece{'z'},
                                    Piece{'Z'}};

std::string_view ExpansionOf(char code) {
  switch (code) {
    case 'c': return "%Y-%m-%d %H:%M:%S";
    case 'x':
    case 'F': return "%Y-%m-%d";
    case 'X':
    case 'T': return "%H:%M:%S";
    case 'D': return "%m/%d/%y";
    case 'R': return "%H:%M";
    case 'r': return "%I:%M:%S %p";
    case 't': return "\t";
    default: return {};
  }
}

bool IsAsciiLetter(char c) { return LowerCase(c) >= 'a' && LowerCase(c) <= 'z'; }

Int NumberFor(char code, Int time, CivilDate date) {
  const Int clock = time - FloorTo(time, kDay);
  switch (code) {
    case 'Y': return date.year;
    case 'G': return IsoYear(time);
    case 'C': return date.year / 100;
    case 'y': return date.year % 100;
    case 'm': return date.month;
    case 'd':
    case 'e': return date.day;
    case 'j': return DayOfYear(time);
    case 'U': return (DayOfYear(time) + 6 - IsoDayOfWeek(time) % 7) / 7;
    case 'W': return (DayOfYear(time) + 7 - IsoDayOfWeek(time)) / 7;
    case 'V': return IsoWeek(time);
    case 'u': return IsoDayOfWeek(time);
    case 'w': return IsoDayOfWeek(time) % 7;
    case 'H':
    case 'k': return clock / kHour;
    case 'I':
    case 'l': return (clock / kHour + 11) % 12 + 1;
    case 'M': return clock / kMinute % 60;
    case 'S': return clock / kSecond % 60;
    case 'g': return clock % kSecond / 1000;
    case 'f': return clock % kSecond;
    case 'n': return clock % kSecond * 1000;
    default: return FloorTo(time, kSecond) / kSecond;
  }
}

// Nothing for the code of a number.
std::optional<std::string_view> WordFor(char code, Int time, CivilDate date) {
  const auto is_afternoon = [&] { return time - FloorTo(time, kDay) >= 12 * kHour; };
  switch (code) {
    case 'a': return kDayNames[IsoDayOfWeek(time) - 1].substr(0, kShortName);
    case 'A': return kDayNames[IsoDayOfWeek(time) - 1];
    case 'b':
    case 'h': return kMonthNames[date.month - 1].substr(0, kShortName);
    case 'B': return kMonthNames[date.month - 1];
    case 'p': return is_afternoon() ? "PM" : "AM";
    case 'P': return is_afternoon() ? "pm" : "am";
    case 'z': return "+00";
    case 'Z': return "UTC";
    default: return std::nullopt;
  }
}

// Takes the parts of a time from text in any order, and only then puts them together.
class TimeParser {
 public:
  explicit TimeParser(std::string_view text) : rest_(TrimSpace(text)) {}

  bool Take(const Piece& piece) {
    if (piece.code == 0 && !IsSpace(piece.byte)) return TakeByte(piece.byte);
    rest_ = TrimSpace(rest_);
    switch (piece.code) {
      case 0: return true;
      case 'a':
      case 'A': return TakeName(kDayNames, weekday_);
      case 'b':
      case 'h':
      case 'B': return TakeName(kMonthNames, month_);
      case 'p':
      case 'P': return TakeName(kHalvesOfDay, half_of_day_);
      case 'g':
      case 'f':
      case 'n': return TakeFraction();
      case 's': return TakeEpoch();
      case 'z': return TakeOffset();
      case 'Z': return TakeZone();
      default: return TakeNumber(piece);
    }
  }

  std::optional<Int> Finish() const {
    const std::optional<Int> midnight = Midnight();
    const bool afternoon = half_of_day_ == 2;
    if (!rest_.empty() || !midnight || (half_of_day_ == 1 && hour_ > 12)) return std::nullopt;
    const auto is_zone = [&](std::string_view name) { return EqualsIgnoringCase(name, zone_); };
    if (!offset_ && std::ranges::none_of(std::array{"", "UTC", "GMT", "UT", "Z"}, is_zone)) {
      throw BadValue{fmt::format(
          "the time zone {} is not supported, only UTC and GMT; replace it by its offset, such as -05:00, and read "
          "that with %z",
          Excerpt(zone_))};
    }
    const Int hour = half_of_day_ ? hour_ % 12 + (afternoon ? 12 : 0) : hour_;
    const Int time = *midnight + hour * kHour + minute_ * kMinute + second_ * kSecond - offset_.value_or(0);
    const Int whole = epoch_.value_or(time);
    return IsInCalendar(whole + fraction_) ? std::optional(whole + fraction_) : std::nullopt;
  }

 private:
  bool AtDigit() const { return !rest_.empty() && IsDigit(rest_.front()); }
  int TakeDigit() {
    const int digit = rest_.front() - '0';
    rest_.remove_prefix(1);
    return digit;
  }
  bool TakeByte(char byte) {
    const bool found = rest_.starts_with(byte);
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  // Whole or shortened. `place` counts from 1.
  bool TakeName(std::span<const std::string_view> names, std::optional<int>& place) {
    for (size_t i = 0; i < names.size(); ++i) {
      for (const std::string_view name : {names[i], names[i].substr(0, kShortName)}) {
        if (!EqualsIgnoringCase(rest_.substr(0, name.size()), name)) continue;
        rest_.remove_prefix(name.size());
        place = static_cast<int>(i) + 1;
        return true;
      }
    }
    return false;
  }

  bool TakeNumber(const Piece& piece) {
    if (!AtDigit()) return false;
    int number = 0;
    for (int room = piece.most; room > 0 && AtDigit() && number * 10 <= piece.most; room /= 10)
      number = number * 10 + TakeDigit();
    switch (piece.code) {
      case 'Y': year_ = number; break;
      case 'G': iso_year_ = number; break;
      case 'C': century_ = number; break;
      case 'y': year_of_century_ = number; break;
      case 'm': month_ = number; break;
      case 'd':
      case 'e': day_ = number; break;
      case 'j': day_of_year_ = number; break;
      case 'U':
      case 'W':
      case 'V': std::tie(week_, week_code_) = std::pair(number, piece.code); break;
      case 'u':
      case 'w': weekday_ = number == 0 ? 7 : number; break;
      case 'M': minute_ = number; break;
      case 'S': second_ = number; break;
      default: hour_ = number;
    }
    return number >= piece.least && number <= piece.most;
  }

  bool TakeFraction() {
    fraction_ = 0;
    for (Int unit = kSecond / 10; AtDigit(); unit /= 10) fraction_ += TakeDigit() * unit;
    return true;
  }

  bool TakeEpoch() {
    Int seconds = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), seconds);
    if (error != std::errc() || !IsInCalendar(Huge(seconds) * kSecond)) return false;
    rest_.remove_prefix(end - rest_.data());
    epoch_ = seconds * kSecond;
    return true;
  }

  // Z, or a sign and hours, perhaps with minutes and seconds.
  bool TakeOffset() {
    offset_ = 0;
    if (TakeByte('Z')) return true;
    const Int sign = TakeByte('-') ? -1 : TakeByte('+') ? 1 : 0;
    for (const Int unit : {kHour, kMinute, kSecond}) {
      const size_t colon = unit != kHour && rest_.starts_with(':') ? 1 : 0;
      if (rest_.size() < colon + 2 || !IsDigit(rest_[colon]) || !IsDigit(rest_[colon + 1])) return unit != kHour;
      rest_.remove_prefix(colon);
      const Int tens = TakeDigit();
      if (sign == 0 || (unit != kHour && tens > 5)) return false;
      *offset_ += sign * (tens * 10 + TakeDigit()) * unit;
    }
    return true;
  }

  bool TakeZone() {
    const auto in_name = [](char c) { return IsAsciiLetter(c) || c == '/' || c == '_'; };
    zone_ = rest_.substr(0, std::ranges::find_if_not(rest_, in_name) - rest_.begin());
    rest_.remove_prefix(zone_.size());
    return !zone_.empty();
  }

  int Year() const {
    if (year_) return *year_;
    if (century_) return *century_ * 100 + year_of_century_.value_or(0);
    if (year_of_century_) return *year_of_century_ + (*year_of_century_ < 69 ? 2000 : 1900);
    return iso_year_.value_or(1900);
  }

  std::optional<Int> Midnight() const {
    const bool by_week = (week_ || iso_year_) && !day_ && !day_of_year_ && (!month_ || weekday_);
    if (by_week) return MidnightByWeek();
    if (!day_of_year_ || (month_ && day_)) return MidnightOf({Year(), month_.value_or(1), day_.value_or(1)});
    const std::optional<Int> new_year = MidnightOf({Year(), 1, 1});
    if (!new_year) return std::nullopt;
    const Int midnight = *new_year + (*day_of_year_ - 1) * kDay;
    return DateOf(midnight).year == Year() ? std::optional(midnight) : std::nullopt;
  }

  // Week 1 has the year's first Sunday for %U, its first Monday for %W, and the 4th of January for %V.
  std::optional<Int> MidnightByWeek() const {
    const bool iso = week_code_ == 'V';
    const std::optional<Int> in_first_week = MidnightOf({iso ? iso_year_.value_or(Year()) : Year(), 1, iso ? 4 : 7});
    if (!in_first_week) return std::nullopt;
    const Int early = week_code_ == 'U' ? 1 : 0;
    const Int start = StartOfWeek(*in_first_week + early * kDay) - early * kDay + (week_.value_or(1) - 1) * kWeek;
    return start + (weekday_ ? (*weekday_ - 1 + early) % 7 * kDay : 0);
  }

  std::string_view rest_;
  std::optional<int> year_;
  std::optional<int> iso_year_;
  std::optional<int> century_;
  std::optional<int> year_of_century_;
  std::optional<int> month_;
  std::optional<int> day_;
  std::optional<int> day_of_year_;
  std::optional<int> week_;
  char week_code_ = 'V';
  std::optional<int> weekday_;  // Monday is 1.
  std::optional<int> half_of_day_;
  int hour_ = 0;
  int minute_ = 0;
  int second_ = 0;
  Int fraction_ = 0;
  std::optional<Int> epoch_;
  std::optional<Int> offset_;
  std::string_view zone_;
};

}  // namespace

TimeFormat::TimeFormat(std::string_view format, Use use) : text_(format) {
  AddPieces(format);
  if (use == Use::kWrite) return;
  // Around New Year the two kinds of year differ, so that neither may stand in for the other.
  if (HasAny("V") && HasAny("YyC") && !HasAny("Gdej"))
    throw BadValue{"%V counts the weeks of the ISO year; write %G for the year, or %W for the week"};
  if (HasAny("G") && HasAny("mbhBdejUW") && !HasAny("YyC") && !(HasAny("V") && !HasAny("dej")))
    throw BadValue{"%G is the year of the ISO week %V; write %Y for the calendar year"};
}

bool TimeFormat::HasAny(std::string_view codes) const {
  return std::ranges::any_of(pieces_, [&](const Piece& piece) { return codes.find(piece.code) != Text::npos; });
}

void TimeFormat::AddPieces(std::string_view format) {
  while (!format.empty()) {
    if (format.front() == '%' && !format.starts_with("%%")) {
      AddCode(format);
    } else {
      pieces_.push_back({.byte = format.front()});
      format.remove_prefix(format.front() == '%' ? 2 : 1);
    }
  }
}

// A % may be followed by flags, a width, and E or O, which ask for a locale's own numerals and so change nothing.
void TimeFormat::AddCode(std::string_view& format) {
  const auto end_of = [&](std::string_view bytes, size_t from, size_t most) {
    return std::min({format.find_first_not_of(bytes, from), from + most, format.size()});
  };
  const size_t flags_end = end_of("-_0^", 1, 2);
  const size_t width_end = end_of("0123456789", flags_end, 2);
  const size_t at = end_of("EO", width_end, 1);
  const char code = at < format.size() ? format[at] : '\0';
  const auto* const plain = std::ranges::find(kPlainCodes, code, &Piece::code);
  if (const auto* padded = std::ranges::find(kPaddedCodes, code, &Piece::code); padded != kPaddedCodes.end()) {
    Piece& piece = pieces_.emplace_back(*padded);
    for (const char flag : format.substr(1, flags_end - 1)) {
      if (flag == '-') piece.width = 0;
      if (flag == '_' || flag == '0') piece.byte = flag == '_' ? ' ' : '0';
      piece.upper_case |= flag == '^';
    }
    int width = 0;
    std::from_chars(format.data() + flags_end, format.data() + width_end, width);
    piece.width = std::max(piece.width, width);
  } else if (width_end == 1 && plain != kPlainCodes.end()) {
    pieces_.push_back(*plain);
  } else if (width_end == 1 && !ExpansionOf(code).empty()) {
    AddPieces(ExpansionOf(code));
  } else {
    throw BadValue{fmt::format("{} is no code of a time format; a percent sign is written %%",
                               Excerpt(format.substr(0, at + BytesOfCharacters(format.substr(at), 1))))};
  }
  format.remove_prefix(at + 1);
}

void TimeFormat::Write(Int time, Buffer& out) const {
  const CivilDate date = DateOf(time);
  std::array<char, 20> digits{};
  for (const Piece& piece : pieces_) {
    if (piece.code == 0) {
      out.Put(piece.byte);
      continue;
    }
    std::optional<std::string_view> word = WordFor(piece.code, time, date);
    if (!word) {
      char* const first = digits.data();
      word.emplace(first, std::to_chars(first, first + digits.size(), NumberFor(piece.code, time, date)).ptr);
    }
    for (auto size = std::ssize(*word); size < piece.width; ++size) out.Put(piece.byte);
    piece.upper_case ? out.Append(UpperCase(*word)) : out.Append(*word);
  }
}

std::optional<Int> TimeFormat::Read(std::string_view text) const {
  TimeParser parser(text);
  const bool fits = std::ranges::all_of(pieces_, [&](const Piece& piece) { return parser.Take(piece); });
  return fits ? parser.Finish() : std::nullopt;
}

}  // namespace muster::sql

#ifndef __clang__
#pragma GCC diagnostic pop
#endif

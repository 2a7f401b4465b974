#include "formats/values/interval.h"

#include <algorithm>

#include "base/text.h"
#include "columns/number_text.h"
#include "formats/calendar.h"

namespace muster {
namespace {

constexpr Int kMonth = 30 * kDay;
constexpr Int kMonthsInCell = Int{1} << 32;

// Each name may have an s after it.
std::optional<Interval> UnitNamed(std::string name) {
  static constexpr std::array<std::pair<std::string_view, Interval>, 12> kUnits = {
      {{" microsecond us usec ", {0, 1}},
       {" millisecond ms msec ", {0, 1000}},
       {" second sec s ", {0, kSecond}},
       {" minute min m ", {0, kMinute}},
       {" hour hr h ", {0, kHour}},
       {" day d ", {0, kDay}},
       {" week w ", {0, 7 * kDay}},
       {" month mon ", {1, 0}},
       {" quarter ", {3, 0}},
       {" year yr y ", {12, 0}},
       {" decade ", {120, 0}},
       {" century centurie ", {1200, 0}}}};
  if (name.size() > 2 && name.ends_with('s')) name.pop_back();
  for (const auto& [names, unit] : kUnits) {
    if (names.find(" " + name + " ") != std::string_view::npos) return unit;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Huge> CellOfInterval(Huge months, Huge time) {
  if (months != static_cast<int32_t>(months) || time != static_cast<Int>(time)) return std::nullopt;
  const Huge length = months * kMonth + time;
  return length == static_cast<Int>(length) ? std::optional(length * kMonthsInCell + months) : std::nullopt;
}

Interval IntervalOf(Huge cell) {
  const auto months = static_cast<int32_t>(absl::Int128Low64(cell));
  return {months, static_cast<Int>((cell - months) / kMonthsInCell - Huge(months) * kMonth)};
}

std::optional<Huge> ParseInterval(std::string_view text) {
  constexpr int kDecimals = 6;
  const Huge one = PowerOfTen(kDecimals);
  const auto take_while = [&](auto fits) {
    text = TrimBlanks(text);
    const std::string_view part = text.substr(0, std::ranges::find_if_not(text, fits) - text.begin());
    text = TrimBlanks(text.substr(part.size()));
    return part;
  };
  const auto take_count = [&] {
    const auto in_number = [](char c) { return IsDigit(c) || c == '.' || c == '-' || c == '+'; };
    return ParseDecimal(take_while(in_number), Type::Decimal(19 + kDecimals, kDecimals), false);
  };
  Huge months = 0;
  Huge time = 0;
  do {
    const Int sign = TrimBlanks(text).starts_with('-') ? -1 : 1;
    std::optional<Huge> count = take_count();
    if (count && text.starts_with(':')) {
      time += *count * kHour / one;
      for (Int unit = kMinute; unit >= kSecond && text.starts_with(':'); unit /= 60) {
        text.remove_prefix(1);
        count = take_count();
        if (!count || *count < 0 || *count >= 60 * one) return std::nullopt;
        time += sign * *count * unit / one;
      }
      continue;
    }
    const std::optional<Interval> unit = UnitNamed(LowerCase(take_while(IsLetter)));
    if (!count || !unit) return std::nullopt;
    months += *count * unit->months / one;
    // As in DuckDB, part of a month is whole days, and part of a year whole months.
    time += *count * unit->time / one + (unit->months == 1 ? *count % one * 30 / one * kDay : 0);
    if (!CellOfInterval(months, time)) return std::nullopt;
  } while (!text.empty() && !EqualsIgnoringCase(text, "ago"));
  return text.empty() ? CellOfInterval(months, time) : CellOfInterval(-months, -time);
}

}  // namespace muster

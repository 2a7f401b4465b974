#include "formats/calendar.h"

#include <algorithm>
#include <array>
#include <chrono>

#include "base/text.h"

namespace muster {
namespace {

constexpr std::array<std::string_view, 12> kMonthNames = {"january",   "february", "march",    "april",
                                                          "may",       "june",     "july",     "august",
                                                          "september", "october",  "november", "december"};

// Takes the parts of a time from the left. After a part that is not there, `ok` stays false.
struct TimeText {
  bool Take(char c) {
    if (!rest.starts_with(c)) return false;
    rest.remove_prefix(1);
    return true;
  }

  bool TakeWord(std::string_view word) {
    if (!EqualsIgnoringCase(rest.substr(0, word.size()), word)) return false;
    rest.remove_prefix(word.size());
    return true;
  }

  bool AtDigit() const { return !rest.empty() && IsDigit(rest.front()); }

  int Number(int least_digits, int most_digits, int largest) {
    int number = 0;
    int digits = 0;
    for (; digits < most_digits && AtDigit(); ++digits, rest.remove_prefix(1)) number = number * 10 + (rest[0] - '0');
    ok &= digits >= least_digits && number <= largest;
    return number;
  }

  int Month() {
    if (AtDigit()) return Number(1, 2, 12);
    named_month = true;
    const auto name = std::ranges::find_if(
        kMonthNames, [&](std::string_view month) { return TakeWord(month) || TakeWord(month.substr(0, 3)); });
    return static_cast<int>(name - kMonthNames.begin()) + 1;
  }

  int Year(int least_digits, int most_digits) {
    const size_t before = rest.size();
    const int year = Number(least_digits, most_digits, 9999);
    short_year = before - rest.size() == 2;
    ok &= before - rest.size() != 3;
    return !short_year ? year : year + (year < 69 ? 2000 : 1900);
  }

  char Mark(std::string_view marks) {
    const auto mark = std::ranges::find_if(marks, [&](char c) { return Take(c); });
    ok &= mark != marks.end();
    return ok ? *mark : '\0';
  }

  std::string_view rest;
  bool ok = true;
  bool named_month = false;
  bool short_year = false;
};

CivilDate TakeDate(TimeText& text, DateOrder order) {
  CivilDate date;
  if (order == DateOrder::kYearFirst || order == DateOrder::kShortYearFirst) {
    const int year_digits = order == DateOrder::kYearFirst ? 4 : 2;
    const int least_digits = order == DateOrder::kYearFirst ? 1 : 2;
    date.year = text.Year(year_digits, year_digits);
    const char mark = text.Mark("-/");
    date.month = text.Number(least_digits, 2, 12);
    text.ok &= text.Take(mark);
    date.day = text.Number(least_digits, 2, 31);
    return date;
  }
  const size_t size = text.rest.size();
  const bool day_first = order == DateOrder::kDayFirst;
  const int first = day_first ? text.Number(1, 2, 31) : text.Month();
  const char mark = text.Mark(day_first ? "-/. " : "-/ ");
  const int second = day_first ? text.Month() : text.Number(1, 2, 31);
  if (text.named_month) text.Take(',');
  text.ok &= text.Take(mark) && (mark != ' ' || text.named_month);
  date = {text.Year(2, 4), day_first ? second : first, day_first ? first : second};
  // 1.2.10 is more likely a version, and 3-1-12 a score or a part's number.
  text.ok &= !text.short_year || text.named_month || mark == '/' || size - text.rest.size() == 8;
  return date;
}

int64_t TakeClock(TimeText& text) {
  const int hour = text.Number(1, 2, 23);
  text.ok &= text.Take(':');
  int64_t time = hour * kHour + text.Number(2, 2, 59) * kMinute;
  if (text.Take(':')) time += text.Number(2, 2, 59) * kSecond;
  if (text.Take('.')) {
    for (int64_t unit = kSecond / 10; text.AtDigit(); unit /= 10) time += text.Number(1, 1, 9) * unit;
  }
  text.Take(' ');
  if (const bool morning = text.TakeWord("am"); morning || text.TakeWord("pm")) {
    text.ok &= hour >= 1 && hour <= 12;
    time += ((morning ? 0 : 12) - (hour == 12 ? 12 : 0)) * kHour;
  }
  if (text.Take('Z') || text.TakeWord("utc")) return time;
  if (const bool east = text.Take('+'); east || text.Take('-')) {
    int64_t offset = text.Number(2, 2, 23) * kHour;
    if (text.Take(':') || text.AtDigit()) offset += text.Number(2, 2, 59) * kMinute;
    time += east ? -offset : offset;
  }
  return time;
}

}  // namespace

CivilDate DateOf(int64_t time) {
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(FloorTo(time, kDay) / kDay))};
  return {int{date.year()}, static_cast<int>(unsigned{date.month()}), static_cast<int>(unsigned{date.day()})};
}

std::optional<int64_t> MidnightOf(CivilDate date) {
  if (date.year < 1 || date.year > 9999 || date.month < 1 || date.month > 12 || date.day < 1 || date.day > 31) {
    return std::nullopt;
  }
  const auto day = std::chrono::year(date.year) / date.month / date.day;
  if (!day.ok()) return std::nullopt;
  return std::chrono::sys_days(day).time_since_epoch().count() * kDay;
}

std::optional<ParsedTime> ParseTime(std::string_view text, DateOrder order) {
  if (text.size() < 6) return std::nullopt;
  TimeText parts{text};
  const std::optional<int64_t> midnight = MidnightOf(TakeDate(parts, order));
  if (!parts.ok || !midnight) return std::nullopt;
  if (parts.rest.empty()) return ParsedTime{*midnight, false, parts.short_year};
  parts.Mark("T ");
  const int64_t clock = TakeClock(parts);
  if (!parts.ok || !parts.rest.empty()) return std::nullopt;
  return ParsedTime{*midnight + clock, true, parts.short_year};
}

}  // namespace muster

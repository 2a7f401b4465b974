// A function of a part of a time is named with it, as "date_trunc hour", so that the part is looked up only once.
#include <cmath>
#include <ctime>

#include "formats/calendar.h"
#include "sql/functions.h"

namespace muster::sql {
namespace {

constexpr Int kFirstTime = -719'162 * kDay;   // 0001-01-01
constexpr Int kEndOfTime = 2'932'897 * kDay;  // 10000-01-01
constexpr Int kWeek = 7 * kDay;

Int InCalendar(Huge time) {
  if (time < kFirstTime || time >= kEndOfTime) throw BadValue{"the time is outside the years 1 to 9999"};
  return static_cast<Int>(time);
}

Int AsInterval(Huge time) {
  if (time != static_cast<Int>(time)) throw BadValue{"the interval is too long"};
  return static_cast<Int>(time);
}

Int Midnight(Int year, Int month, Int day) {
  const auto small = [](Int part) { return static_cast<int>(std::clamp<Int>(part, -1, 10'000)); };
  const std::optional<Int> midnight = MidnightOf({small(year), small(month), small(day)});
  if (!midnight) throw BadValue{"there is no such date in the years 1 to 9999"};
  return *midnight;
}

Int MonthNumber(Int time) { return DateOf(time).year * 12 + DateOf(time).month - 1; }
Int StartOfMonth(Int number) { return Midnight(number / 12, number % 12 + 1, 1); }
Int StartOfWeek(Int time) { return FloorTo(time + 3 * kDay, kWeek) - 3 * kDay; }  // A Monday.
Int IsoDayOfWeek(Int time) { return (time - StartOfWeek(time)) / kDay + 1; }
Int DayOfYear(Int time) { return (time - Midnight(DateOf(time).year, 1, 1)) / kDay + 1; }
Int LastDay(Int time) { return StartOfMonth(MonthNumber(time) + 1) - kDay; }
Int Microseconds(double seconds) {
  return InCalendar(std::abs(seconds) < 1e15 ? Huge(std::round(seconds * 1e6)) : kEndOfTime);
}

Int AddMonths(Int time, Int months) {
  const Int start = StartOfMonth(MonthNumber(time) + std::clamp<Int>(months, -1'000'000, 1'000'000));
  return std::min(start + (DateOf(time).day - 1) * kDay, LastDay(start)) + (time - FloorTo(time, kDay));
}

// The C library does all but the fractions of a second: %f for six digits, %g for three.
size_t FindFraction(Text format) {
  for (size_t at = format.find('%'); at < format.size() - 1; at = format.find('%', at + 2)) {
    if (format[at + 1] == 'f' || format[at + 1] == 'g') return at;
  }
  return Text::npos;
}

const char* Terminated(TextArena& arena, Text text) {
  char* const copy = arena.Allocate(text.size() + 1);
  *std::copy(text.begin(), text.end(), copy) = '\0';
  return copy;
}

Text FormatTime(TextArena& arena, Int time, Text format) {
  const CivilDate date = DateOf(time);
  const auto clock = static_cast<int>((time - FloorTo(time, kDay)) / kSecond);
  const std::tm parts = {clock % 60,
                         clock / 60 % 60,
                         clock / 3600,
                         date.day,
                         date.month - 1,
                         date.year - 1900,
                         static_cast<int>(IsoDayOfWeek(time) % 7),
                         static_cast<int>(DayOfYear(time) - 1),
                         0,
                         0,
                         "UTC"};
  for (Buffer& out = arena.Begin();;) {
    const size_t fraction = FindFraction(format);
    const size_t before = out.size();
    const size_t room = 16 * format.size() + 1;
    out.Resize(before + std::strftime(out.Extend(room), room, Terminated(arena, format.substr(0, fraction)), &parts));
    if (fraction == Text::npos) return arena.End();
    for (Int unit = kSecond / 10; unit >= (format[fraction + 1] == 'f' ? 1 : 1000); unit /= 10) {
      out.Put(static_cast<char>('0' + (time - FloorTo(time, kSecond)) / unit % 10));
    }
    format.remove_prefix(fraction + 2);
  }
}

std::optional<Int> ScanTime(TextArena& arena, Text text, Text format) {
  std::tm parts{.tm_mday = 1};
  Int time = 0;
  for (const char* rest = Terminated(arena, text);;) {
    const size_t fraction = FindFraction(format);
    rest = strptime(rest, Terminated(arena, format.substr(0, fraction)), &parts);
    if (rest == nullptr || (fraction == Text::npos && !TrimBlanks(rest).empty())) return std::nullopt;
    if (fraction == Text::npos) break;
    for (Int unit = kSecond / 10; IsDigit(*rest); unit /= 10) time += (*rest++ - '0') * unit;
    format.remove_prefix(fraction + 2);
  }
  const std::optional<Int> midnight = MidnightOf({parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday});
  if (!midnight) return std::nullopt;
  return InCalendar(*midnight + time + parts.tm_hour * kHour + parts.tm_min * kMinute +
                    (parts.tm_sec - parts.tm_gmtoff) * kSecond);
}

void AddPartFunctions(Functions& all) {
  using enum Type;
  const auto part = [&](std::string_view names, Int (*of)(Int)) {
    all.Define(names, {kTimestamp}, kInt, [of](Int time) { return of(time); });
  };
  part("year", [](Int time) -> Int { return DateOf(time).year; });
  part("quarter", [](Int time) -> Int { return (DateOf(time).month + 2) / 3; });
  part("month", [](Int time) -> Int { return DateOf(time).month; });
  part("week,weekofyear", [](Int time) { return (DayOfYear(StartOfWeek(time) + 3 * kDay) + 6) / 7; });
  part("day,dayofmonth", [](Int time) -> Int { return DateOf(time).day; });
  part("dayofyear,doy", DayOfYear);
  part("dayofweek,dow,weekday", [](Int time) { return IsoDayOfWeek(time) % 7; });
  part("isodow", IsoDayOfWeek);
  part("hour", [](Int time) { return (time - FloorTo(time, kDay)) / kHour; });
  part("minute", [](Int time) { return (time - FloorTo(time, kHour)) / kMinute; });
  part("second", [](Int time) { return (time - FloorTo(time, kMinute)) / kSecond; });
  part("millisecond", [](Int time) { return (time - FloorTo(time, kMinute)) / 1000; });
  part("epoch_ms", [](Int time) { return FloorTo(time, 1000) / 1000; });
  for (const Type type : {kTimestamp, kInterval}) {
    all.Define("epoch", {type}, kDouble, [](Int time) { return static_cast<double>(time) / kSecond; });
  }

  for (const auto& [name, length] : {std::pair<std::string, Int>{"millisecond", 1000},
                                     {"second", kSecond},
                                     {"minute", kMinute},
                                     {"hour", kHour},
                                     {"day", kDay},
                                     {"week", kWeek}}) {
    const Int unit = length;
    all.Define("date_trunc " + name, {kTimestamp}, kTimestamp,
               [unit](Int time) { return unit == kWeek ? StartOfWeek(time) : FloorTo(time, unit); });
    all.Define("date_diff " + name, {kTimestamp, kTimestamp}, kInt, [unit](Int from, Int to) {
      return (FloorTo(to, std::min(unit, kDay)) - FloorTo(from, std::min(unit, kDay))) / unit;
    });
    all.Define("to_" + name + "s", {kInt}, kInterval, [unit](Int count) { return AsInterval(Huge(count) * unit); });
  }
  for (const auto& [name, length] : {std::pair<std::string, Int>{"month", 1}, {"quarter", 3}, {"year", 12}}) {
    const Int months = length;
    all.Define("date_trunc " + name, {kTimestamp}, kTimestamp,
               [months](Int time) { return StartOfMonth(FloorTo(MonthNumber(time), months)); });
    all.Define("date_diff " + name, {kTimestamp, kTimestamp}, kInt,
               [months](Int from, Int to) { return MonthNumber(to) / months - MonthNumber(from) / months; });
  }
}

void AddTimeArithmetic(Functions& all) {
  using enum Type;
  for (const Int sign : {1, -1}) {
    const std::string_view name = sign > 0 ? "+" : "-";
    all.Define(name, {kDate, kInt}, kDate,
               [sign](Int date, Int days) { return InCalendar(date + Huge(days) * sign * kDay); });
    all.Define(sign > 0 ? "+,date_add" : "-", {kTimestamp, kInterval}, kTimestamp,
               [sign](Int time, Int interval) { return InCalendar(time + Huge(interval) * sign); });
    all.Define(name, {kInterval, kInterval}, kInterval,
               [sign](Int a, Int b) { return AsInterval(a + Huge(b) * sign); });
  }
  all.Define("+", {kInterval, kTimestamp}, kTimestamp,
             [](Int interval, Int time) { return InCalendar(Huge(time) + interval); });
  all.Define("-", {kDate, kDate}, kInt, [](Int a, Int b) { return (a - b) / kDay; });
  all.Define("-", {kTimestamp, kTimestamp}, kInterval, [](Int a, Int b) { return a - b; });
  const Kernel times = Lift([](Int a, Int b) { return AsInterval(Huge(a) * b); });
  all.Add("*", {kInterval, kInt}, kInterval, times);
  all.Add("*", {kInt, kInterval}, kInterval, times);
  all.Define("add months", {kTimestamp, kInt}, kTimestamp,
             [](Int time, Int months) { return AddMonths(time, months); });
}

}  // namespace

void AddTimeFunctions(Functions& functions) {
  using enum Type;
  AddPartFunctions(functions);
  AddTimeArithmetic(functions);
  functions.Define("to_timestamp", {kDouble}, kTimestamp, [](double seconds) { return Microseconds(seconds); });
  functions.Define("epoch_ms", {kInt}, kTimestamp, [](Int count) { return InCalendar(Huge(count) * 1000); });
  functions.Define("make_date", {kInt, kInt, kInt}, kDate,
                   [](Int year, Int month, Int day) { return Midnight(year, month, day); });
  functions.Define("make_timestamp", {kInt, kInt, kInt, kInt, kInt, kDouble}, kTimestamp,
                   [](Int year, Int month, Int day, Int hour, Int minute, double second) {
                     return InCalendar(Midnight(year, month, day) + Huge(hour) * kHour + Huge(minute) * kMinute +
                                       Microseconds(second));
                   });
  functions.Define("last_day", {kTimestamp}, kDate, [](Int time) { return LastDay(time); });
  for (const Text format : {"%A", "%B"}) {
    functions.Define(format == "%A" ? "dayname" : "monthname", {kTimestamp}, kText,
                     [format](TextArena& arena, Int time) { return FormatTime(arena, time, format); });
  }
  functions.Define("strftime", {kTimestamp, kText}, kText,
                   [](TextArena& arena, Int time, Text format) { return FormatTime(arena, time, format); });
  functions.Define("strftime", {kText, kTimestamp}, kText,
                   [](TextArena& arena, Text format, Int time) { return FormatTime(arena, time, format); });
  const Kernel scan = Lift([](TextArena& arena, Text text, Text format) { return ScanTime(arena, text, format); });
  functions.Add("try_strptime", {kText, kText}, kTimestamp, scan);
  functions.Add("strptime", {kText, kText}, kTimestamp,
                Insisting(scan, kText, " does not have strptime's format; try_strptime gives NULL instead"));
}

}  // namespace muster::sql

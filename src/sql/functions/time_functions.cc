// A function of a part of a time is named with it, as "date_trunc hour", so that the part is looked up only once.
#include <cmath>

#include "sql/functions/dates.h"
#include "sql/functions/functions.h"
#include "sql/functions/time_format.h"

namespace muster::sql {
namespace {

Int InCalendar(Huge time) {
  if (!IsInCalendar(time)) throw BadValue{"the time is outside the years 1 to 9999"};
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
Int LastDay(Int time) { return StartOfMonth(MonthNumber(time) + 1) - kDay; }
Int Microseconds(double seconds) {
  return InCalendar(std::abs(seconds) < 1e15 ? Huge(std::nearbyint(seconds * 1e6)) : kEndOfTime);
}

Int AddMonths(Int time, Int months) {
  const Int start = StartOfMonth(MonthNumber(time) + std::clamp<Int>(months, -1'000'000, 1'000'000));
  return std::min(start + (DateOf(time).day - 1) * kDay, LastDay(start)) + (time - FloorTo(time, kDay));
}

// As in DuckDB, 24:00:00 ends a day, and a minute may have a leap second.
Int TimeOfDay(Int hour, Int minute, double second) {
  const bool ends_day = hour == 24 && minute == 0 && second == 0;
  if (!ends_day && !(hour >= 0 && hour < 24 && minute >= 0 && minute < 60 && second >= 0 && second < 61))
    throw BadValue{"there is no such time of day"};
  return hour * kHour + minute * kMinute + std::llround(second * 1e6);
}

// Halves go away from 1970, as in DuckDB.
Int RoundTime(Int time, Int unit) { return InCalendar((time + (time < 0 ? -unit : unit) / 2) / unit * unit); }

// The last format that a kernel was given, taken apart. Nearly always there is only one.
class LastFormat {
 public:
  Text Write(TextArena& arena, Int time, Text format) {
    Get(format, TimeFormat::Use::kWrite).Write(time, arena.Begin());
    return arena.End();
  }
  std::optional<Int> Read(Text text, Text format) { return Get(format, TimeFormat::Use::kRead).Read(text); }

 private:
  const TimeFormat& Get(Text format, TimeFormat::Use use) {
    return format_ && format_->text() == format ? *format_ : format_.emplace(format, use);
  }

  std::optional<TimeFormat> format_;
};

void AddPartFunctions(Functions& all) {
  using enum Type::Id;
  const auto part = [&](std::string_view names, Int (*of)(Int)) {
    all.Define(names, {kTimestamp}, kInt, [of](Int time) { return of(time); });
  };
  part("year", [](Int time) -> Int { return DateOf(time).year; });
  part("quarter", [](Int time) -> Int { return (DateOf(time).month + 2) / 3; });
  part("month", [](Int time) -> Int { return DateOf(time).month; });
  part("week,weekofyear", IsoWeek);
  part("day,dayofmonth", [](Int time) -> Int { return DateOf(time).day; });
  part("dayofyear,doy", DayOfYear);
  part("dayofweek,dow,weekday", [](Int time) { return IsoDayOfWeek(time) % 7; });
  part("isodow", IsoDayOfWeek);
  part("hour", [](Int time) { return (time - FloorTo(time, kDay)) / kHour; });
  part("minute", [](Int time) { return (time - FloorTo(time, kHour)) / kMinute; });
  part("second", [](Int time) { return (time - FloorTo(time, kMinute)) / kSecond; });
  part("millisecond", [](Int time) { return (time - FloorTo(time, kMinute)) / 1000; });
  part("epoch_ms", [](Int time) { return time / 1000; });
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
  using enum Type::Id;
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
  all.Define("-", {kInterval}, kInterval, [](Int interval) { return AsInterval(-Huge(interval)); });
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
  using enum Type::Id;
  AddPartFunctions(functions);
  AddTimeArithmetic(functions);
  functions.Define("to_timestamp", {kDouble}, kTimestamp, [](double seconds) { return Microseconds(seconds); });
  functions.Define("epoch_ms", {kInt}, kTimestamp, [](Int count) { return InCalendar(Huge(count) * 1000); });
  functions.Define("make_date", {kInt, kInt, kInt}, kDate,
                   [](Int year, Int month, Int day) { return Midnight(year, month, day); });
  functions.Define("make_timestamp", {kInt, kInt, kInt, kInt, kInt, kDouble}, kTimestamp,
                   [](Int year, Int month, Int day, Int hour, Int minute, double second) {
                     return InCalendar(Midnight(year, month, day) + TimeOfDay(hour, minute, second));
                   });
  functions.Define("make_timestamp", {kInt}, kTimestamp, [](Int microseconds) { return InCalendar(microseconds); });
  functions.Define("round time", {kTimestamp, kInt}, kTimestamp,
                   [](Int time, Int unit) { return RoundTime(time, unit); });
  functions.Define("last_day", {kTimestamp}, kDate, [](Int time) { return LastDay(time); });
  for (const Text format : {"%A", "%B"}) {
    functions.Define(
        format == "%A" ? "dayname" : "monthname", {kTimestamp}, kText,
        [format, last = LastFormat()](TextArena& arena, Int time) mutable { return last.Write(arena, time, format); });
  }
  functions.Define("strftime", {kTimestamp, kText}, kText,
                   [last = LastFormat()](TextArena& arena, Int time, Text format) mutable {
                     return last.Write(arena, time, format);
                   });
  functions.Define("strftime", {kText, kTimestamp}, kText,
                   [last = LastFormat()](TextArena& arena, Text format, Int time) mutable {
                     return last.Write(arena, time, format);
                   });
  const Kernel scan = Lift([last = LastFormat()](Text text, Text format) mutable { return last.Read(text, format); });
  functions.Add("try_strptime", {kText, kText}, kTimestamp, scan);
  functions.Add("strptime", {kText, kText}, kTimestamp,
                Insisting(scan, kText, " does not have strptime's format; try_strptime gives NULL instead"));
}

}  // namespace muster::sql

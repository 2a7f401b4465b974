// A function of a part of a time is named with it, as "date_trunc hour", so that the part is looked up only once.
#include <cmath>
#include <mutex>

#include <absl/time/time.h>

#include "base/text.h"
#include "columns/nested.h"
#include "formats/values/interval.h"
#include "sql/functions/dates.h"
#include "sql/functions/functions.h"
#include "sql/functions/time_format.h"

namespace muster::sql {
namespace {

Int InCalendar(Huge time) {
  if (!IsInCalendar(time)) throw BadValue{"the time is outside the years 1 to 9999"};
  return static_cast<Int>(time);
}

Huge AsInterval(Huge months, Huge time) {
  const std::optional<Huge> cell = CellOfInterval(months, time);
  if (!cell) throw BadValue{"the interval is too long"};
  return *cell;
}

// Part of a month becomes days of 24 hours, 30 to the month.
Huge Scaled(Interval interval, double factor) {
  const double months = static_cast<double>(interval.months) * factor;
  const double time = static_cast<double>(interval.time) * factor + (months - std::trunc(months)) * 30 * kDay;
  if (!(std::abs(months) < 1e18 && std::abs(time) < 1e19)) throw BadValue{"the interval is too long"};
  return AsInterval(Huge(months), Huge(std::nearbyint(time)));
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

Int AddInterval(Int time, Huge cell) {
  const auto [months, rest] = IntervalOf(cell);
  return InCalendar(Huge(months == 0 ? time : AddMonths(time, months)) + rest);
}

// The start of the bucket of that width, of which one begins at `origin`.
Int TimeBucket(Huge width, Int time, std::optional<Int> origin) {
  const auto [months, length] = IntervalOf(width);
  if (width <= 0 || (months != 0 && length != 0))
    throw BadValue{"time_bucket needs a width above zero, in months or in shorter units but not in both"};
  // DuckDB's: the start of 2000 or, so that weeks begin on Mondays, of its third day.
  const Int from = origin.value_or(Midnight(2000, 1, months != 0 ? 1 : 3));
  if (months == 0) return InCalendar(Huge(FloorTo(time - from, length)) + from);
  return StartOfMonth(MonthNumber(from) + FloorTo(MonthNumber(time) - MonthNumber(from), months));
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
  part("epoch_us", [](Int time) { return time; });
  part("microsecond", [](Int time) { return time - FloorTo(time, kMinute); });
  part("isoyear", IsoYear);
  part("yearweek", [](Int time) { return IsoYear(time) * 100 + IsoWeek(time); });
  part("decade", [](Int time) -> Int { return DateOf(time).year / 10; });
  part("century", [](Int time) -> Int { return (DateOf(time).year + 99) / 100; });
  all.Define("epoch", {kTimestamp}, kDouble, [](Int time) { return static_cast<double>(time) / kSecond; });

  for (const auto& [name, length] : {std::pair<std::string, Int>{"microsecond", 1},
                                     {"millisecond", 1000},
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
    all.Define("to_" + name + "s", {kInt}, kInterval, [unit](Int count) { return AsInterval(0, Huge(count) * unit); });
    all.Define("to_" + name + "s", {kDouble}, kInterval, [unit](double count) { return Scaled({0, unit}, count); });
  }
  for (const auto& [name, length] : {std::pair<std::string, Int>{"month", 1}, {"quarter", 3}, {"year", 12}}) {
    const Int months = length;
    all.Define("to_" + name + "s", {kInt}, kInterval,
               [months](Int count) { return AsInterval(Huge(count) * months, 0); });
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
               [sign](Int time, Huge interval) { return AddInterval(time, interval * sign); });
    all.Define(name, {kInterval, kInterval}, kInterval, [sign](Huge a, Huge b) {
      return AsInterval(IntervalOf(a).months + IntervalOf(b).months * sign,
                        IntervalOf(a).time + Huge(IntervalOf(b).time) * sign);
    });
  }
  all.Define("+", {kInterval, kTimestamp}, kTimestamp,
             [](Huge interval, Int time) { return AddInterval(time, interval); });
  all.Define("+", {kInt, kDate}, kDate, [](Int days, Int date) { return InCalendar(date + Huge(days) * kDay); });
  all.Define("-", {kInterval}, kInterval, [](Huge interval) { return -interval; });
  all.Define("-", {kDate, kDate}, kInt, [](Int a, Int b) { return (a - b) / kDay; });
  all.Define("-", {kTimestamp, kTimestamp}, kInterval, [](Int a, Int b) { return AsInterval(0, a - b); });
  const auto times = [](Huge cell, Int count) {
    return AsInterval(Huge(IntervalOf(cell).months) * count, Huge(IntervalOf(cell).time) * count);
  };
  all.Define("*", {kInterval, kInt}, kInterval, times);
  all.Define("*", {kInt, kInterval}, kInterval, [times](Int count, Huge cell) { return times(cell, count); });
  all.Define("*", {kInterval, kDouble}, kInterval, [](Huge cell, double by) { return Scaled(IntervalOf(cell), by); });
  all.Define("*", {kDouble, kInterval}, kInterval, [](double by, Huge cell) { return Scaled(IntervalOf(cell), by); });
  all.Define("/", {kInterval, kDouble}, kInterval, [](Huge cell, double by) {
    return by == 0 ? std::nullopt : std::optional(Scaled(IntervalOf(cell), 1 / by));
  });
}

void AddIntervalFunctions(Functions& all) {
  using enum Type::Id;
  const auto part = [&](std::string_view names, Int (*of)(Interval)) {
    all.Define(names, {kInterval}, kInt, [of](Huge cell) { return of(IntervalOf(cell)); });
  };
  part("year", [](Interval span) { return span.months / 12; });
  part("month", [](Interval span) { return span.months % 12; });
  part("day", [](Interval span) { return span.time / kDay; });
  part("hour", [](Interval span) { return span.time % kDay / kHour; });
  part("minute", [](Interval span) { return span.time % kHour / kMinute; });
  part("second", [](Interval span) { return span.time % kMinute / kSecond; });
  all.Define("epoch", {kInterval}, kDouble, [](Huge cell) {
    const auto [months, time] = IntervalOf(cell);
    const Int years = months / 12;
    return (static_cast<double>(years) * 365.25 + static_cast<double>(months % 12) * 30) * (24 * 3600) +
           static_cast<double>(time) / kSecond;
  });
  for (const Type type : {kTimestamp, kDate}) {
    const Int unit = type == kDate ? kDay : 1;
    all.Define("time_bucket", {kInterval, type}, type,
               [unit](Huge width, Int time) { return FloorTo(TimeBucket(width, time, {}), unit); });
    all.Define("time_bucket", {kInterval, type, type}, type,
               [unit](Huge width, Int time, Int origin) { return FloorTo(TimeBucket(width, time, origin), unit); });
    all.Define("time_bucket", {kInterval, type, kInterval}, type, [unit](Huge width, Int time, Huge offset) {
      return FloorTo(AddInterval(TimeBucket(width, AddInterval(time, -offset), {}), offset), unit);
    });
  }
  for (const bool inclusive : {false, true}) {
    all.Define(inclusive ? "series up to" : "series before", {kTimestamp, kTimestamp, kInterval},
               Type::ListOf(kTimestamp), [inclusive](TextArena& arena, Int first, Int end, Huge step) {
                 Buffer& list = arena.Begin();
                 for (Int time = first, i = 1; step != 0 && (time == end ? inclusive : (time < end) == (step > 0));
                      time = AddInterval(first, step * i++)) {
                   AppendItem(list, kTimestamp, Scalar::Of(time));
                   arena.RequireRoomFor(list.size());
                 }
                 return arena.End();
               });
  }
}

// The last zone that a kernel was given. Nearly always there is only one.
class LastZone {
 public:
  absl::TimeZone Get(Text name) {
    if (name == name_) return zone_;
    // Abseil would open any file.
    const bool is_plain =
        !name.starts_with('/') && name.find_first_of(".:") == Text::npos && !name.empty() && name != "localtime";
    const bool is_utc = EqualsIgnoringCase(name, "utc") || EqualsIgnoringCase(name, "z");
    static std::mutex loading;  // Abseil has its own, which ThreadSanitizer cannot see being made.
    const std::scoped_lock lock(loading);
    if (!is_plain || !absl::LoadTimeZone(is_utc ? "UTC" : std::string(name), &zone_)) {
      name_.reset();
      throw BadValue{"there is no time zone " + Excerpt(name) +
                     " on this machine; they are spelt like 'Europe/Berlin'"};
    }
    name_ = name;
    return zone_;
  }

 private:
  std::optional<std::string> name_;
  absl::TimeZone zone_;
};

void AddZoneFunctions(Functions& all) {
  using enum Type::Id;
  all.Define("clock in zone", {kText, kTimestamp}, kTimestamp, [last = LastZone()](Text zone, Int time) mutable {
    return InCalendar(Huge(time) + last.Get(zone).At(absl::FromUnixMicros(time)).offset * kSecond);
  });
  // As in DuckDB, a time that the clocks skip is read by the offset before, and one that they repeat is the later.
  all.Define("instant of clock", {kText, kTimestamp}, Type::InUtc(kTimestamp),
             [last = LastZone()](Text zone, Int time) mutable {
               const Int whole = FloorTo(time, kSecond);
               const absl::TimeZone::TimeInfo found =
                   last.Get(zone).At(absl::CivilSecond(1970, 1, 1) + whole / kSecond);
               return InCalendar(
                   Huge(absl::ToUnixMicros(found.kind == absl::TimeZone::TimeInfo::REPEATED ? found.post : found.pre)) +
                   time - whole);
             });
}

}  // namespace

void AddTimeFunctions(Functions& functions) {
  using enum Type::Id;
  AddPartFunctions(functions);
  AddTimeArithmetic(functions);
  AddIntervalFunctions(functions);
  AddZoneFunctions(functions);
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

// Where a time lies in the calendar, in its year and in its week.
#pragma once

#include "columns/type.h"
#include "formats/calendar.h"

namespace muster::sql {

inline constexpr Int kWeek = 7 * kDay;
inline constexpr Int kFirstTime = -719'162 * kDay;   // 0001-01-01
inline constexpr Int kEndOfTime = 2'932'897 * kDay;  // 10000-01-01

inline bool IsInCalendar(Huge time) { return time >= kFirstTime && time < kEndOfTime; }

inline Int StartOfWeek(Int time) { return FloorTo(time + 3 * kDay, kWeek) - 3 * kDay; }  // A Monday.
inline Int IsoDayOfWeek(Int time) { return (time - StartOfWeek(time)) / kDay + 1; }
inline Int DayOfYear(Int time) { return (time - MidnightOf({DateOf(time).year, 1, 1}).value_or(0)) / kDay + 1; }

// An ISO week belongs to the year of its Thursday.
inline Int IsoYear(Int time) { return DateOf(StartOfWeek(time) + 3 * kDay).year; }
inline Int IsoWeek(Int time) { return (DayOfYear(StartOfWeek(time) + 3 * kDay) + 6) / 7; }

}  // namespace muster::sql

// Dates and times, as microseconds since 1970 in UTC. A date is its midnight.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace muster {

inline constexpr int64_t kSecond = 1'000'000;
inline constexpr int64_t kMinute = 60 * kSecond;
inline constexpr int64_t kHour = 60 * kMinute;
inline constexpr int64_t kDay = 24 * kHour;

inline constexpr int64_t kFirstDay = -719'162;  // 0001-01-01, in days from 1970.
inline constexpr int64_t kEndDay = 2'932'897;   // 10000-01-01.

// Rounds towards the past.
inline int64_t FloorTo(int64_t time, int64_t unit) { return (time / unit - (time % unit < 0 ? 1 : 0)) * unit; }

struct CivilDate {
  int year = 1970;
  int month = 1;
  int day = 1;
};

CivilDate DateOf(int64_t time);

// Nothing if there is no such day, or if its year is not from 1 to 9999.
std::optional<int64_t> MidnightOf(CivilDate date);

// In all but the first, the year may have two digits: 69 to 99 are in the 1900s, and the others in the 2000s.
enum class DateOrder : uint8_t {
  kYearFirst,       // 2024-02-01, 2024/02/01
  kDayFirst,        // 01/02/2024, 1.2.2024, 01-02-2024, 1 Feb 2024
  kMonthFirst,      // 02/01/2024, 02-01-2024, Feb 1, 2024
  kShortYearFirst,  // 24-02-01, 24/02/01
};

struct ParsedTime {
  int64_t time = 0;
  bool has_clock = false;
  bool has_short_year = false;
};

// A date, perhaps followed by a time of day, AM or PM, and Z, UTC or an offset.
std::optional<ParsedTime> ParseTime(std::string_view text, DateOrder order = DateOrder::kYearFirst);

}  // namespace muster

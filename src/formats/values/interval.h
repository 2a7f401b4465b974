// An INTERVAL is some months and some microseconds. Its cell is its length, with a month as 30 days, and below that 32
// bits for the months. So cells sort by length, and add up as the intervals do.
#pragma once

#include <optional>

#include "columns/type.h"

namespace muster {

struct Interval {
  Int months = 0;
  Int time = 0;
};

// Nothing if it is too long.
std::optional<Huge> CellOfInterval(Huge months, Huge time);
Interval IntervalOf(Huge cell);

// "90 minutes", "1 year 2 days", "1.5 hours", "01:30:00". Returns its cell.
std::optional<Huge> ParseInterval(std::string_view text);

}  // namespace muster

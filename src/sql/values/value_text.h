// Values to text and back, spelt as DuckDB spells them.
#pragma once

#include <optional>

#include "sql/values/chunk.h"

namespace muster::sql {

// The value must not be null. A JSON string loses its quotes.
void AppendValue(Buffer& out, Type type, Vector values, size_t row);

void AppendJsonString(Buffer& out, std::string_view text);

// These take blanks around the value, and leading zeros.
std::optional<Huge> ParseHuge(std::string_view text);
std::optional<double> ParseDouble(std::string_view text);

struct Interval {
  Int months = 0;
  Int time = 0;
};

// "90 minutes", "1 year 2 days".
std::optional<Interval> ParseInterval(std::string_view text);

}  // namespace muster::sql

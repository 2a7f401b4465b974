// Values to text and back, spelt as DuckDB spells them.
#pragma once

#include <optional>

#include "base/buffer.h"
#include "columns/number_text.h"
#include "columns/vector.h"

namespace muster::sql {

// The value must not be null. A JSON string loses its quotes.
void AppendValue(Buffer& out, Type type, Vector values, size_t row);

struct Interval {
  Int months = 0;
  Int time = 0;
};

// "90 minutes", "1 year 2 days".
std::optional<Interval> ParseInterval(std::string_view text);

}  // namespace muster::sql

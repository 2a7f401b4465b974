// Values to text and back, spelt as DuckDB spells them.
#pragma once

#include <optional>

#include "base/buffer.h"
#include "columns/number_text.h"
#include "columns/scalar.h"

namespace muster {

// The value must not be null. A JSON string loses its quotes.
void AppendValue(Buffer& out, Type type, Vector values, size_t row);

// As JSON, in which what has no type of its own is a string, and a map is an object.
void AppendAsJson(Buffer& out, Type type, const Scalar& value);

// 16:05, 16:05:06.123456789 or 4:05 PM, in nanoseconds since midnight.
std::optional<Int> ParseTimeOfDay(std::string_view text);
// Likewise with a date, since 1970. Nothing if it does not fit.
std::optional<Int> ParseTimestampNs(std::string_view text);

// 32 hexadecimal digits, with any hyphens, perhaps in braces.
std::optional<Huge> ParseUuid(std::string_view text);

// Text as its bytes, but \xFF as one. False for a backslash that is not followed by such a byte.
bool ParseBlob(std::string_view text, Buffer& out);

}  // namespace muster

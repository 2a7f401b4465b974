// Numbers to text and back, spelt as DuckDB spells them.
#pragma once

#include <optional>

#include "columns/type.h"

namespace muster {

// Each needs this much room, and returns the end of what it wrote.
inline constexpr size_t kLongestNumber = 64;
char* WriteInt(char* out, Int number);
char* WriteHuge(char* out, Huge number);
// The fewest digits that read back as `number`; a whole one ends in ".0".
char* WriteDouble(char* out, double number);

// The plain reference for WriteDouble.
char* WriteDoublePlainly(char* out, double number);

// These take blanks around the value, and leading zeros.
std::optional<Huge> ParseHuge(std::string_view text);
std::optional<double> ParseDouble(std::string_view text);

}  // namespace muster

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

// Likewise, for one that a float holds.
char* WriteFloat(char* out, double number);
char* WriteDecimal(char* out, Huge units, int scale);

// The plain reference for WriteDouble.
char* WriteDoublePlainly(char* out, double number);

// These take blanks around the value, and leading zeros.
std::optional<Huge> ParseHuge(std::string_view text);
std::optional<double> ParseDouble(std::string_view text);

// In units of the DECIMAL `type`. Further digits round it, a half away from zero, unless it must be `exact`.
std::optional<Huge> ParseDecimal(std::string_view text, Type type, bool exact);

// Up to 10^38.
Huge PowerOfTen(int exponent);

}  // namespace muster

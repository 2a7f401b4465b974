#pragma once

#include <string_view>

#include "formats/batch.h"

namespace muster {

// Checks the text of one JSON value in full and adds it to `column`; empty text and null add a null. Throws
// BadJsonValue.
//
// A number may be written as a string, as ids often are. Text may be written as a number, true or false, and keeps
// its spelling.
void AddJsonValue(std::string_view value, Column& column);

// The same for a column whose type is guessed. False if the value does not fit; then a null has been added.
bool AddGuessedJsonValue(std::string_view value, Reading reading, Column& column);

}  // namespace muster

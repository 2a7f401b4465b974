#pragma once

#include <string_view>

#include "formats/batch.h"

namespace muster {

// Checks the text of one JSON value in full and adds it to `column`; empty text and null add a null. Throws
// BadJsonValue, and then the column may hold unfinished text.
//
// A number may be written as a string, as ids often are. Text may be written as a number, true or false, and keeps
// its spelling.
void AddJsonValue(std::string_view value, Type type, Column& column);

}  // namespace muster

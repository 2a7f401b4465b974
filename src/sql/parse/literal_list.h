// Long lists of plain values after IN, as scripts paste them. As tokens, tree nodes and expressions, each value would
// take a kilobyte, so such a list stays text until it becomes one sorted array.
#pragma once

#include <string>
#include <string_view>

#include "base/function_ref.h"

namespace muster::sql {

// If `rest` begins with one and then a closing bracket, the list. Otherwise nothing.
std::string_view LongLiteralListAt(std::string_view rest);

// Its values are NULL, strings, and numbers of up to 18 digits before any point. Each is shown as it is written.
void ForEachLiteral(std::string_view list, FunctionRef<void(std::string_view)> visit);

// Of a string, without its quotes. Any other value is its own.
std::string ContentsOf(std::string_view literal);

}  // namespace muster::sql

// Long lists of plain values after IN, as scripts paste them. As tokens, tree nodes and expressions, each value would
// take a kilobyte, so such a list stays text until it becomes one sorted array.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.h"

namespace muster::sql {

// The text between the brackets of each that seems to be one. It may in fact lie in a string or a comment.
std::vector<std::string_view> FindLongLiteralLists(std::string_view script);

// Its values are NULL, strings, and numbers of up to 18 digits before any point. Each is shown as it is written.
void ForEachLiteral(std::string_view list, FunctionRef<void(std::string_view)> visit);

// Of a string, without its quotes. Any other value is its own.
std::string ContentsOf(std::string_view literal);

}  // namespace muster::sql

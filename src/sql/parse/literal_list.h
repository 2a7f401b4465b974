// Long lists of plain values after IN, as scripts paste them. As tokens, tree nodes and expressions, each value would
// take a kilobyte, so such a list stays text until it becomes one sorted array.
#pragma once

#include <string_view>
#include <vector>

#include "base/function_ref.h"

namespace muster::sql {

// The text between the brackets of each that seems to be one. It may in fact lie in a string or a comment.
std::vector<std::string_view> FindLongLiteralLists(std::string_view script);

// A list has only whole numbers of up to 18 digits, or only strings with no quote inside.
inline bool HoldsStrings(std::string_view list) { return list.find('\'') != std::string_view::npos; }

// Strings come without their quotes.
void ForEachLiteral(std::string_view list, FunctionRef<void(std::string_view)> visit);

}  // namespace muster::sql

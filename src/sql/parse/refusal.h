// What is wrong with a script, and where.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace muster::sql {

// Code that has no place at hand leaves `at` for its caller to fill in.
struct Refusal {
  static constexpr size_t kNoPlace = SIZE_MAX;

  std::string cause;
  size_t at = kNoPlace;  // A byte of the script.
};

inline Refusal Unsupported(std::string_view what, size_t at = Refusal::kNoPlace) {
  return {std::string(what) + " is not supported", at};
}

// The cause, then the line of the script with a caret under the place.
Error Locate(std::string_view script, const Refusal& refusal);

// "; did you mean a or b?", or a list of some of `known` if none is near.
std::string SuggestNames(std::string_view name, const std::vector<std::string>& known, bool list_if_none_near = true);

// The columns that text takes on a terminal.
size_t DisplayWidth(std::string_view text);

}  // namespace muster::sql

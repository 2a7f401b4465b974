#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace muster {

// The way from a record to one of its values: a member's key or an array index (from 0) at each step.
using JsonStep = std::variant<std::string, uint32_t>;
using JsonPath = std::vector<JsonStep>;

// Reads `includes.places[0].full_name`. A key with a dot or bracket in it goes in double quotes, and "." is the
// record itself. Anything else is a usage error.
JsonPath ParseJsonPath(std::string_view text);

std::string FormatJsonPath(const JsonPath& path);

}  // namespace muster

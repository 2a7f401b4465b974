#pragma once

#include <set>
#include <string>
#include <vector>

namespace muster {

inline bool HasWildcard(const std::string& pattern) { return pattern.find_first_of("*?[{") != std::string::npos; }

// The paths that match, sorted. `warnings` gains a line for each folder that could not be searched.
std::vector<std::string> Glob(const std::string& pattern, std::set<std::string>& warnings);

}  // namespace muster

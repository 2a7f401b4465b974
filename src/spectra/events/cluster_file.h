// SpecTcl's cluster files, which list event files, one on each line.
#pragma once

#include <string>
#include <vector>

#include "base/text.h"

namespace muster::spectra {

inline bool IsClusterFile(const std::string& path) { return LowerCase(path).ends_with(".clu"); }

// With ~ expanded. Throws Error.
std::vector<std::string> ReadClusterFile(const std::string& path);

}  // namespace muster::spectra

// Names for the files that a job keeps beside its outputs while it runs.
#pragma once

#include <string>

namespace muster {

// For what will become `path`. The first call for a folder also removes those that dead processes left there.
std::string HiddenPathOfNew(const std::string& path);

// For what `path` held before. Nothing clears these away, since one may be the only copy.
std::string HiddenPathOfOld(const std::string& path);

// A file, or a folder with all that is in it, as far as that can be done.
void RemoveWhole(const std::string& path);

}  // namespace muster

#include "spectra/events/cluster_file.h"

#include <filesystem>
#include <fstream>

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "spectra/interp/words.h"

namespace muster::spectra {

std::vector<std::string> ReadClusterFile(const std::string& path) {
  std::ifstream in(path);
  std::error_code no_size;
  if (!in) throw SystemError("cannot open", path);
  if (std::filesystem::file_size(path, no_size) > 16 * kMiB)
    throw Error(path + " is no cluster file: that is a plain file of up to 16 MiB");
  std::vector<std::string> paths;
  for (std::string line; std::getline(in, line);) {
    if (line.find('\0') != std::string::npos) throw Error(path + " is no cluster file: it is not text in UTF-8");
    if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
    if (line.ends_with('\r')) line.pop_back();
    if (const std::string listed(TrimBlanks(line)); !listed.empty()) paths.push_back(NativePath(listed));
  }
  if (paths.empty()) throw Error(fmt::format("the cluster file {} lists no event file", path));
  return paths;
}

}  // namespace muster::spectra

#include "spectra/events/cluster_file.h"

#include <filesystem>
#include <fstream>

#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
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
  const std::string text(std::istreambuf_iterator<char>(in), {});
  if (text.find('\0') != std::string::npos) throw Error(path + " is no cluster file: it is not text in UTF-8");
  for (const absl::string_view line :
       absl::StrSplit(absl::StripPrefix(text, "\xEF\xBB\xBF"), absl::ByAnyChar("\r\n"))) {
    if (const std::string listed(TrimBlanks({line.data(), line.size()})); !listed.empty())
      paths.push_back(NativePath(listed));
  }
  if (paths.empty()) throw Error(fmt::format("the cluster file {} lists no event file", path));
  return paths;
}

}  // namespace muster::spectra

#include "spectra/model/spectrum_file.h"

#include <filesystem>
#include <fstream>

#include <fmt/core.h>

namespace muster::spectra {

void CheckChannels(const SavedSpectrum& saved) {
  const SpectrumSpec& spec = saved.spec;
  const uint64_t columns = IsSummary(spec.type) ? spec.ParametersAlong(0).size() : spec.axes[0].bins;
  const uint64_t rows = IsSummary(spec.type) || spec.axes.size() == 2 ? spec.axes.back().bins : 1;
  for (const auto [x, y, count] : saved.channels) {
    const bool exists = x < columns && y < rows;
    if (exists && count <= LargestCount(spec.cell_type) && count >= -LargestCount(spec.cell_type)) continue;
    throw Error(fmt::format("the channel ({}{}) of {} {}", x, rows > 1 ? fmt::format(" {}", y) : "", Excerpt(spec.name),
                            exists ? "has more counts than its type holds" : "lies outside it"));
  }
}

std::vector<SavedSpectrum> ReadWholeFile(const std::string& path) {
  std::ifstream in(path, std::ios::binary);
  if (!in || std::filesystem::is_directory(path))
    throw in ? Error(path + " is a folder") : SystemError("cannot open", path);
  std::vector<SavedSpectrum> all;
  try {
    if ((in >> std::ws).peek() == '[') all = ReadJson(in);
    while (in.peek() != EOF) all.push_back(ReadAscii(in));
  } catch (const Error& error) {
    throw Error(fmt::format(
        "{}: {}", all.empty() ? path : fmt::format("{}, after {}", path, Excerpt(all.back().spec.name)), error.what()));
  }
  std::ranges::for_each(all, CheckChannels);
  return all;
}

}  // namespace muster::spectra

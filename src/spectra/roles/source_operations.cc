#include <fmt/core.h>

#include "spectra/roles/operations.h"

namespace muster::spectra {

std::string DescribeSource(const SourceSpec& source) {
  using enum SourceSpec::Kind;
  if (source.kind == kFiles || source.kind == kPipe)
    return (source.kind == kFiles ? "File: " : "Pipe from: ") + source.text;
  return source.kind == kNull ? "Null" : "Test Data Source";
}

void CheckSourceFormat(const std::string& format) {
  if (format == "ring" || format == "filter") return;
  throw Error(fmt::format("data of the format {} is not supported; ring and filter are", Excerpt(format)));
}

void SetRingFormat(Root& root, const std::string& major) {
  if (major != "10" && major != "11" && major != "12")
    throw Error(fmt::format("the ring format is 10, 11 or 12, not {}", Excerpt(major)));
  root.ring_options.format_of_first = std::stoi(major);
}

}  // namespace muster::spectra

#include <filesystem>

#include <fmt/core.h>

#include "base/text.h"
#include "spectra/roles/operations.h"
#include "storage/file_identity.h"

namespace muster::spectra {

void EnableFilter(Root& root, const std::string& name) {
  static uint32_t files = 0;
  Catalog& catalog = root.catalog();
  Filter& filter = catalog.EditFilter(name);
  if (filter.file) return;
  const auto is_its_file = [&](const std::string& path) { return IsSameFile(path, filter.path); };
  if (std::ranges::any_of(root.job().files(), is_its_file))
    throw Error(fmt::format("{} is what --out writes", filter.path));
  for (const Input& input : root.attached().inputs) {
    if (is_its_file(input.path))
      throw Error(fmt::format("{} is the attached source, so a filter cannot write it", filter.path));
  }
  for (const auto& [other_name, other] : catalog.filters()) {
    if (other.file && is_its_file(other.path))
      throw Error(fmt::format("the filter {} writes {} already", Excerpt(other_name), filter.path));
  }
  std::vector<SavedVariable> variables;
  for (const auto& [variable_name, variable] : catalog.variables.all())
    variables.push_back({variable_name, variable.value, variable.units});
  const Buffer head = ParameterFileHead(catalog.parameters.NamesOf(filter.parameters), variables);
  // The sink may be in another process, which has not followed `cd`.
  root.sink().Call(root.worker(), {.kind = Request::Kind::kOpenFile,
                                   .id = ++files,
                                   .number = static_cast<uint64_t>(filter.format()),
                                   .path = std::filesystem::absolute(filter.path),
                                   .bytes = std::string(head.view())});
  filter.file = files;
}

void DisableFilter(Root& root, const std::string& name) {
  const std::optional<uint32_t> file = std::exchange(root.catalog().EditFilter(name).file, std::nullopt);
  if (!file) return;
  root.Settle();
  root.sink().Call(root.worker(), {Request::Kind::kCloseFile, *file});
}

void DeleteFilter(Root& root, const std::string& name) {
  DisableFilter(root, name);
  root.catalog().DeleteFilter(name);
}

void SetFilterFile(Root& root, const std::string& name, const std::string& path) {
  Filter& filter = root.catalog().EditFilter(name);
  if (filter.file) throw Error("a filter's file cannot change while it is enabled");
  if (path.empty()) throw Error("a filter's file needs a name");
  filter.path = path;
}

void SetFilterFormat(Root& root, const std::string& name, const std::string& format) {
  Filter& filter = root.catalog().EditFilter(name);
  for (const FilterFormat known : {FilterFormat::kParameterFile, FilterFormat::kXdr}) {
    if (!EqualsIgnoringCase(format, NameOf(known))) continue;
    if (filter.file && filter.format() != known) throw Error("a filter's format cannot change while it is enabled");
    filter.given_format = known;
    return;
  }
  throw Error(fmt::format("filters of the format {} are not supported; FRIBPipe and xdr are", Excerpt(format)));
}

}  // namespace muster::spectra

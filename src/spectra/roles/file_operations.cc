#include <filesystem>
#include <fstream>

#include <fmt/core.h>

#include "base/text.h"
#include "spectra/roles/operations.h"

namespace muster::spectra {
namespace {

std::string AddSaved(Root& root, SavedSpectrum& saved, const ReadOptions& options) {
  Catalog& catalog = root.catalog();
  SpectrumSpec& spec = saved.spec;
  // A file does not hold the contours of a 2dmproj.
  spec.snapshot = options.snapshot || spec.type == SpectrumType::kProjection;
  for (const std::vector<std::string>& names : spec.parameters) {
    for (const std::string& name : names) spec.snapshot |= !catalog.parameters.all().contains(name);
  }
  if (saved.lacks_y_limits) {
    const auto namesake = catalog.spectra.all().find(spec.name);
    if (namesake != catalog.spectra.all().end() && namesake->second.type == spec.type &&
        namesake->second.axes[1].bins == spec.axes[1].bins) {
      spec.axes[1] = namesake->second.axes[1];
    } else {
      spec.snapshot = true;
      root.Warn(fmt::format(
          "SpecTcl did not save the y limits of {}, so that axis is in channels; define the spectrum before "
          "reading it",
          Excerpt(spec.name)));
    }
  }
  const std::string base = spec.name;
  for (int copy = 0; !options.replace && catalog.spectra.all().contains(spec.name); ++copy)
    spec.name = fmt::format("{}_{}", base, copy);
  const Spectrum& spectrum = catalog.spectra.Create(spec, options.replace);
  root.sink().Post({.kind = Request::Kind::kSet, .id = spectrum.id, .channels = std::move(saved.channels)});
  if (options.bind) BindIfRoom(root, spectrum);
  return spec.name;
}

}  // namespace

FileFormat ParseFileFormat(const std::string& name) {
  const std::string lower = LowerCase(name);
  if (lower == "ascii" || lower == "nsclascii") return FileFormat::kAscii;
  if (lower == "json") return FileFormat::kJson;
  throw Error(fmt::format("spectrum files of the format {} are not supported; ascii and json are", Excerpt(name)));
}

void WriteSpectra(Root& root, const std::vector<std::string>& spectra, FileFormat format, WriteText write) {
  for (const std::string& name : spectra) root.catalog().spectra.Get(name);
  root.Settle();
  if (format == FileFormat::kJson) write("[");
  for (const std::string& name : spectra) {
    const SpectrumSpec spec = root.catalog().spectra.SpecOf(root.catalog().spectra.Get(name));
    if (format == FileFormat::kAscii) {
      WriteAscii(spec, ContentsOf(root, name), root.status().unix_time, write);
    } else {
      if (&name != spectra.data()) write(",\n");
      WriteJson(spec, ContentsOf(root, name), write);
    }
  }
  if (format == FileFormat::kJson) write("]\n");
}

void WriteSpectrumFile(Root& root, const std::vector<std::string>& spectra, FileFormat format,
                       const std::string& path) {
  root.job().RefuseIfInput(path);
  OutputFile file(path);
  WriteSpectra(root, spectra, format, [&](std::string_view text) { file.Write(root.worker(), text); });
  file.Close(root.worker());
  file.Publish();
}

std::vector<std::string> ReadSpectra(Root& root, std::istream& in, const std::string& origin,
                                     const ReadOptions& options) {
  try {
    std::vector<SavedSpectrum> all = options.format == FileFormat::kJson ? ReadJson(in) : std::vector{ReadAscii(in)};
    std::ranges::for_each(all, CheckChannels);
    std::vector<std::string> names;
    names.reserve(all.size());
    for (SavedSpectrum& saved : all) names.push_back(AddSaved(root, saved, options));
    return names;
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", origin, error.what()));
  }
}

std::vector<std::string> ReadSpectrumFile(Root& root, const std::string& path, const ReadOptions& options) {
  std::ifstream in(path, std::ios::binary);
  if (!in || std::filesystem::is_directory(path))
    throw in ? Error(path + " is a folder") : SystemError("cannot open", path);
  return ReadSpectra(root, in, path, options);
}

}  // namespace muster::spectra

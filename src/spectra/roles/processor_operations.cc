#include <filesystem>

#include <fmt/core.h>

#include "spectra/analysis/decoders.h"
#include "spectra/analysis/plugin.h"
#include "spectra/roles/operations.h"

namespace muster::spectra {
namespace {

class RootSetup final : public events::Setup {
 public:
  explicit RootSetup(Catalog& catalog) : catalog_(catalog) {}

  events::Role role() const override { return events::Role::kRoot; }

 private:
  uint32_t declare_parameter(const std::string& name, const Range& range) override {
    return catalog_.parameters.Declare(name, range);
  }
  const double* declare_variable(const std::string& name, double initial, const std::string& units) override {
    return &catalog_.variables.Declare(name, initial, units).value;
  }

  Catalog& catalog_;
};

void RefuseWhileAnalysing(const Root& root) {
  if (root.status().analysing) throw Error("cannot add a processor while a run is active; stop it first");
}

// Definition files are sourced again, so a step that is there already is not added twice.
void AppendStep(Catalog& catalog, const Step& step) {
  Processing& processing = catalog.processing;
  if (processing.is_default) processing = {.maps = processing.maps};
  for (Step& other : processing.steps) {
    if (other.implied && other.name == step.name && step.library.empty()) other = step;
  }
  const auto same = [&](const Step& other) {
    return std::tie(other.name, other.library, other.entry, other.source) ==
           std::tie(step.name, step.library, step.entry, step.source);
  };
  if (std::ranges::none_of(processing.steps, same)) processing.steps.push_back(step);
  catalog.Touch();
}

}  // namespace

void UseDefaultDecoder(Root& root) {
  AddDecoder(root, std::string(kDefaultDecoder));
  root.catalog().processing.reads_parameter_items = true;
  root.catalog().processing.is_default = true;
}

void AddDecoder(Root& root, const std::string& name, std::optional<uint32_t> source) {
  RefuseWhileAnalysing(root);
  RootSetup setup(root.catalog());
  SlotNames none;
  MakeDecoder(name, setup, none, {});
  AppendStep(root.catalog(), {.name = name, .source = source});
  root.catalog().processing.reads_parameter_items |= name == kParameterDecoder;
}

void AddPlugin(Root& root, const std::string& path) {
  RefuseWhileAnalysing(root);
  const std::string library = std::filesystem::absolute(path).lexically_normal();
  RootSetup setup(root.catalog());
  std::vector<Step> steps;
  const events::Pipeline pipeline = LoadPlugin(library);
  steps.reserve(pipeline.entries().size());
  for (const events::Pipeline::Entry& entry : pipeline.entries()) {
    steps.push_back({entry.name, library, static_cast<uint32_t>(steps.size()), entry.source});
    InProcessor(entry.name, [&] { steps.back().keeps_state = entry.make(setup)->keeps_state(); });
  }
  if (steps.empty()) throw Error(fmt::format("{} adds no processor", path));
  for (const Step& step : steps) AppendStep(root.catalog(), step);
}

void MapChannels(Root& root, const std::string& decoder, const std::vector<int64_t>& address,
                 const std::vector<std::string>& names) {
  Catalog& catalog = root.catalog();
  const ChannelMap map{decoder, ModuleNumber(decoder, address, names.size()), names};
  const std::string reader = decoder == "caen16" ? "caen" : decoder;
  if (std::ranges::count(catalog.processing.steps, reader, &Step::name) == 0) {
    AddDecoder(root, reader);
    catalog.processing.steps.back().implied = true;
  }
  for (const std::string& name : names) {
    if (!name.empty()) catalog.parameters.Declare(name, {});
  }
  std::erase_if(catalog.processing.maps,
                [&](const ChannelMap& old) { return old.module == map.module && old.decoder.starts_with(reader); });
  catalog.processing.maps.push_back(map);
  catalog.Touch();
}

}  // namespace muster::spectra

#include "spectra/analysis/add_processors.h"

#include <cmath>
#include <filesystem>

#include <fmt/core.h>

#include "spectra/analysis/decoders/decoders.h"
#include "spectra/analysis/decoders/fragment_unpacker.h"
#include "spectra/analysis/plugin.h"
#include "spectra/model/pipelines.h"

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

void AppendStep(Catalog& catalog, const Step& step) {
  UseStep(catalog.processing, step);
  catalog.Touch();
}

void DeclareParametersOf(const Step& unpacker, Catalog& catalog) {
  RootSetup setup(catalog);
  const FragmentUnpacker declaring(setup, unpacker, {});
  catalog.Touch();
}

}  // namespace

void UseDefaultDecoder(Catalog& catalog) {
  AddDecoder(catalog, std::string(kDefaultDecoder));
  catalog.processing.reads_parameter_items = true;
  catalog.processing.is_default = true;
}

void AddDecoder(Catalog& catalog, const std::string& name, std::optional<uint32_t> source) {
  RootSetup setup(catalog);
  SlotNames none;
  MakeDecoder(name, setup, none, {});
  AppendStep(catalog, {.name = name, .source = source});
  catalog.processing.reads_parameter_items |= name == kParameterDecoder;
}

void AddPlugin(Catalog& catalog, const std::string& path) {
  const std::string library = std::filesystem::absolute(path).lexically_normal();
  RootSetup setup(catalog);
  std::vector<Step> steps;
  const events::Pipeline pipeline = LoadPlugin(library);
  steps.reserve(pipeline.entries().size());
  for (const events::Pipeline::Entry& entry : pipeline.entries()) {
    steps.push_back({Step::Kind::kPlugin, entry.name, library, static_cast<uint32_t>(steps.size()), entry.source});
    InProcessor(entry.name, [&] { steps.back().keeps_state = entry.make(setup)->keeps_state(); });
  }
  if (steps.empty()) throw Error(fmt::format("{} adds no processor", path));
  for (const Step& step : steps) AppendStep(catalog, step);
}

void MapChannels(Catalog& catalog, const std::string& decoder, const std::vector<int64_t>& address,
                 const std::vector<std::string>& names) {
  const ChannelMap map{decoder, ModuleNumber(decoder, address, names.size()), names};
  const std::string reader = decoder == "caen16" ? "caen" : decoder;
  const auto is_reader = [&](const Step& step) { return step.name == reader && !step.removed; };
  if (std::ranges::none_of(catalog.processing.steps, is_reader)) AppendStep(catalog, {.name = reader, .implied = true});
  for (const std::string& name : names) {
    if (!name.empty()) catalog.parameters.Declare(name, {});
  }
  std::erase_if(catalog.processing.maps,
                [&](const ChannelMap& old) { return old.module == map.module && old.decoder.starts_with(reader); });
  catalog.processing.maps.push_back(map);
  catalog.Touch();
}

void MakeUnpacker(Catalog& catalog, const std::string& name, double clock_mhz, const std::string& base) {
  if (!(clock_mhz > 0 && std::isfinite(clock_mhz))) throw Error("the clock's frequency must be above 0 MHz");
  const Step step{.kind = Step::Kind::kUnpacker, .name = name, .clock_mhz = clock_mhz, .base = base};
  RegisterStep(catalog.processing, step);
  DeclareParametersOf(step, catalog);
}

void RouteUnpacker(Catalog& catalog, const std::string& name, uint32_t source, const std::string& pipeline) {
  DeclareParametersOf(RouteFragments(catalog.processing, name, source, pipeline), catalog);
}

}  // namespace muster::spectra

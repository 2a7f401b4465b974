#include "spectra/model/spectrum_set.h"

#include <cmath>

#include <fmt/ranges.h>

#include "base/units.h"
#include "spectra/model/histogram.h"
#include "spectra/model/type_names.h"

namespace muster::spectra {
namespace {

constexpr uint32_t kMostCells = 1 << 28;

// Volatile, because GCC 12 drops a pair of such roundings when it vectorises them.
double RoundedToFloat(double value) {
  const volatile auto rounded = static_cast<float>(value);
  return rounded;
}

void CheckSpectrum(const SpectrumSpec& spec) {
  using enum SpectrumType;
  const auto need = [&](bool holds, std::string_view what) {
    if (!holds) throw Error(fmt::format("a spectrum of type {} needs {}", NameOf(spec.type), what));
  };
  const size_t lists = spec.parameters.size();
  const size_t count = lists == 1 ? spec.parameters[0].size() : 0;
  switch (spec.type) {
    case k1D:
    case kBitmask: need(count == 1, "one parameter"); break;
    case k2D:
    case kStripChart: need(count == 2, "two parameters"); break;
    case kSummary:
    case kGamma1D: need(count >= 1, "one parameter or more"); break;
    case kGamma2D: need(count >= 2, "two parameters or more"); break;
    case kDeluxe:
      need(lists == 2 && !spec.parameters[0].empty() && !spec.parameters[1].empty(),
           "a list of x and a list of y parameters");
      break;
    case kGammaSummary: need(lists >= 1, "a list of parameters for each column"); break;
    case kPairs:
    case kProjection: need(count >= 2 && count % 2 == 0, "pairs of parameters"); break;
  }
  const bool two = spec.type == k2D || spec.type == kGamma2D || spec.type == kDeluxe || spec.type == kPairs;
  need(spec.axes.size() == (two ? 2 : 1), two ? "two axes" : "one axis, as in {{0 4096 1024}}");
  need(spec.type != kStripChart || spec.cell_type == CellType::kLong, "long channels");
  need(two || IsSummary(spec.type) || spec.cell_type != CellType::kByte, "long or word channels");
}

uint64_t CountBytesOf(const Spectrum& spectrum) { return CellCount(spectrum.axes) * sizeof(Count); }

}  // namespace

std::vector<std::string> SpectrumSpec::ParametersAlong(size_t axis) const {
  using enum SpectrumType;
  if (type == kDeluxe) return parameters[axis];
  std::vector<std::string> names;
  if (type == k2D || type == kStripChart || type == kPairs) {
    for (size_t i = axis; i < parameters[0].size(); i += 2) names.push_back(parameters[0][i]);
  } else if (axis == 0 && type == kGammaSummary) {
    for (const auto& column : parameters) names.push_back(fmt::to_string(fmt::join(column, " ")));
  } else if (axis == 0) {
    names = parameters[0];
  }
  return names;
}

std::vector<std::string> SpectrumSpec::ProjectedParameters() const {
  std::vector<std::string> names;
  for (size_t i = along_y ? 1 : 0; i < parameters[0].size(); i += 2) names.push_back(parameters[0][i]);
  return names;
}

std::string SpectrumSet::NameOfId(uint32_t id) const {
  const auto found = by_id_.find(id);
  if (found == by_id_.end()) throw NotFound("spectrum with the id", std::to_string(id));
  return found->second;
}

SpectrumSpec SpectrumSet::SpecOf(const Spectrum& spectrum) const {
  SpectrumSpec spec{spectrum.name,
                    spectrum.type,
                    {},
                    spectrum.axes,
                    spectrum.cell_type,
                    spectrum.snapshot,
                    spectrum.along_y,
                    gates_.NamesOf(spectrum.regions)};
  for (const std::vector<Slot>& slots : spectrum.parameters) spec.parameters.push_back(parameters_.NamesOf(slots));
  if (IsSummary(spectrum.type)) spec.axes.erase(spec.axes.begin());
  return spec;
}

std::string SpectrumSet::GateNameOf(const Spectrum& spectrum) const {
  return spectrum.gate ? gates_.all()[*spectrum.gate].name : spectrum.ungated ? "-Ungated-" : "-TRUE-";
}

std::vector<Axis> SpectrumSet::AxesOf(const SpectrumSpec& spec) const {
  std::vector<Axis> axes = spec.axes;
  for (size_t i = 0; i < axes.size(); ++i) {
    Axis& axis = axes[i];
    if (axis.bins == 0) throw Error("an axis needs one bin or more");
    if (axis.low == axis.high) {
      std::vector<std::string> names = spec.ParametersAlong(i);
      const auto known = parameters_.all().find(names.empty() ? spec.parameters[0][0] : names[0]);
      const std::optional<int> bits = known == parameters_.all().end() ? std::nullopt : known->second.raw.bits;
      axis = {0, bits ? std::ldexp(1, *bits) : std::max(axis.bins - 1.0, 1.0), axis.bins};
    }
    axis = {RoundedToFloat(axis.low), RoundedToFloat(axis.high), axis.bins};
    if (!(axis.low < axis.high) || !std::isfinite(axis.high - axis.low)) {
      throw Error(fmt::format("an axis cannot go from {} to {}; limits are 32-bit floats, the low one first",
                              spec.axes[i].low, spec.axes[i].high));
    }
    if (spec.type == SpectrumType::kBitmask) {
      axis = {std::trunc(axis.low) + 0.0, std::max(std::trunc(axis.high), std::trunc(axis.low) + 1)};
      axis.bins = static_cast<uint32_t>(std::clamp<double>(axis.high - axis.low, 1, kMostCells));
    }
    axis.bins = std::min(axis.bins, kMostCells);
  }
  if (IsSummary(spec.type)) {
    const auto columns = static_cast<uint32_t>(spec.ParametersAlong(0).size());
    axes.insert(axes.begin(), {0, static_cast<double>(columns), columns});
  }
  if (CellCount(axes) > kMostCells)
    throw Error(fmt::format("{} would have over {} channels, the limit", Excerpt(spec.name), FormatCount(kMostCells)));
  return axes;
}

std::vector<GateId> SpectrumSet::RegionsOf(const SpectrumSpec& spec) const {
  if (spec.type != SpectrumType::kProjection || spec.snapshot) return {};
  std::vector<GateId> regions;
  regions.reserve(spec.regions.size());
  for (const std::string& name : spec.regions) regions.push_back(gates_.IdOf(name));
  if (regions.size() == 1 && gates_.all()[regions[0]].type == GateType::kOr) regions = gates_.all()[regions[0]].gates;
  const auto is_contour = [&](GateId id) { return gates_.all()[id].type == GateType::kContour; };
  if (regions.size() != spec.parameters[0].size() / 2 || !std::ranges::all_of(regions, is_contour)) {
    throw Error("a spectrum of type 2dmproj needs a contour for each pair of parameters, or one + gate of them");
  }
  // A pair takes the contour that is drawn on it, wherever that stands in the list.
  for (size_t pair = 0; pair < regions.size(); ++pair) {
    const auto own = std::find_if(regions.begin() + static_cast<ptrdiff_t>(pair), regions.end(), [&](GateId id) {
      return std::ranges::is_permutation(parameters_.NamesOf(gates_.all()[id].parameters),
                                         std::span(spec.parameters[0]).subspan(2 * pair, 2));
    });
    if (own != regions.end()) std::swap(regions[pair], *own);
  }
  return regions;
}

const Spectrum& SpectrumSet::Create(const SpectrumSpec& spec, bool replace) {
  if (spec.name.empty()) throw Error("a spectrum's name cannot be empty");
  const auto old = all_.find(spec.name);
  if (old != all_.end() && !replace) throw Error(fmt::format("there is a spectrum {} already", Excerpt(spec.name)));
  CheckSpectrum(spec);
  Spectrum spectrum{.id = next_id_,
                    .name = spec.name,
                    .type = spec.type,
                    .axes = AxesOf(spec),
                    .cell_type = spec.cell_type,
                    .snapshot = spec.snapshot,
                    .along_y = spec.along_y,
                    .regions = RegionsOf(spec)};
  const uint64_t others = used_bytes_ - (old == all_.end() ? 0 : CountBytesOf(old->second));
  if (others + CountBytesOf(spectrum) > room_bytes_) {
    throw Error(
        fmt::format("{} needs {}, but only {} is left of the sink's room for spectra, which is half of --memory",
                    Excerpt(spec.name), FormatSize(CountBytesOf(spectrum)), FormatSize(room_bytes_ - others)));
  }
  for (const std::vector<std::string>& names : spec.parameters) {
    std::vector<Slot>& slots = spectrum.parameters.emplace_back();
    for (const std::string& name : names)
      slots.push_back(spec.snapshot ? parameters_.SlotOf(name) : parameters_.Mention(name));
  }
  if (old != all_.end()) {
    spectrum.gate = old->second.gate;
    Delete(spec.name);
  }
  used_bytes_ += CountBytesOf(spectrum);
  by_id_[next_id_++] = spec.name;
  const Spectrum& added = all_[spec.name] = std::move(spectrum);
  announce_({Change::Kind::kSpectrum, Change::Action::kAdd, added.name, added.id});
  return added;
}

void SpectrumSet::Delete(const std::string& name) {
  const Change change{Change::Kind::kSpectrum, Change::Action::kDelete, name, Get(name).id};
  used_bytes_ -= CountBytesOf(Get(name));
  by_id_.erase(change.number);
  all_.erase(change.name);
  announce_(change);
}

Spectrum& SpectrumSet::Edit(const std::string& name) {
  Spectrum& spectrum = Named(all_, name, "spectrum");
  announce_({.name = name});
  return spectrum;
}

void SpectrumSet::ApplyGate(const std::string& gate, const std::string& spectrum) {
  const GateId id = gates_.IdOf(gate);
  if (Get(spectrum).gate != id) Edit(spectrum).gate = id;
}

void SpectrumSet::Ungate(const std::string& spectrum) {
  announce_({});
  Spectrum& edited = Get(spectrum).gate ? Edit(spectrum) : Named(all_, spectrum, "spectrum");
  edited.gate.reset();
  edited.ungated = true;
}

void SpectrumSet::ApplyFold(const std::string& gate, const std::string& spectrum) {
  using enum SpectrumType;
  if (!gates_.Get(gate).is_gamma()) throw Error("a fold is a gate of type gs, gb or gc");
  const SpectrumType type = Get(spectrum).type;
  if (type != kGamma1D && type != kGamma2D && type != kDeluxe)
    throw Error("only a spectrum of type g1, g2 or gd can be folded");
  Edit(spectrum).fold = gates_.IdOf(gate);
}

void SpectrumSet::RemoveFold(const std::string& spectrum) { Edit(spectrum).fold.reset(); }

}  // namespace muster::spectra

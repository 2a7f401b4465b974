#include "spectra/model/gates.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "spectra/model/type_names.h"

namespace muster::spectra {
namespace {

// It also bounds how deep compound gates nest, which are tested by recursion.
constexpr size_t kMostGates = 20'000;

void CheckGate(const GateSpec& spec) {
  using enum GateType;
  const auto need = [&](bool holds, std::string_view what) {
    if (!holds) throw Error(fmt::format("a gate of type {} needs {}", NameOf(spec.type), what));
  };
  const size_t parameters = spec.parameters.size();
  switch (spec.type) {
    case kSlice:
    case kEqualMask:
    case kAndMask:
    case kNotMask: need(parameters == 1, "one parameter"); break;
    case kContour:
    case kBand: need(parameters == 2, "two parameters"); break;
    case kGammaSlice: need(parameters >= 1, "one parameter or more"); break;
    case kGammaContour:
    case kGammaBand: need(parameters >= 2, "two parameters or more"); break;
    case kNot: need(spec.gates.size() == 1, "one gate"); break;
    case kBetweenBands: need(spec.gates.size() == 2, "two bands"); break;
    default: break;
  }
  if (spec.type == kContour || spec.type == kGammaContour) need(spec.points.size() >= 3, "three points or more");
  if (spec.type == kBand || spec.type == kGammaBand) need(spec.points.size() >= 2, "two points or more");
  for (const Point point : spec.points) need(std::isfinite(point.x) && std::isfinite(point.y), "finite points");
  need(!std::isnan(spec.low) && !std::isnan(spec.high), "limits that are numbers");
}

}  // namespace

std::vector<std::string> Gates::NamesOf(const std::vector<GateId>& gates) const {
  std::vector<std::string> names;
  names.reserve(gates.size());
  for (const GateId id : gates) names.push_back(all_[id].name);
  return names;
}

void Gates::Define(const std::string& name, const GateSpec& spec) {
  if (name.empty()) throw Error("a gate's name cannot be empty");
  CheckGate(spec);
  const bool exists = ids_.contains(name);
  if (!exists && all_.size() == kMostGates) throw Error("there are 20,000 gates already, which is the limit");
  Gate gate{.type = spec.type,
            .low = static_cast<float>(std::min(spec.low, spec.high)),
            .high = static_cast<float>(std::max(spec.low, spec.high)),
            .points = spec.points,
            .mask = spec.mask};
  for (const std::string& part : spec.gates) gate.gates.push_back(IdOf(part));
  if (spec.type == GateType::kBetweenBands) {
    gate = ContourBetween(all_[gate.gates[0]], all_[gate.gates[1]]);
  } else {
    if (exists) RefuseCircle(IdOf(name), gate.gates);
    gate.parameters = parameters_.Mention(spec.parameters);
  }
  gate.name = name;
  const Change change{Change::Kind::kGate, exists ? Change::Action::kChange : Change::Action::kAdd, name};
  if (!exists) all_.resize((ids_[name] = all_.size()) + 1);
  all_[IdOf(change.name)] = std::move(gate);
  announce_(change);
}

void Gates::Delete(const std::string& name) {
  IdOf(name);
  Define(name, {});
}

Gate Gates::ContourBetween(const Gate& first, const Gate& second) const {
  if (first.type != GateType::kBand || second.type != GateType::kBand || first.parameters != second.parameters) {
    throw Error("a gate of type c2band needs two bands on the same parameters");
  }
  Gate contour{.type = GateType::kContour, .parameters = first.parameters};
  const auto append = [&](std::vector<Point> points, bool rightwards) {
    if ((points.front().x <= points.back().x) != rightwards) std::ranges::reverse(points);
    contour.points.insert(contour.points.end(), points.begin(), points.end());
  };
  append(second.points, true);
  append(first.points, false);
  return contour;
}

void Gates::RefuseCircle(GateId id, std::vector<GateId> parts) const {
  std::vector<bool> seen(all_.size());
  while (!parts.empty()) {
    const GateId part = parts.back();
    parts.pop_back();
    if (part == id) throw Error(fmt::format("the gate {} would depend on itself", Excerpt(all_[id].name)));
    if (!seen[part]) parts.insert(parts.end(), all_[part].gates.begin(), all_[part].gates.end());
    seen[part] = true;
  }
}

}  // namespace muster::spectra

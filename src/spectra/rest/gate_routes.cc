#include <fmt/core.h>

#include "spectra/model/type_names.h"
#include "spectra/rest/routes.h"

namespace muster::spectra {
namespace {

// 0.1, and not the double nearest to the float nearest to that.
double AsTyped(float value) {
  constexpr float kLargest = std::numeric_limits<float>::max();  // JSON has no infinity.
  return *ParseReal(fmt::format("{}", std::clamp(value, -kLargest, kLargest)));
}

void ListGateObjects(Call& call) {
  const Gates& gates = call.catalog.gates;
  call.detail = call.Each(call.Matching(gates.ids()),
                          [&](const std::string& name) { return GateObject(call.catalog, gates.Get(name)); });
}

void EditGate(Call& call) {
  const std::string& name = call.query.Text("name");
  call.catalog.gates.Define(name, GateSpecOf(call.query));
}

void ApplyToSpectra(Call& call, void (SpectrumSet::*apply)(const std::string&, const std::string&)) {
  const std::string& gate = call.query.Text("gate");
  for (const std::string& name : call.query.All("spectrum")) (call.catalog.spectra.*apply)(gate, name);
}

void ListApplications(Call& call) {
  const SpectrumSet& spectra = call.catalog.spectra;
  call.detail = call.Each(call.Matching(spectra.all()), [&](const std::string& name) {
    return Json{{"spectrum", name}, {"gate", spectra.GateNameOf(spectra.Get(name))}};
  });
}

void UngateSpectra(Call& call) {
  for (const std::string& name : call.query.All("name")) call.catalog.spectra.Ungate(name);
}

void ListFolds(Call& call) {
  call.detail = Json::array();
  for (const std::string& name : call.Matching(call.catalog.spectra.all())) {
    const std::optional<GateId> fold = call.catalog.spectra.Get(name).fold;
    if (fold) call.detail.push_back({{"spectrum", name}, {"gate", call.catalog.gates.all()[*fold].name}});
  }
}

}  // namespace

Json GateObject(const Catalog& catalog, const Gate& gate) {
  using enum GateType;
  Json item = {{"name", gate.name}, {"type", NameOf(gate.type)}};
  if (!gate.parameters.empty()) item["parameters"] = catalog.parameters.NamesOf(gate.parameters);
  if (gate.type == kSlice || gate.type == kGammaSlice)
    item.update({{"low", AsTyped(gate.low)}, {"high", AsTyped(gate.high)}});
  for (const Point point : gate.points) item["points"].push_back({{"x", AsTyped(point.x)}, {"y", AsTyped(point.y)}});
  if (gate.type == kAnd || gate.type == kOr || gate.type == kNot) item["gates"] = catalog.gates.NamesOf(gate.gates);
  if (gate.type == kEqualMask || gate.type == kAndMask || gate.type == kNotMask) item["value"] = gate.mask;
  return item;
}

GateSpec GateSpecOf(const Query& query) {
  using enum GateType;
  // A + that a client has not encoded arrives as a blank.
  GateSpec spec{query.Text("type") == " " ? kOr : ParseGateType(query.Text("type"))};
  switch (spec.type) {
    case kSlice:
    case kGammaSlice: spec = {spec.type, query.All("parameter"), query.Real("low"), query.Real("high")}; break;
    case kContour:
    case kBand:
      spec = {.type = spec.type,
              .parameters = {query.Text("xparameter"), query.Text("yparameter")},
              .points = PointsOf(query)};
      break;
    case kGammaContour:
    case kGammaBand: spec = {.type = spec.type, .parameters = query.All("parameter"), .points = PointsOf(query)}; break;
    case kEqualMask:
    case kAndMask:
    case kNotMask:
      spec = {.type = spec.type, .parameters = query.All("parameter"), .mask = ParseMask(query.Text("value"))};
      break;
    case kTrue:
    case kFalse: break;
    default: spec.gates = query.All("gate");
  }
  return spec;
}

std::vector<Point> PointsOf(const Query& query) {
  const Strings& xs = query.All("xcoord");
  const Strings& ys = query.All("ycoord");
  if (xs.size() != ys.size()) throw RestError("bad parameter", "there must be as many xcoord as ycoord");
  std::vector<Point> points(xs.size());
  for (size_t i = 0; i < xs.size(); ++i)
    points[i] = {static_cast<float>(Query::RealFrom(xs[i])), static_cast<float>(Query::RealFrom(ys[i]))};
  return points;
}

std::span<const Route> GateRoutes() {
  using enum Route::Effect;
  static constexpr auto kRoutes = std::to_array<Route>({
      {"/spectcl/gate/list", kReads, ListGateObjects},
      {"/spectcl/gate/edit", kChanges, EditGate},
      {"/spectcl/gate/delete", kChanges, [](Call& call) { call.catalog.gates.Delete(call.query.Text("name")); }},
      {"/spectcl/apply/apply", kChanges, [](Call& call) { ApplyToSpectra(call, &SpectrumSet::ApplyGate); }},
      {"/spectcl/apply/list", kReads, ListApplications},
      {"/spectcl/ungate", kChanges, UngateSpectra},
      {"/spectcl/fold/apply", kChanges, [](Call& call) { ApplyToSpectra(call, &SpectrumSet::ApplyFold); }},
      {"/spectcl/fold/remove", kChanges,
       [](Call& call) { call.catalog.spectra.RemoveFold(call.query.Text("spectrum")); }},
      {"/spectcl/fold/list", kReads, ListFolds},
  });
  return kRoutes;
}

}  // namespace muster::spectra

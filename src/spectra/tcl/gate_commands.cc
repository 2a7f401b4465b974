#include <fmt/core.h>

#include "spectra/model/type_names.h"
#include "spectra/tcl/commands.h"

namespace muster::spectra {
namespace {

// Exactly `count` elements.
Strings Parts(const std::string& list, size_t count, std::string_view form) {
  Strings parts = SplitList(list);
  if (parts.size() != count) throw Error(fmt::format("expected {}, not {}", form, Excerpt(list)));
  return parts;
}

GateSpec ParseGate(Scope& scope, GateType type, const std::string& description) {
  using enum GateType;
  GateSpec spec{type};
  if (type == kSlice || type == kGammaSlice) {
    const Strings parts =
        Parts(description, 2, type == kSlice ? "{parameter {low high}}" : "{{low high} {parameter ...}}");
    spec.parameters = type == kSlice ? Strings{parts[0]} : SplitList(parts[1]);
    const Strings limits = Parts(parts[type == kSlice ? 1 : 0], 2, "{low high}");
    spec.low = scope.interp.Real(limits[0]);
    spec.high = scope.interp.Real(limits[1]);
  } else if (type == kContour || type == kBand) {
    const Strings parts = Parts(description, 3, "{xparameter yparameter {{x y} ...}}");
    spec.parameters = {parts[0], parts[1]};
    spec.points = ParsePoints(scope, parts[2]);
  } else if (type == kGammaContour || type == kGammaBand) {
    const Strings parts = Parts(description, 2, "{{{x y} ...} {parameter ...}}");
    spec.points = ParsePoints(scope, parts[0]);
    spec.parameters = SplitList(parts[1]);
  } else if (type == kEqualMask || type == kAndMask || type == kNotMask) {
    const Strings parts = Parts(description, 2, "{parameter mask}");
    spec.parameters = {parts[0]};
    spec.mask = ParseMask(parts[1]);
  } else if (type != kTrue && type != kFalse) {
    spec.gates = SplitList(description);
  }
  return spec;
}

std::string DescriptionOf(const Catalog& catalog, const Gate& gate) {
  using enum GateType;
  const Strings parameters = catalog.parameters.NamesOf(gate.parameters);
  const std::string limits = fmt::format("{:f} {:f}", gate.low, gate.high);
  Strings points;
  for (const Point point : gate.points) points.push_back(fmt::format("{:f} {:f}", point.x, point.y));
  switch (gate.type) {
    case kSlice: return List({parameters[0], limits});
    case kGammaSlice: return List({limits, List(parameters)});
    case kContour:
    case kBand: points.insert(points.begin(), List(parameters)); return List(points);
    case kGammaContour:
    case kGammaBand: return List({List(points), List(parameters)});
    case kEqualMask:
    case kAndMask:
    case kNotMask: return List({parameters[0], fmt::format("0X{:X}", gate.mask)});
    default: return List(catalog.gates.NamesOf(gate.gates));
  }
}

std::string GateCommand(Scope& scope, Words& words) {
  Gates& gates = scope.catalog.gates;
  if (words.TakeIf("-trace")) return ExchangeTrace(scope.traces.gate, words);
  if (words.TakeIf("-list")) {
    const bool by_id = words.TakeIf("-byid");
    Strings items = MatchingNames(gates.ids(), words.LastOr("*"));
    if (by_id) std::ranges::sort(items, {}, [&](const std::string& name) { return gates.IdOf(name); });
    for (std::string& item : items) item = GateListing(scope.catalog, gates.IdOf(item));
    return List(items);
  }
  if (words.TakeIf("-delete")) {
    const bool by_id = words.TakeIf("-id");
    for (const std::string& word : words.OneOrMore()) {
      if (by_id && Index(scope, word) >= std::ssize(gates.all())) throw NotFound("gate with the id", word);
      gates.Delete(by_id ? std::string(gates.all()[Index(scope, word)].name) : word);
    }
    return "";
  }
  if (!words.TakeIf("-new") && words.AtOption()) words.Refuse();
  const std::string name = words.Take();
  const GateType type = ParseGateType(words.Take());
  gates.Define(name, ParseGate(scope, type, words.Last()));
  return "";
}

std::string ApplyGateCommand(Scope& scope, Words& words) {
  SpectrumSet& spectra = scope.catalog.spectra;
  if (words.TakeIf("-list")) {
    Strings items = MatchingNames(spectra.all(), words.LastOr("*"));
    for (std::string& item : items) {
      const Spectrum& spectrum = spectra.Get(item);
      item = List({item, spectrum.gate ? GateListing(scope.catalog, *spectrum.gate)
                                       : List({spectra.GateNameOf(spectrum), "0", "T", ""})});
    }
    return List(items);
  }
  const std::string gate = words.Take();
  for (const std::string& name : words.OneOrMore()) spectra.ApplyGate(gate, name);
  return "";
}

std::string UngateCommand(Scope& scope, Words& words) {
  for (const std::string& name : words.OneOrMore()) scope.catalog.spectra.Ungate(name);
  return "";
}

std::string FoldCommand(Scope& scope, Words& words) {
  SpectrumSet& spectra = scope.catalog.spectra;
  if (words.TakeIf("-remove")) return spectra.RemoveFold(words.Last()), "";
  if (words.TakeIf("-list")) {
    Strings items;
    for (const std::string& name : MatchingNames(spectra.all(), words.LastOr("*"))) {
      if (const std::optional<GateId> fold = spectra.Get(name).fold)
        items.push_back(List({name, scope.catalog.gates.all()[*fold].name}));
    }
    return List(items);
  }
  if (!words.TakeIf("-apply")) words.Refuse();
  const std::string gate = words.Take();
  for (const std::string& name : words.OneOrMore()) spectra.ApplyFold(gate, name);
  return "";
}

std::string IsGateCommand(Scope& scope, Words& words) {
  return scope.catalog.gates.ids().contains(words.Last()) ? "1" : "0";
}

}  // namespace

uint32_t ParseMask(const std::string& text) {
  char* end = nullptr;
  const uint64_t mask = std::strtoull(text.c_str(), &end, 0);
  if (text.empty() || *end != '\0' || mask > UINT32_MAX)
    throw Error(fmt::format("expected a mask of 32 bits, not {}", Excerpt(text)));
  return static_cast<uint32_t>(mask);
}

std::vector<Point> ParsePoints(Scope& scope, const std::string& list) {
  std::vector<Point> points;
  for (const std::string& point : SplitList(list)) {
    const Strings parts = Parts(point, 2, "a point {x y}");
    points.push_back(
        {static_cast<float>(scope.interp.Real(parts[0])), static_cast<float>(scope.interp.Real(parts[1]))});
  }
  return points;
}

std::string GateListing(const Catalog& catalog, GateId id) {
  const Gate& gate = catalog.gates.all()[id];
  return List({gate.name, std::to_string(id), std::string(NameOf(gate.type)), DescriptionOf(catalog, gate)});
}

std::span<const CommandSpec> GateCommands() {
  static constexpr auto kCommands = std::to_array<CommandSpec>({
      {"gate", GateCommand,
       "gate ?-new? name type description | -list ?-byid? ?pattern? | -delete ?-id? name ... | -trace "
       "add|delete|change ?script?"},
      {"applygate", ApplyGateCommand, "applygate gate spectrum ... | -list ?pattern?"},
      {"ungate", UngateCommand, "ungate spectrum ..."},
      {"fold", FoldCommand, "fold -apply gate spectrum ... | -remove spectrum | -list ?pattern?"},
      {"::muster::is_gate", IsGateCommand, ""},
  });
  return kCommands;
}

}  // namespace muster::spectra

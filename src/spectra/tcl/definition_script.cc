#include <fmt/core.h>

#include "spectra/model/type_names.h"
#include "spectra/tcl/commands.h"

namespace muster::spectra {
namespace {

std::string Exactly(auto number) { return fmt::format("{}", number); }
std::string ScriptLine(const Strings& words) { return List(words) + "\n"; }

// For what may exist already, or may not.
std::string TolerantLine(const Strings& words) { return ScriptLine({"catch", List(words)}); }

std::string ParameterLines(const std::string& name, const Parameter& parameter) {
  const RawParameter& raw = parameter.raw;
  Strings words = {"parameter", name, Exactly(parameter.id)};
  if (raw.bits || !raw.units.empty()) words.push_back(raw.bits ? Exactly(*raw.bits) : raw.units);
  if (raw.bits && raw.limits)
    words.push_back(List({Exactly(raw.limits->first), Exactly(raw.limits->second), raw.units}));
  if (!parameter.tree) return TolerantLine(words);
  const auto& [low, high, bins, units] = *parameter.tree;
  return (parameter.id_is_given ? TolerantLine(words) : "") +
         TolerantLine({"treeparameter", "-create", name, Exactly(low), Exactly(high), Exactly(bins), units}) +
         ScriptLine({"treeparameter", "-set", name, Exactly(bins), Exactly(low), Exactly(high),
                     Exactly((high - low) / bins), units});
}

std::string GateLine(const Catalog& catalog, const Gate& gate) {
  using enum GateType;
  const Strings names = catalog.parameters.NamesOf(gate.parameters);
  const std::string limits = List({Exactly(gate.low), Exactly(gate.high)});
  Strings points;
  for (const Point point : gate.points) points.push_back(List({Exactly(point.x), Exactly(point.y)}));
  Strings parts = catalog.gates.NamesOf(gate.gates);
  if (!names.empty()) parts = {names[0], gate.type == kSlice ? limits : fmt::format("{:#x}", gate.mask)};
  if (gate.type == kContour || gate.type == kBand) parts = {names[0], names[1], List(points)};
  if (gate.is_gamma()) parts = {gate.type == kGammaSlice ? limits : List(points), List(names)};
  return ScriptLine({"gate", gate.name, std::string(NameOf(gate.type)), List(parts)});
}

std::string SpectrumLines(const Catalog& catalog, const Spectrum& spectrum) {
  const SpectrumSpec spec = catalog.spectra.SpecOf(spectrum);
  Strings parameters = spec.parameters[0];
  if (spec.type == SpectrumType::kDeluxe || spec.type == SpectrumType::kGammaSummary) {
    parameters.clear();
    for (const Strings& names : spec.parameters) parameters.push_back(List(names));
  }
  if (spec.type == SpectrumType::kProjection)
    parameters = {List(parameters), spec.along_y ? "y" : "x", List(spec.regions)};
  Strings axes;
  for (const Axis& axis : spec.axes) axes.push_back(List({Exactly(axis.low), Exactly(axis.high), Exactly(axis.bins)}));
  std::string lines = TolerantLine({"spectrum", "-delete", spec.name}) +
                      ScriptLine({"spectrum", "-new", spec.name, std::string(NameOf(spec.type)), List(parameters),
                                  List(axes), std::string(NameOf(spec.cell_type))});
  if (spectrum.gate) lines += ScriptLine({"applygate", catalog.gates.all()[*spectrum.gate].name, spec.name});
  if (spectrum.fold) lines += ScriptLine({"fold", "-apply", catalog.gates.all()[*spectrum.fold].name, spec.name});
  return lines;
}

}  // namespace

std::string DefinitionScript(Catalog& catalog) {
  std::string script = "# Definitions, saved by muster spectra.\n";
  for (const auto& [name, parameter] : catalog.parameters.all()) script += ParameterLines(name, parameter);
  for (const auto& [name, variable] : catalog.variables.all())
    script += ScriptLine({"treevariable", "-set", name, Exactly(variable.value), variable.units});
  for (const Pseudo& pseudo : catalog.pseudos()) {
    script += TolerantLine({"pseudo", "-delete", pseudo.name});
    script += ScriptLine({"pseudo", pseudo.name, List(catalog.parameters.NamesOf(pseudo.inputs)), pseudo.body});
  }
  // Compound gates are false at first, so that they can then refer to each other in any order.
  for (const Gate& gate : catalog.gates.all())
    script += gate.gates.empty() ? GateLine(catalog, gate) : ScriptLine({"gate", gate.name, "F", ""});
  for (const Gate& gate : catalog.gates.all()) script += gate.gates.empty() ? "" : GateLine(catalog, gate);
  for (const auto& [name, spectrum] : catalog.spectra.all())
    script += spectrum.snapshot ? "" : SpectrumLines(catalog, spectrum);
  return script;
}

}  // namespace muster::spectra

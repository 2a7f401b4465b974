#include <cmath>

#include <fmt/core.h>

#include "base/text.h"
#include "spectra/model/type_names.h"
#include "spectra/tcl/commands.h"

namespace muster::spectra {
namespace {

Axis ParseAxis(const std::string& text, FunctionRef<double(const std::string&)> real) {
  const Strings parts = SplitList(text);
  if (parts.size() == 1) {
    const double bits = real(parts[0]);
    if (bits >= 1 && bits <= 31 && bits == std::trunc(bits))
      return {0, std::exp2(bits) - 1, static_cast<uint32_t>(std::exp2(bits))};
  } else if (parts.size() == 3) {
    const double bins = real(parts[2]);
    if (bins >= 1) return {real(parts[0]), real(parts[1]), static_cast<uint32_t>(std::min<double>(bins, INT32_MAX))};
  }
  throw Error(
      fmt::format("{} is no axis; axes are a list like {{{{0 4096 1024}}}}, with one bin or more", Excerpt(text)));
}

std::string SpectrumListing(const Catalog& catalog, const Spectrum& spectrum, bool with_gate) {
  const SpectrumSpec spec = catalog.spectra.SpecOf(spectrum);
  Strings lists(spec.parameters.size());
  std::ranges::transform(spec.parameters, lists.begin(), List);
  Strings axes;
  for (const Axis& axis : spec.axes) axes.push_back(fmt::format("{:f} {:f} {}", axis.low, axis.high, axis.bins));
  if (spec.type == SpectrumType::kProjection)
    lists = {List({List(spec.ProjectedParameters()), spec.along_y ? "y" : "x", List(spec.regions)})};
  const bool nested = spec.type == SpectrumType::kDeluxe || spec.type == SpectrumType::kGammaSummary;
  Strings fields = {std::to_string(spectrum.id),     spec.name,  std::string(NameOf(spec.type)),
                    nested ? List(lists) : lists[0], List(axes), std::string(NameOf(spec.cell_type))};
  if (with_gate) fields.push_back(catalog.spectra.GateNameOf(spectrum));
  return List(fields);
}

std::string ListSpectra(Scope& scope, Words& words) {
  const SpectrumSet& spectra = scope.catalog.spectra;
  bool by_id = words.TakeIf("-byid");
  const bool with_gate = words.TakeIf("-showgate");
  by_id |= words.TakeIf("-byid");
  Strings names = words.TakeIf("-id") ? Strings{spectra.NameOfId(Index(scope, words.Last()))}
                                      : MatchingNames(spectra.all(), words.LastOr("*"));
  if (by_id) std::ranges::sort(names, {}, [&](const std::string& name) { return spectra.Get(name).id; });
  for (std::string& name : names) name = SpectrumListing(scope.catalog, spectra.Get(name), with_gate);
  return List(names);
}

std::string DeleteSpectra(Scope& scope, Words& words) {
  Strings missing;
  for (const std::string& name : TakeSpectra(scope, words)) {
    if (scope.catalog.spectra.all().contains(name)) {
      scope.catalog.spectra.Delete(name);
    } else {
      missing.push_back(List({name, "No such Spectrum"}));
    }
  }
  if (!missing.empty()) throw Error(List(missing));
  return "";
}

std::string SpectrumCommand(Scope& scope, Words& words) {
  if (words.TakeIf("-list")) return ListSpectra(scope, words);
  if (words.TakeIf("-delete")) return DeleteSpectra(scope, words);
  if (words.TakeIf("-trace")) return ExchangeTrace(scope.traces.spectrum, words);
  if (!words.TakeIf("-new") && words.AtOption()) words.Refuse();
  SpectrumSpec spec{words.Take(), ParseSpectrumType(words.Take())};
  const std::string parameters = words.Take();
  const std::string axes = words.Take();
  spec.cell_type = ParseCellType(words.LastOr("long"));
  ParseSpectrumLists(parameters, axes, [&](const std::string& text) { return scope.interp.Real(text); }, spec);
  return scope.catalog.spectra.Create(spec).name;
}

std::string BindCommand(Scope& scope, Words& words) {
  Catalog& catalog = scope.catalog;
  if (const bool add = words.TakeIf("-trace"); add || words.TakeIf("-untrace"))
    return EditTraces(scope.traces.bind, add, words);
  if (words.TakeIf("-list")) {
    Strings items = MatchingNames(catalog.bindings.all(), words.LastOr("*"));
    for (std::string& item : items) {
      item = List(
          {std::to_string(catalog.spectra.Get(item).id), item, std::to_string(catalog.bindings.all().at(item).slot)});
    }
    return List(items);
  }
  words.TakeIf("-new");
  BindSpectra(scope.root, TakeSpectra(scope, words));
  return "";
}

std::string UnbindCommand(Scope& scope, Words& words) {
  if (const bool add = words.TakeIf("-trace"); add || words.TakeIf("-untrace"))
    return EditTraces(scope.traces.unbind, add, words);
  for (const std::string& name : TakeSpectra(scope, words))
    scope.catalog.bindings.Unbind(scope.catalog.spectra.Get(name).name);
  return "";
}

std::string MirrorCommand(Scope& scope, Words& words) {
  if (!words.TakeIf("list")) words.Refuse();
  const std::string pattern = words.LastOr("*");
  Strings items;
  for (const Mirror& mirror : MirrorsOf(scope.root)) {
    if (Matches(mirror.host, pattern)) items.push_back(List({"host", mirror.host, "shmkey", mirror.key}));
  }
  return List(items);
}

std::string ProjectCommand(Scope& scope, Words& words) {
  const bool snapshot = words.TakeIf("-snapshot");
  if (!snapshot) words.TakeIf("-nosnapshot");
  const Strings given = {words.Take(), words.Take(), words.Take(), words.LastOr("")};
  MakeProjection(scope.root, given[0], given[1], given[2], given[3], snapshot);
  return "";
}

}  // namespace

void ParseSpectrumLists(const std::string& parameters, const std::string& axes,
                        FunctionRef<double(const std::string&)> real, SpectrumSpec& spec) {
  const Strings parts = SplitList(parameters);
  if (spec.type == SpectrumType::kDeluxe || spec.type == SpectrumType::kGammaSummary) {
    for (const std::string& part : parts) spec.parameters.push_back(SplitList(part));
  } else if (spec.type == SpectrumType::kProjection) {
    if (parts.size() != 3 || (LowerCase(parts[1]) != "x" && LowerCase(parts[1]) != "y"))
      throw Error("a spectrum of type 2dmproj needs {{x1 y1 ...} x|y gates}");
    spec.parameters = {SplitList(parts[0])};
    spec.along_y = LowerCase(parts[1]) == "y";
    spec.regions = SplitList(parts[2]);
  } else {
    spec.parameters = {parts};
  }
  for (const std::string& axis : SplitList(axes)) spec.axes.push_back(ParseAxis(axis, real));
}

Strings TakeSpectra(Scope& scope, Words& words) {
  if (words.TakeIf("-all")) return words.End(), MatchingNames(scope.catalog.spectra.all(), "*");
  const bool by_id = words.TakeIf("-id");
  Strings names = words.OneOrMore();
  for (std::string& name : names) name = by_id ? scope.catalog.spectra.NameOfId(Index(scope, name)) : name;
  return names;
}

std::string ExchangeTrace(std::map<Change::Action, std::string>& scripts, Words& words) {
  using enum Change::Action;
  const std::string action = words.Take();
  if (action != "add" && action != "delete" && action != "change") words.Refuse();
  std::string& script = scripts[action == "add" ? kAdd : action == "delete" ? kDelete : kChange];
  return std::exchange(script, words.LastOr(script));
}

std::span<const CommandSpec> SpectrumCommands() {
  static constexpr auto kCommands = std::to_array<CommandSpec>({
      {"spectrum", SpectrumCommand,
       "spectrum ?-new? name type parameters axes ?long|word|byte? | -list ?-byid? ?-showgate? ?pattern|-id n? | "
       "-delete name ...|-id n ...|-all | -trace add|delete ?script?"},
      {"sbind", BindCommand, "sbind ?-new? name ... | -all | -list ?pattern? | -trace|-untrace script"},
      {"unbind", UnbindCommand, "unbind name ... | -id n ... | -all | -trace|-untrace script"},
      {"shmemkey", [](Scope& scope, Words&) { return DisplayKey(scope.root); }, ""},
      {"shmemsize", [](Scope& scope, Words&) { return std::to_string(scope.catalog.bindings.area_bytes); }, ""},
      {"mirror", MirrorCommand, "mirror list ?pattern?"},
      {"project", ProjectCommand, "project ?-snapshot|-nosnapshot? source new x|y ?contour?"},
  });
  return kCommands;
}

}  // namespace muster::spectra

#include <fmt/ranges.h>

#include "spectra/model/type_names.h"
#include "spectra/rest/routes.h"

namespace muster::spectra {
namespace {

Json AxisObject(const Axis& axis) { return {{"low", axis.low}, {"high", axis.high}, {"bins", axis.bins}}; }

void ListSpectrumObjects(Call& call) {
  call.detail = call.Each(call.Matching(call.catalog.spectra.all(), "filter"), [&](const std::string& name) {
    return SpectrumObject(call.catalog, call.catalog.spectra.Get(name));
  });
}

void CreateSpectrum(Call& call) { BindIfRoom(call.root, call.catalog.spectra.Create(SpectrumSpecOf(call.query))); }

void ProjectSpectrum(Call& call) {
  const Query& query = call.query;
  const Strings given = {query.Text("source"), query.Text("newname"), query.Text("direction"),
                         query.Text("contour", "")};
  MakeProjection(call.root, given[0], given[1], given[2], given[3], query.Flag("snapshot", false));
}

void UnbindSpectra(Call& call, const Strings& names) {
  for (const std::string& name : names) call.catalog.bindings.Unbind(call.catalog.spectra.Get(name).name);
}

void UnbindById(Call& call) {
  for (const std::string& id : call.query.All("id"))
    call.catalog.bindings.Unbind(call.catalog.spectra.NameOfId(Query::WholeFrom(id)));
}

void ListBindings(Call& call) {
  const auto& bindings = call.catalog.bindings.all();
  call.detail = call.Each(call.Matching(bindings), [&](const std::string& name) {
    return Json{{"spectrumid", call.catalog.spectra.Get(name).id}, {"name", name}, {"binding", bindings.at(name).slot}};
  });
}

void WriteFile(Call& call) {
  const std::string path = call.access.Confine(call.query.Text("file"), Access::Use::kWriteSpectra);
  WriteSpectrumFile(call.root, call.query.All("spectrum"), ParseFileFormat(call.query.Text("format", "ascii")), path);
}

void ReadFile(Call& call) {
  const Query& query = call.query;
  ReadSpectrumFile(call.root, call.access.Confine(query.Text("filename"), Access::Use::kRead),
                   {ParseFileFormat(query.Text("format", "ascii")), query.Flag("snapshot", true),
                    query.Flag("replace", false), query.Flag("bind", true)});
}

}  // namespace

Json SpectrumObject(const Catalog& catalog, const Spectrum& spectrum) {
  const SpectrumSpec spec = catalog.spectra.SpecOf(spectrum);
  Strings parameters = spec.parameters[0];
  if (spec.type == SpectrumType::kDeluxe || spec.type == SpectrumType::kGammaSummary) {
    parameters.clear();
    for (const Strings& names : spec.parameters) parameters.push_back(fmt::to_string(fmt::join(names, " ")));
  }
  Json axes = Json::array();
  for (const Axis& axis : spec.axes) axes.push_back(AxisObject(axis));
  const bool projects = spec.type == SpectrumType::kProjection;
  Json object = {{"name", spec.name},
                 {"type", NameOf(spec.type)},
                 {"parameters", projects ? spec.ProjectedParameters() : parameters},
                 {"xparameters", projects ? Strings() : spec.ParametersAlong(0)},
                 {"yparameters", spec.ParametersAlong(1)},
                 {"axes", axes},
                 {"xaxis", AxisObject(IsSummary(spec.type) ? Axis() : spectrum.axes[0])},
                 {"yaxis", AxisObject(spectrum.axes.size() == 2 ? spectrum.axes[1] : Axis())},
                 {"chantype", NameOf(spec.cell_type)},
                 {"gate", catalog.spectra.GateNameOf(spectrum)}};
  if (projects) object.update({{"projection", spec.along_y ? "y" : "x"}, {"roigates", spec.regions}});
  return object;
}

SpectrumSpec SpectrumSpecOf(const Query& query) {
  SpectrumSpec spec{query.Text("name"), ParseSpectrumType(query.Text("type"))};
  spec.cell_type = ParseCellType(query.Text("chantype", "long"));
  std::string parameters = fmt::to_string(fmt::join(query.All("parameters"), " "));
  std::string axes = fmt::to_string(fmt::join(query.All("axes"), " "));
  if (spec.type == SpectrumType::kProjection) {
    // Without these keys, `parameters` is as the Tcl command has it.
    if (query.Has("direction") || query.Has("roigate") || SplitList(parameters).size() != 3)
      parameters = List({parameters, query.Text("direction"), fmt::to_string(fmt::join(query.All("roigate"), " "))});
    if (axes.starts_with("{{")) axes = SplitList(axes)[0];  // SpecTcl needs them so, for this type alone.
  }
  ParseSpectrumLists(parameters, axes, [](const std::string& text) { return Query::RealFrom(text); }, spec);
  return spec;
}

std::span<const Route> SpectrumRoutes() {
  using enum Route::Effect;
  static constexpr auto kRoutes = std::to_array<Route>({
      {"/spectcl/spectrum/list", kReads, ListSpectrumObjects},
      {"/spectcl/spectrum/create", kChanges, CreateSpectrum},
      {"/spectcl/spectrum/delete", kChanges, [](Call& call) { call.catalog.spectra.Delete(call.query.Text("name")); }},
      {"/spectcl/spectrum/zero", kChanges,
       [](Call& call) { ClearSpectra(call.root, call.Matching(call.catalog.spectra.all())); }},
      {"/spectcl/project", kChanges, ProjectSpectrum},
      {"/spectcl/sbind/sbind", kChanges, [](Call& call) { BindSpectra(call.root, call.query.All("spectrum")); }},
      {"/spectcl/sbind/all", kChanges,
       [](Call& call) { BindSpectra(call.root, MatchingNames(call.catalog.spectra.all(), "*")); }},
      {"/spectcl/sbind/list", kReads, ListBindings},
      {"/spectcl/unbind/byname", kChanges, [](Call& call) { UnbindSpectra(call, call.query.All("name")); }},
      {"/spectcl/unbind/byid", kChanges, UnbindById},
      {"/spectcl/unbind/all", kChanges,
       [](Call& call) { UnbindSpectra(call, MatchingNames(call.catalog.spectra.all(), "*")); }},
      {"/spectcl/swrite", kChanges, WriteFile},
      {"/spectcl/sread", kChanges, ReadFile},
  });
  return kRoutes;
}

}  // namespace muster::spectra

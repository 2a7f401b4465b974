#include "spectra/rest/routes.h"

namespace muster::spectra {
namespace {

void ListTreeParameters(Call& call) {
  call.detail = call.Each(call.Matching(call.catalog.parameters.all(), "filter"), [&](const std::string& name) {
    const Parameter& parameter = call.catalog.parameters.Get(name);
    Json item = {{"name", name}, {"id", parameter.id}};
    if (const auto& range = parameter.tree)
      item.update({{"bins", range->bins}, {"low", range->low}, {"hi", range->high}, {"units", range->units}});
    return item;
  });
}

void CreateTreeParameter(Call& call) {
  const Query& query = call.query;
  const std::string& name = query.Text("name");
  call.catalog.parameters.CreateTree(name, {query.Real("low"), query.Real("high"),
                                            static_cast<uint32_t>(query.Whole("bins", 1)), query.Text("units", "")});
}

void PromoteParameter(Call& call) {
  if (call.catalog.parameters.Get(call.query.Text("name")).tree)
    throw RestError("already treeparameter", call.query.Text("name"));
  CreateTreeParameter(call);
}

void EditTreeParameter(Call& call) {
  const Query& query = call.query;
  Range range = *call.catalog.parameters.GetTree(query.Text("name")).tree;
  if (query.Has("bins")) range.bins = query.Whole("bins", 1);
  if (query.Has("low")) range.low = query.Real("low");
  if (query.Has("high")) range.high = query.Real("high");
  range.units = query.Text("units", range.units);
  call.catalog.parameters.SetRange(query.Text("name"), range);
}

void CreateRawParameter(Call& call) {
  const Query& query = call.query;
  const std::string& name = query.Text("name");
  RawParameter raw{.units = query.Text("units", "")};
  if (query.Has("resolution")) raw.bits = query.Whole("resolution", 1, 31);
  if (query.Has("low") || query.Has("high")) raw.limits = {query.Real("low"), query.Real("high")};
  call.catalog.parameters.Create(name, query.Whole("number"), raw);
}

void ListRawParameters(Call& call) {
  const Parameters& parameters = call.catalog.parameters;
  const Strings names =
      call.query.Has("id") ? Strings{parameters.NameOfId(call.query.Whole("id"))} : call.Matching(parameters.all());
  call.detail = call.Each(names, [&](const std::string& name) {
    const Parameter& parameter = parameters.Get(name);
    Json item = {{"name", name}, {"id", parameter.id}};
    if (parameter.raw.bits) item["resolution"] = *parameter.raw.bits;
    if (const auto& limits = parameter.raw.limits) item.update({{"low", limits->first}, {"high", limits->second}});
    item["units"] = parameter.units();
    return item;
  });
}

void DeleteRawParameter(Call& call) {
  Parameters& parameters = call.catalog.parameters;
  parameters.Delete(call.query.Has("id") ? parameters.NameOfId(call.query.Whole("id")) : call.query.Text("name"));
}

void ListVariables(Call& call) {
  Variables& variables = call.catalog.variables;
  call.detail = call.Each(call.Matching(variables.all()), [&](const std::string& name) {
    return Json{{"name", name}, {"value", variables.Get(name).value}, {"units", variables.Get(name).units}};
  });
}

// A new one must not take over a Tcl variable that has another use.
void SetVariable(Call& call) {
  const std::string& name = call.query.Text("name");
  const bool is_taken =
      name.find_first_of("(:") != std::string::npos || call.interp.Eval(List({"info", "exists", name})) == "1";
  if (is_taken && !call.catalog.variables.all().contains(name))
    throw RestError("forbidden", Excerpt(name) + " is a Tcl variable, and not a tree variable");
  call.catalog.variables.Set(name, call.query.Real("value"), call.query.Text("units", ""));
}

void FireVariableTraces(Call& call) {
  for (const std::string& name : call.Matching(call.catalog.variables.all())) call.interp.Update(name);
}

void CreatePseudo(Call& call) {
  call.access.RequireExec();
  const std::string& name = call.query.Text("pseudo");
  const Strings& inputs = call.query.All("parameter");
  DefinePseudo(call.interp, call.catalog, name, inputs, call.query.Text("computation"));
}

void ListPseudos(Call& call) {
  call.detail = Json::array();
  for (const Pseudo& pseudo : MatchingPseudos(call.catalog, call.query.Text("pattern", "*"))) {
    call.detail.push_back({{"name", pseudo.name},
                           {"parameters", call.catalog.parameters.NamesOf(pseudo.inputs)},
                           {"computation", pseudo.body}});
  }
}

}  // namespace

std::span<const Route> ParameterRoutes() {
  using enum Route::Effect;
  static constexpr auto kRoutes = std::to_array<Route>({
      {"/spectcl/parameter/list", kReads, ListTreeParameters},
      {"/spectcl/parameter/create", kChanges, CreateTreeParameter},
      {"/spectcl/parameter/promote", kChanges, PromoteParameter},
      {"/spectcl/parameter/edit", kChanges, EditTreeParameter},
      {"/spectcl/parameter/check", kReads,
       [](Call& call) { call.detail = call.catalog.parameters.GetTree(call.query.Text("name")).changed ? 1 : 0; }},
      {"/spectcl/parameter/uncheck", kChanges,
       [](Call& call) { call.catalog.parameters.Uncheck(call.query.Text("name")); }},
      {"/spectcl/parameter/version", kReads, [](Call& call) { call.detail = kTreeParameterVersion; }},
      {"/spectcl/parameter/listnew", kReads,
       [](Call& call) { call.detail = call.catalog.parameters.TreesOfScripts(); }},
      {"/spectcl/rawparameter/new", kChanges, CreateRawParameter},
      {"/spectcl/rawparameter/list", kReads, ListRawParameters},
      {"/spectcl/rawparameter/delete", kChanges, DeleteRawParameter},
      {"/spectcl/treevariable/list", kReads, ListVariables},
      {"/spectcl/treevariable/set", kChanges, SetVariable},
      {"/spectcl/treevariable/check", kReads,
       [](Call& call) { call.detail = call.catalog.variables.Get(call.query.Text("name")).changed ? 1 : 0; }},
      {"/spectcl/treevariable/setchanged", kChanges,
       [](Call& call) { call.catalog.variables.Get(call.query.Text("name")).changed = true; }},
      {"/spectcl/treevariable/firetraces", kChanges, FireVariableTraces},
      {"/spectcl/pseudo/create", kChanges, CreatePseudo},
      {"/spectcl/pseudo/list", kReads, ListPseudos},
      {"/spectcl/pseudo/delete", kChanges, [](Call& call) { call.catalog.DeletePseudo(call.query.Text("name")); }},
  });
  return kRoutes;
}

}  // namespace muster::spectra

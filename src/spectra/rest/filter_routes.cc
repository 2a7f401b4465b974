#include "spectra/rest/routes.h"

namespace muster::spectra {
namespace {

void CreateFilter(Call& call) {
  const std::string& name = call.query.Text("name");
  const std::string& gate = call.query.Text("gate");
  call.catalog.AddFilter(name, gate, call.query.All("parameter"));
}

void EnableConfinedFilter(Call& call) {
  const std::string& name = call.query.Text("name");
  Filter& filter = call.catalog.EditFilter(name);
  if (!filter.file) filter.path = call.access.Confine(filter.path, Access::Use::kWriteFilter);
  EnableFilter(call.root, name);
}

void RegateFilter(Call& call) {
  Filter& filter = call.catalog.EditFilter(call.query.Text("name"));
  filter.gate = call.catalog.gates.IdOf(call.query.Text("gate"));
}

void NameFilterFile(Call& call) {
  const std::string& name = call.query.Text("name");
  call.access.Confine(call.query.Text("file"), Access::Use::kWriteFilter);
  SetFilterFile(call.root, name, call.query.Text("file"));
}

void FormatFilter(Call& call) {
  const std::string& name = call.query.Text("name");
  SetFilterFormat(call.root, name, call.query.Text("format"));
}

void ListFilters(Call& call) {
  const Catalog& catalog = call.catalog;
  call.detail = call.Each(call.Matching(catalog.filters()), [&](const std::string& name) {
    const Filter& filter = catalog.filters().at(name);
    return Json{{"name", name},
                {"gate", catalog.gates.all()[filter.gate].name},
                {"file", filter.path},
                {"parameters", catalog.parameters.NamesOf(filter.parameters)},
                {"enabled", filter.file ? "enabled" : "disabled"},
                {"format", NameOf(filter.format())}};
  });
}

}  // namespace

std::span<const Route> FilterRoutes() {
  using enum Route::Effect;
  static constexpr auto kRoutes = std::to_array<Route>({
      {"/spectcl/filter/new", kChanges, CreateFilter},
      {"/spectcl/filter/enable", kChanges, EnableConfinedFilter},
      {"/spectcl/filter/disable", kChanges, [](Call& call) { DisableFilter(call.root, call.query.Text("name")); }},
      {"/spectcl/filter/delete", kChanges, [](Call& call) { DeleteFilter(call.root, call.query.Text("name")); }},
      {"/spectcl/filter/regate", kChanges, RegateFilter},
      {"/spectcl/filter/file", kChanges, NameFilterFile},
      {"/spectcl/filter/format", kChanges, FormatFilter},
      {"/spectcl/filter/list", kReads, ListFilters},
  });
  return kRoutes;
}

}  // namespace muster::spectra

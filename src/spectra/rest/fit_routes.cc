#include "spectra/rest/routes.h"

namespace muster::spectra {
namespace {

void CreateFitOfQuery(Call& call) {
  const Query& query = call.query;
  PeakGuesses peaks(query.Has("find") ? query.Whole("find", 1, kMostPeaks) : 0);
  for (const std::string& place : query.Has("at") ? query.All("at") : Strings())
    peaks.emplace_back(Query::RealFrom(place));
  const Strings given = {query.Text("name"), query.Text("spectrum"), query.Text("low"), query.Text("high"),
                         query.Text("type")};
  CreateFit(call.root, given[0], given[1], Query::WholeFrom(given[2]), Query::WholeFrom(given[3]), given[4], peaks);
}

void ListFits(Call& call) {
  call.detail = call.Each(call.Matching(call.catalog.fits), [&](const std::string& name) {
    const Fit& fit = call.catalog.fits.at(name);
    Json results = Json::object();
    for (const auto& [parameter, value] : fit.results) results[parameter] = RealText(value);
    return Json{{"name", name},   {"spectrum", fit.spectrum}, {"type", NameOf(fit.type)},
                {"low", fit.low}, {"high", fit.high},         {"parameters", results}};
  });
}

}  // namespace

std::span<const Route> FitRoutes() {
  using enum Route::Effect;
  static constexpr auto kRoutes = std::to_array<Route>({
      {"/spectcl/fit/create", kChanges, CreateFitOfQuery},
      {"/spectcl/fit/update", kChanges, [](Call& call) { UpdateFits(call.root, call.query.Text("pattern", "*")); }},
      {"/spectcl/fit/delete", kChanges, [](Call& call) { call.catalog.DeleteFit(call.query.Text("name")); }},
      {"/spectcl/fit/list", kReads, ListFits},
      {"/spectcl/fit/proc", kReads,
       [](Call& call) { call.detail = FitProcedure(Named(call.catalog.fits, call.query.Text("name"), "fit")); }},
  });
  return kRoutes;
}

}  // namespace muster::spectra

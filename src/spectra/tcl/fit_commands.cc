#include "spectra/tcl/commands.h"

namespace muster::spectra {
namespace {

std::string FitListing(const std::string& name, const Fit& fit) {
  Strings results;
  for (const auto& [parameter, value] : fit.results) results.push_back(List({parameter, RealText(value)}));
  return List(
      {name, fit.spectrum, NameOf(fit.type), List({std::to_string(fit.low), std::to_string(fit.high)}), List(results)});
}

std::string CreateFitCommand(Scope& scope, Words& words) {
  const Strings given = {words.Take(), words.Take(), words.Take(), words.Take(), words.Take()};
  PeakGuesses peaks;
  while (words.left() > 0) {
    if (words.TakeIf("-at")) {
      for (const std::string& place : SplitList(words.Take())) peaks.emplace_back(scope.interp.Real(place));
    } else {
      if (!words.TakeIf("-find")) words.Refuse();
      peaks.resize(peaks.size() + scope.interp.Whole(words.Take(), 1, kMostPeaks));
    }
  }
  CreateFit(scope.root, given[0], given[1], Index(scope, given[2]), Index(scope, given[3]), given[4], peaks);
  return given[0];
}

std::string FitCommand(Scope& scope, Words& words) {
  std::map<std::string, Fit>& fits = scope.catalog.fits;
  if (words.TakeIf("create")) return CreateFitCommand(scope, words);
  if (words.TakeIf("update")) return UpdateFits(scope.root, words.LastOr("*")), "";
  if (words.TakeIf("proc")) return FitProcedure(Named(fits, words.Last(), "fit"));
  if (words.TakeIf("delete")) return scope.catalog.DeleteFit(words.Last()), "";
  if (!words.TakeIf("list")) words.Refuse();
  Strings items = MatchingNames(fits, words.LastOr("*"));
  for (std::string& item : items) item = FitListing(item, fits.at(item));
  return List(items);
}

}  // namespace

std::string FitProcedure(const Fit& fit) { return "proc fitline x {\n  return [expr {" + fit.Formula() + "}]\n}\n"; }

std::span<const CommandSpec> FitCommands() {
  static constexpr auto kCommands = std::to_array<CommandSpec>({
      {"fit", FitCommand,
       "fit create name spectrum low high linear|gaussian|peaks ?-find count? ?-at {place ...}? | update ?pattern? | "
       "delete name | list ?pattern? | proc name"},
  });
  return kCommands;
}

}  // namespace muster::spectra

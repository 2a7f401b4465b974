#include <fmt/core.h>

#include "spectra/interp/words.h"
#include "spectra/roles/operations.h"

namespace muster::spectra {

void CreateFit(Root& root, const std::string& name, const std::string& spectrum, int64_t low, int64_t high,
               const std::string& type, const PeakGuesses& peaks) {
  Catalog& catalog = root.catalog();
  if (catalog.fits.contains(name)) throw Error(fmt::format("there is a fit {} already", Excerpt(name)));
  const std::vector<Axis>& axes = catalog.spectra.Get(spectrum).axes;
  if (axes.size() != 1) throw Error(fmt::format("{} is not a 1-D spectrum", Excerpt(spectrum)));
  // SpecTcl lets the last two be beyond the end, so scripts give the number of bins.
  if (low < 0 || low >= high || high > axes[0].bins + 1) {
    throw Error(fmt::format("the limits of a fit are channels, the lower first; {} has 0 to {}", Excerpt(spectrum),
                            axes[0].bins - 1));
  }
  high = std::min<int64_t>(high, axes[0].bins - 1);
  Fit fit{spectrum, ParseFitType(type), static_cast<uint32_t>(std::min(low, high)), static_cast<uint32_t>(high), peaks};
  if (fit.type != FitType::kPeaks && !peaks.empty())
    throw Error("only a fit of the type peaks takes their number or places");
  if (peaks.size() > kMostPeaks) throw Error(fmt::format("a fit has at most {} peaks", kMostPeaks));
  if (peaks.empty()) fit.peaks.resize(1);
  root.Settle();
  fit.Run(ContentsOf(root, spectrum));
  catalog.fits.emplace(name, std::move(fit));
  catalog.Touch();
}

void UpdateFits(Root& root, const std::string& pattern) {
  root.Settle();
  root.catalog().Touch();
  for (const std::string& name : MatchingNames(root.catalog().fits, pattern)) {
    Fit& fit = root.catalog().fits.at(name);
    try {
      fit.Run(ContentsOf(root, fit.spectrum));
    } catch (const Error& error) {
      root.Warn(fmt::format("the fit {} keeps its earlier results: {}", Excerpt(name), error.what()));
    }
  }
}

}  // namespace muster::spectra

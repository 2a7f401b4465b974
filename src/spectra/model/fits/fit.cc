#include "spectra/model/fits/fit.h"

#include <gsl/gsl_fit.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include <fmt/core.h>

#include "base/error.h"
#include "base/units.h"
#include "spectra/model/fits/least_squares.h"
#include "spectra/model/fits/peak_fit.h"

namespace muster::spectra {
namespace {

constexpr std::array<std::string_view, 3> kFitTypeNames = {"linear", "gaussian", "peaks"};

void FitLine(std::span<const double> counts, Fit& fit) {
  std::vector<double> channels(counts.size());
  std::iota(channels.begin(), channels.end(), fit.low);
  double offset = 0;
  double slope = 0;
  double squares = 0;
  std::array<double, 3> covariance{};
  gsl_fit_linear(channels.data(), 1, counts.data(), 1, counts.size(), &offset, &slope, covariance.data(),
                 &covariance[1], &covariance[2], &squares);
  fit.results = {{"slope", slope}, {"offset", offset}, {"chisquare", squares}};
  fit.curve = {offset, slope};
}

// SpecTcl's, with its starting values and its unweighted squares.
void FitGaussian(std::span<const double> counts, Fit& fit) {
  const auto model = [&](size_t point, std::span<const double> at, std::span<double> gradient) {
    const double z = (static_cast<double>(fit.low + point) - at[2]) / at[3];
    const double shape = std::exp(-z * z / 2);
    if (!gradient.empty())
      std::ranges::copy(std::array{1.0, shape, at[1] * shape * z / at[3], at[1] * shape * z * z / at[3]},
                        gradient.begin());
    return at[0] + at[1] * shape;
  };
  const auto size = static_cast<double>(counts.size());
  const auto highest = std::ranges::max_element(counts);
  std::vector<double> at = {std::accumulate(counts.begin(), counts.end(), 0.0) / size, *highest,
                            static_cast<double>(fit.low + (highest - counts.begin())), (size - 1) / 10};
  MinimiseSquares(counts.size(), at, [&](size_t point, auto values, auto gradient) {
    return model(point, values, gradient) - counts[point];
  });
  double chi_square = 0;
  double points = 0;
  for (size_t point = 0; point < counts.size(); ++point) {
    const double expected = model(point, at, {});
    chi_square += expected == 0 ? 0 : std::pow(counts[point] - expected, 2) / expected;
    points += expected == 0 ? 0 : 1;
  }
  at.push_back(points > 4 ? chi_square / (points - 4) : 0);
  fit.results.clear();
  for (const char* const name : {"baseline", "height", "centroid", "sigma", "chisquare"})
    fit.results.emplace_back(name, static_cast<float>(at[fit.results.size()]));
  fit.curve = {at[0], 0, {{at[1], at[2], at[3]}}};
}

void FitPeaksOn(const Axis& axis, std::span<const double> counts, Fit& fit) {
  const double width = (axis.high - axis.low) / axis.bins;
  const double start = axis.PlaceOf(fit.low);
  PeakGuesses guesses = fit.peaks;
  for (std::optional<double>& guess : guesses) {
    if (guess && !(*guess >= start && *guess <= axis.PlaceOf(fit.high + 1.0))) {
      throw Error(fmt::format("a peak at {} lies outside the channels {} to {}, which go from {} to {}", *guess,
                              fit.low, fit.high, start, axis.PlaceOf(fit.high + 1.0)));
    }
    if (guess) guess = (*guess - start) / width;
  }
  const FittedPeaks fitted = FitPeaks(counts, guesses);
  fit.results.clear();
  const auto add = [&](const std::string& name, Measured measured, double scale = 1, double shift = 0) {
    fit.results.emplace_back(name, shift + scale * measured.value);
    fit.results.emplace_back(name + "_error", scale * measured.error);
  };
  const double slope = (fitted.last_background.value - fitted.first_background.value) / (fit.high - fit.low);
  fit.curve = {fitted.first_background.value - slope * fit.low, slope};
  for (size_t number = 1; const auto& [area, centroid, sigma] : fitted.peaks) {
    add(fmt::format("centroid{}", number), centroid, width, start);
    add(fmt::format("fwhm{}", number), sigma, width * std::sqrt(8 * std::numbers::ln2));
    add(fmt::format("area{}", number++), area);
    // Tcl has no erf. A channel's own width adds a twelfth to the variance.
    const double spread = std::sqrt(sigma.value * sigma.value + 1.0 / 12);
    fit.curve.gaussians.push_back(
        {area.value / (spread * std::sqrt(2 * std::numbers::pi)), fit.low + centroid.value - 0.5, spread});
  }
  add("background_low", fitted.first_background);
  add("background_high", fitted.last_background);
  fit.results.emplace_back("chisquare", fitted.deviance / static_cast<double>(counts.size() - 2 - 3 * guesses.size()));
}

}  // namespace

FitType ParseFitType(const std::string& name) {
  const auto found = std::ranges::find(kFitTypeNames, name);
  if (found == kFitTypeNames.end())
    throw Error(fmt::format("{} is no type of fit; there are linear, gaussian and peaks", Excerpt(name)));
  return static_cast<FitType>(found - kFitTypeNames.begin());
}

std::string NameOf(FitType type) { return std::string(kFitTypeNames[static_cast<size_t>(type)]); }

std::string Fit::Formula() const {
  if (type == FitType::kLinear) return fmt::format("{:f}*$x + {:f}", curve.slope, curve.offset);
  // SpecTcl's own have six decimals.
  const auto spelt = [&](double number) {
    return fmt::format(fmt::runtime(type == FitType::kPeaks ? "{:.12e}" : "{:f}"), number);
  };
  std::string formula = spelt(curve.offset) + (type == FitType::kPeaks ? " + " + spelt(curve.slope) + "*$x" : "");
  for (const auto& [height, centre, sigma] : curve.gaussians)
    formula += fmt::format(" + {}*exp(-0.5*pow(($x - {})/{}, 2))", spelt(height), spelt(centre), spelt(sigma));
  return formula;
}

void Fit::Run(const Histogram& histogram) {
  constexpr size_t kMostChannels = 65'536;
  const size_t fewest = type == FitType::kLinear ? 2 : type == FitType::kGaussian ? 5 : 3 + 3 * peaks.size();
  const size_t channels = high - low + 1;
  if (channels < fewest || channels > kMostChannels)
    throw Error(fmt::format("this fit needs {} to {} channels, not {}", fewest, FormatCount(kMostChannels), channels));
  std::vector<double> counts(channels);
  for (uint32_t channel = low; channel <= high; ++channel) counts[channel - low] = histogram.At(channel, 0);
  switch (type) {
    case FitType::kLinear: return FitLine(counts, *this);
    case FitType::kGaussian: return FitGaussian(counts, *this);
    case FitType::kPeaks: return FitPeaksOn(histogram.axes[0], counts, *this);
  }
}

}  // namespace muster::spectra

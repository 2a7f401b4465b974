// The likelihood is greatest where the sum of the squares of the deviance residuals is least (Baker and Cousins, NIM
// 221, 1984). The errors are from the Fisher information there.
#include "spectra/model/fits/peak_fit.h"

#include <gsl/gsl_sf_log.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/error.h"
#include "spectra/model/fits/least_squares.h"

namespace muster::spectra {
namespace {

// The parameters are the background at either end, and then each peak's area, centroid and sigma. What cannot be
// negative is searched for as its root.
constexpr size_t kFirstPeak = 2;
constexpr size_t kPerPeak = 3;
constexpr size_t kMostPeakParameters = kFirstPeak + 16 * kPerPeak;
constexpr double kLeastExpected = 1e-12;

bool IsSearchedAsRoot(size_t parameter) { return parameter < kFirstPeak || (parameter - kFirstPeak) % kPerPeak != 1; }

class PeakModel {
 public:
  explicit PeakModel(std::span<const double> counts) : counts_(counts) {}

  double Expected(size_t channel, std::span<const double> values, std::span<double> gradient) const {
    const double along = static_cast<double>(channel) / static_cast<double>(counts_.size() - 1);
    double expected = kLeastExpected + values[0] * (1 - along) + values[1] * along;
    if (!gradient.empty()) std::tie(gradient[0], gradient[1]) = std::pair(1 - along, along);
    for (size_t at = kFirstPeak; at < values.size(); at += kPerPeak) {
      const double area = values[at];
      const double sigma = values[at + 2];
      const double from = (static_cast<double>(channel) - values[at + 1]) / sigma;
      const double to = from + 1 / sigma;
      // By the nearer tail, which keeps its digits far from the peak.
      const double side = (from + to < 0 ? -1 : 1) / std::numbers::sqrt2;
      const double share = std::abs(std::erfc(side * from) - std::erfc(side * to)) / 2;
      expected += area * share;
      if (gradient.empty()) continue;
      const auto density = [&](double z) {
        return area * std::exp(-z * z / 2) / (sigma * std::sqrt(2 * std::numbers::pi));
      };
      gradient[at] = share;
      gradient[at + 1] = density(from) - density(to);
      gradient[at + 2] = from * density(from) - to * density(to);
    }
    return expected;
  }

  // Returns the deviance.
  double Improve(std::vector<double>& values) const {
    for (size_t i = 0; i < values.size(); ++i) values[i] = IsSearchedAsRoot(i) ? std::sqrt(values[i]) : values[i];
    const double deviance = MinimiseSquares(counts_.size(), values, [&](size_t channel, auto searched, auto gradient) {
      return DevianceResidual(channel, searched, gradient);
    });
    for (size_t i = 0; i < values.size(); ++i) values[i] *= IsSearchedAsRoot(i) ? values[i] : 1;
    return deviance;
  }

  // Of the windows of any width, at `place` if there is one, takes that whose counts most exceed the model's.
  void AddPeak(std::vector<double>& values, std::optional<double> place) const {
    std::vector<double> counted = {0};
    std::vector<double> expected = {0};
    for (size_t channel = 0; channel < counts_.size(); ++channel) {
      counted.push_back(counted.back() + counts_[channel]);
      expected.push_back(expected.back() + Expected(channel, values, {}));
    }
    std::array<double, kPerPeak> peak{};
    double best = -HUGE_VAL;
    const size_t size = counts_.size();
    for (size_t reach = 1; reach <= std::max<size_t>(size / 4, 1); reach += (reach + 1) / 2) {
      const size_t begin = place ? std::min(static_cast<size_t>(*place), size - 1) : 0;
      for (size_t middle = begin; middle < (place ? begin + 1 : size); ++middle) {
        const size_t first = middle - std::min(middle, reach);
        const size_t end = std::min(middle + reach + 1, size);
        const double excess = counted[end] - counted[first] - (expected[end] - expected[first]);
        const double significance = excess / std::sqrt(expected[end] - expected[first] + 1);
        if (significance <= best) continue;
        best = significance;
        peak = {std::max(excess, 1.0), static_cast<double>(middle) + 0.5, static_cast<double>(reach) / 1.2};
      }
    }
    values.insert(values.end(), peak.begin(), peak.end());
  }

 private:
  double DevianceResidual(size_t channel, std::span<const double> searched, std::span<double> gradient) const {
    std::array<double, kMostPeakParameters> values{};
    for (size_t i = 0; i < searched.size(); ++i) values[i] = searched[i] * (IsSearchedAsRoot(i) ? searched[i] : 1);
    const double expected = Expected(channel, std::span(values).first(searched.size()), gradient);
    const double count = counts_[channel];
    const double excess = (expected - count) / count;
    const double half_square = count == 0               ? expected
                               : std::abs(excess) < 0.5 ? -count * gsl_sf_log_1plusx_mx(excess)
                                                        : expected - count + count * std::log(count / expected);
    const double residual = std::copysign(std::sqrt(2 * half_square), expected - count);
    const double slope = residual == 0 ? 1 / std::sqrt(expected) : (expected - count) / (expected * residual);
    for (size_t i = 0; i < gradient.size(); ++i) gradient[i] *= slope * (IsSearchedAsRoot(i) ? 2 * searched[i] : 1);
    return residual;
  }

  std::span<const double> counts_;
};

// From the lower counts of one half, which peaks do not raise.
double BackgroundOf(std::span<const double> half) {
  std::vector<double> sorted(half.begin(), half.end());
  std::ranges::sort(sorted);
  return std::max(sorted[sorted.size() / 4], 0.1);
}

// One broad peak may have been laid over two: tries halves of each that is near, in place of a new one.
double AddBestPeak(const PeakModel& model, std::vector<double>& values) {
  const std::vector<double> before = values;
  model.AddPeak(values, std::nullopt);
  const double place = values.end()[-2];
  double deviance = model.Improve(values);
  for (size_t at = kFirstPeak; at < before.size(); at += kPerPeak) {
    if (std::abs(before[at + 1] - place) > 4 * before[at + 2]) continue;
    std::vector<double> split = before;
    const double step = 0.7 * before[at + 2];
    split.insert(split.end(), {split[at] /= 2, before[at + 1] + step, split[at + 2] = step});
    split[at + 1] -= step;
    if (const double own = model.Improve(split); own < deviance) std::tie(deviance, values) = std::pair(own, split);
  }
  return deviance;
}

}  // namespace

FittedPeaks FitPeaks(std::span<const double> counts, std::span<const std::optional<double>> guesses) {
  MUSTER_CHECK(kFirstPeak + guesses.size() * kPerPeak <= kMostPeakParameters);
  if (std::ranges::min(counts) < 0) throw Error("a fit of peaks needs counts that are not negative");
  if (std::ranges::max(counts) == 0) throw Error("there are no counts in the region");
  const PeakModel model(counts);
  std::vector<double> values = {BackgroundOf(counts.first(counts.size() / 2)),
                                BackgroundOf(counts.last(counts.size() / 2))};
  FittedPeaks fitted;
  for (const std::optional<double> place : guesses) {
    if (!place) continue;
    // No wider than the way to the next, so that it stays where it was put.
    model.AddPeak(values, place);
    for (const std::optional<double> other : guesses) {
      const double widest = other && other != place ? std::max(std::abs(*other - *place) / 3, 0.5) : HUGE_VAL;
      if (values.back() > widest) values.end()[-3] *= widest / std::exchange(values.back(), widest);
    }
  }
  if (values.size() > kFirstPeak) fitted.deviance = model.Improve(values);
  while (values.size() < kFirstPeak + guesses.size() * kPerPeak) fitted.deviance = AddBestPeak(model, values);

  const std::vector<double> errors = StandardErrors(counts.size(), values, [&](size_t channel, auto at, auto gradient) {
    const double deviation = std::sqrt(model.Expected(channel, at, gradient));
    for (double& part : gradient) part /= deviation;
    return 0.0;
  });
  const auto is_finite = [](double number) { return std::isfinite(number); };
  if (errors.empty() || !std::ranges::all_of(errors, is_finite))
    throw Error("the counts do not settle that many peaks; fit fewer, give their places, or change the limits");
  const auto measured = [&](size_t at) { return Measured{values[at], errors[at]}; };
  std::tie(fitted.first_background, fitted.last_background) = std::pair(measured(0), measured(1));
  for (size_t at = kFirstPeak; at < values.size(); at += kPerPeak)
    fitted.peaks.push_back({measured(at), measured(at + 1), measured(at + 2)});
  for (const FittedPeaks::Peak& peak : fitted.peaks) {
    if (peak.centroid.error > static_cast<double>(counts.size()))
      throw Error("a peak is narrower than a channel, or is not there; fit fewer, give their places, or use more bins");
  }
  std::ranges::sort(fitted.peaks, {}, [](const FittedPeaks::Peak& peak) { return peak.centroid.value; });
  return fitted;
}

}  // namespace muster::spectra

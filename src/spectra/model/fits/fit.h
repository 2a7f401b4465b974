// Fits of 1-D spectra. docs/spectra/fits.md gives the models.
#pragma once

#include "spectra/model/histogram.h"

namespace muster::spectra {

enum class FitType : uint8_t { kLinear, kGaussian, kPeaks };

FitType ParseFitType(const std::string& name);
std::string NameOf(FitType type);

// For each peak, about where it is in axis units; or nothing, if it is to be looked for.
using PeakGuesses = std::vector<std::optional<double>>;
inline constexpr size_t kMostPeaks = 16;

// Any model's count in the channel x: a line, and Gaussians on it.
struct Curve {
  struct Gaussian {
    double height = 0;
    double centre = 0;
    double sigma = 0;
  };

  double offset = 0;
  double slope = 0;
  std::vector<Gaussian> gaussians;
};

struct Fit {
  // Sets `results` and `curve`, or throws Error and leaves them.
  void Run(const Histogram& histogram);

  // The curve for Tcl's expr, of the channel $x.
  std::string Formula() const;

  std::string spectrum;
  FitType type = FitType::kLinear;
  uint32_t low = 0;  // Channels, both included.
  uint32_t high = 0;
  PeakGuesses peaks;
  std::vector<std::pair<std::string, double>> results;
  Curve curve;
};

}  // namespace muster::spectra

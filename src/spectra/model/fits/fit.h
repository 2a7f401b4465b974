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

struct Fit {
  // Sets `results` and `formula`, or throws Error and leaves them.
  void Run(const Histogram& histogram);

  std::string spectrum;
  FitType type = FitType::kLinear;
  uint32_t low = 0;  // Channels, both included.
  uint32_t high = 0;
  PeakGuesses peaks;
  std::vector<std::pair<std::string, double>> results;
  std::string formula;  // For Tcl's expr: the model's count in the channel $x.
};

}  // namespace muster::spectra

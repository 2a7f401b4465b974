#pragma once

#include <optional>
#include <span>
#include <vector>

namespace muster::spectra {

struct Measured {
  double value = 0;
  double error = 0;  // One standard deviation.
};

// Places are in channels: channel i goes from i to i + 1.
struct FittedPeaks {
  struct Peak {
    Measured area;
    Measured centroid;
    Measured sigma;
  };

  std::vector<Peak> peaks;    // From the left.
  Measured first_background;  // The counts in the first channel and in the last.
  Measured last_background;
  double deviance = 0;  // Twice the log of the likelihood ratio; with many counts, chi-square.
};

// Gaussians on a straight background, each integrated over the channels, by the greatest Poisson likelihood. There is
// a peak for each guess of a place; those without one are looked for. Throws Error if the data does not settle them.
FittedPeaks FitPeaks(std::span<const double> counts, std::span<const std::optional<double>> guesses);

}  // namespace muster::spectra

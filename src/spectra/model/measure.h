// Sums over regions of a histogram.
#pragma once

#include "spectra/model/histogram.h"
#include "spectra/model/shape.h"

namespace muster::spectra {

// Along x and y, in the axes' units. A channel lies at its low edge.
struct Integral {
  std::array<double, 2> centroid{};
  std::array<double, 2> fwhm{};
  int64_t counts = 0;
};

// These throw Error for a region without counts.
Integral IntegrateRange(const Histogram& histogram, double low, double high, bool with_top_channel);

// The corners are truncated to channels, and channels on an edge count.
Integral IntegratePolygon(const Histogram& histogram, const std::vector<Point>& corners);

// With `contours`, of the channels whose low corner is inside one.
std::vector<ChannelCount> Project(const Histogram& histogram, bool onto_y, std::span<const Shape> contours);

}  // namespace muster::spectra

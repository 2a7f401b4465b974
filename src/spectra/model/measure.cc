#include "spectra/model/measure.h"

#include <cmath>

#include "base/error.h"
#include "base/function_ref.h"

namespace muster::spectra {
namespace {

// Unlike Axis::CellOf, it goes on beyond the limits.
double ChannelOf(const Axis& axis, double value) {
  return std::floor(axis.bins * (value - axis.low) / (axis.high - axis.low));
}

// `inside` is asked row by row.
Integral IntegrateWhere(const Histogram& histogram, FunctionRef<bool(uint32_t x, uint32_t y)> inside) {
  constexpr double kFwhmPerSigma = 2.354;
  std::array<std::vector<int64_t>, 2> sums = {std::vector<int64_t>(histogram.axes[0].bins),
                                              std::vector<int64_t>(histogram.rows())};
  Integral integral;
  histogram.ForEachChannel([&](uint32_t x, uint32_t y, Count count) {
    if (!inside(x, y)) return;
    sums[0][x] += count;
    sums[1][y] += count;
    integral.counts += count;
  });
  if (integral.counts == 0) throw Error("there are no counts in the region");
  for (size_t i = 0; i < histogram.axes.size(); ++i) {
    const auto mean_of = [&](const auto& function) {
      double sum = 0;
      for (size_t at = 0; at < sums[i].size(); ++at) sum += sums[i][at] * function(histogram.axes[i].PlaceOf(at));
      return sum / integral.counts;
    };
    const double centroid = integral.centroid[i] = mean_of([](double place) { return place; });
    const double variance = mean_of([&](double place) { return (place - centroid) * (place - centroid); });
    integral.fwhm[i] = kFwhmPerSigma * std::sqrt(std::max(variance, 0.0));
  }
  return integral;
}

// The first and last channel of each stretch of row `y` that lies in the polygon or on its edge.
std::vector<std::pair<double, double>> StretchesOf(const std::vector<std::array<double, 2>>& corners, double y) {
  std::vector<std::pair<double, double>> stretches;
  std::vector<double> crossings;
  for (size_t i = 0; i < corners.size(); ++i) {
    const auto [x1, y1] = corners[i];
    const auto [x2, y2] = corners[(i + 1) % corners.size()];
    if (y1 == y) stretches.emplace_back(y2 == y ? std::min(x1, x2) : x1, y2 == y ? std::max(x1, x2) : x1);
    if ((y1 <= y) != (y2 <= y)) crossings.push_back(std::floor(x1 + (x2 - x1) * (y - y1) / (y2 - y1)));
  }
  std::ranges::sort(crossings);
  for (size_t i = 0; i + 1 < crossings.size(); i += 2) stretches.emplace_back(crossings[i], crossings[i + 1]);
  return stretches;
}

}  // namespace

Integral IntegrateRange(const Histogram& histogram, double low, double high, bool with_top_channel) {
  const double first = ChannelOf(histogram.axes[0], std::min(low, high));
  const double last = ChannelOf(histogram.axes[0], std::max(low, high)) - (with_top_channel ? 0 : 1);
  return IntegrateWhere(histogram, [&](uint32_t x, uint32_t /*y*/) { return x >= first && x <= last; });
}

Integral IntegratePolygon(const Histogram& histogram, const std::vector<Point>& corners) {
  if (corners.size() < 3) throw Error("a region of a 2-D spectrum needs three points or more");
  std::vector<std::array<double, 2>> channels;
  channels.reserve(corners.size());
  for (const Point corner : corners) {
    if (!std::isfinite(corner.x) || !std::isfinite(corner.y)) throw Error("a region needs finite points");
    channels.push_back({ChannelOf(histogram.axes[0], corner.x), ChannelOf(histogram.axes[1], corner.y)});
  }
  uint32_t row = UINT32_MAX;
  std::vector<std::pair<double, double>> stretches;
  return IntegrateWhere(histogram, [&](uint32_t x, uint32_t y) {
    if (y != row) stretches = StretchesOf(channels, row = y);
    return std::ranges::any_of(stretches,
                               [&](const auto& stretch) { return x >= stretch.first && x <= stretch.second; });
  });
}

std::vector<ChannelCount> Project(const Histogram& histogram, bool onto_y, std::span<const Shape> contours) {
  std::vector<ChannelCount> sums(histogram.axes[onto_y ? 1 : 0].bins);
  for (uint32_t x = 0; x < sums.size(); ++x) sums[x].x = x;
  histogram.ForEachChannel([&](uint32_t x, uint32_t y, Count count) {
    const auto holds = [&](const Shape& contour) {
      return contour.Holds(static_cast<float>(histogram.axes[0].PlaceOf(x)),
                           static_cast<float>(histogram.axes[1].PlaceOf(y)));
    };
    if (contours.empty() || std::ranges::any_of(contours, holds)) sums[onto_y ? y : x].count += count;
  });
  return sums;
}

}  // namespace muster::spectra

#include "planning/scaling.h"

#include <algorithm>
#include <cmath>

namespace muster::planning {
namespace {

// T(p) / T(1) - 1/p = f (1 - 1/p), by least squares.
std::optional<Scaling::Fit> FitAmdahl(const std::vector<Scaling::Point>& points, bool of_ranks) {
  double products = 0;
  double squares = 0;
  const Scaling::Point* largest = nullptr;
  for (const Scaling::Point& point : points) {
    const Layout& layout = point.layout;
    if (layout.workers() == 1 || layout.oversubscribed || (layout.ranks > 1) != of_ranks) continue;
    const double fair = 1 / static_cast<double>(layout.workers());
    products += (1 / point.speedup - fair) * (1 - fair);
    squares += (1 - fair) * (1 - fair);
    if (largest == nullptr || layout.workers() > largest->layout.workers()) largest = &point;
  }
  if (largest == nullptr || products >= squares) return std::nullopt;
  return Scaling::Fit{of_ranks, std::max(products / squares, 0.0), *largest};
}

}  // namespace

// The narrowest pair of order statistics that covers 90%, or else the extremes. It assumes no distribution.
Estimate Estimate::Of(std::vector<double> values) {
  std::ranges::sort(values);
  const size_t count = values.size();
  double term = std::ldexp(1.0, -static_cast<int>(count));  // The chance that exactly `skipped` lie below the median.
  double tail = term;
  size_t skipped = 0;
  for (; 2 * (skipped + 1) < count; ++skipped) {
    term *= static_cast<double>(count - skipped) / static_cast<double>(skipped + 1);
    if (1 - 2 * (tail + term) < 0.9) break;
    tail += term;
  }
  return {(values[(count - 1) / 2] + values[count / 2]) / 2, values[skipped], values[count - 1 - skipped],
          1 - 2 * tail};
}

Scaling::Scaling(const std::vector<Layout>& layouts) {
  for (const Layout& layout : layouts) {
    const auto estimate = [&](double TimedRun::* figure) {
      std::vector<double> values;
      std::ranges::transform(layout.runs, std::back_inserter(values), figure);
      return Estimate::Of(std::move(values));
    };
    Point& point = points.emplace_back(Point{layout, estimate(&TimedRun::seconds)});
    point.total_work_s = estimate(&TimedRun::total_work_s).median;
    if (layout.workers() == 1) continue;

    const Point& one = points.front();
    const double fair = 1 / static_cast<double>(layout.workers());
    point.speedup = one.seconds.median / point.seconds.median;
    point.efficiency = point.speedup * fair;
    point.work_growth = one.total_work_s > 0 ? point.total_work_s / one.total_work_s : 1;
    point.karp_flatt = (1 / point.speedup - fair) / (1 - fair);
    point.serial_s = estimate(&TimedRun::serial_s).median;
    point.serial_fraction = *point.serial_s / one.seconds.median;
  }
  for (const bool of_ranks : {false, true}) {
    if (const std::optional<Fit> fit = FitAmdahl(points, of_ranks)) fits.push_back(*fit);
  }
}

}  // namespace muster::planning

#pragma once

#include <utility>
#include <vector>

#include "report/html.h"

namespace muster {

// An SVG plot. A `colour` is a class of the page's style: "accent", "alert", "faint" or the name of a phase.
class Chart {
 public:
  using Points = std::vector<std::pair<double, double>>;

  static constexpr double kWide = 1000;
  static constexpr double kHalf = 484;

  struct Axis {
    // From 0 to `end`, with ticks at round numbers; whole ones if `whole`. A `roomy` one goes on to the next tick.
    static Axis Of(std::string title, double end, bool roomy = true, bool whole = false);

    std::string title;
    double begin = 0;
    double end = 1;
    std::vector<std::pair<double, std::string>> ticks;
  };

  // `height` is that of the plot itself. `left` is the room for the labels of `y`.
  Chart(double width, double height, Axis x, Axis y, double left = 54);

  void AddLine(const Points& points, std::string_view colour, bool dashed = false);

  // With a whisker from `low` to `high`.
  void AddDot(double x, double y, double low, double high, std::string_view colour, bool hollow, std::string_view tip);

  // Stretches over the plot what is drawn in a box of this size.
  void AddStretched(double width, double height, const Html& drawing);

  Html ToHtml() const;

 private:
  double X(double x) const { return left_ + (x - x_.begin) / (x_.end - x_.begin) * (width_ - left_ - kMargin); }
  double Y(double y) const { return kMargin + (y_.end - y) / (y_.end - y_.begin) * height_; }

  static constexpr double kMargin = 8;

  double width_;
  double height_;
  double left_;
  Axis x_;
  Axis y_;
  Html marks_;
};

// SVG path data for columns of width 1, side by side from x = 0, that rise from y = `floor`.
std::string ColumnsPath(const std::vector<int>& heights, size_t floor);

// Names, each with its colour.
Html Legend(const std::vector<std::pair<std::string_view, std::string_view>>& entries);

}  // namespace muster

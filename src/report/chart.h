#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "report/html.h"

namespace muster {

// An SVG plot, as wide as its place; its text keeps its size.
// A `colour` is a class of the page's style: "accent", "alert", "faint" or the name of a phase.
class Chart {
 public:
  using Points = std::vector<std::pair<double, double>>;

  struct Axis {
    // From 0 to `end`, with ticks at round numbers; whole ones if `whole`. A `roomy` one goes on to the next tick.
    static Axis Of(std::string title, double end, bool roomy = true, bool whole = false);

    // For things numbered from 0 that each take up one unit.
    static Axis Numbered(std::string title, size_t count, bool downwards = false);

    // For counts up to `most`, in thousands or millions if they are large.
    static Axis OfCounts(std::string_view noun, double most);

    std::string title;
    double begin = 0;
    double end = 1;
    std::vector<std::pair<double, std::string>> ticks;
  };

  // `height` is that of the plot itself. `left` is the room for the labels of `y`.
  Chart(double height, Axis x, Axis y, double left = 54);

  void AddLine(const Points& points, std::string_view colour, bool dashed = false);

  // With a whisker from `low` to `high`.
  void AddDot(double x, double y, double low, double high, std::string_view colour, bool hollow, std::string_view tip);

  // Over the column at `x`: a `tip` on hover and, unless it is empty, a `label` above the height `y`.
  void AddCaption(double x, double y, std::string_view label, std::string_view tip);

  // Stretches over the plot what is drawn in a box of this size.
  void AddStretched(double width, double height, const Html& drawing);

  Html ToHtml() const;

 private:
  double X(double x) const { return 100 * (x - x_.begin) / (x_.end - x_.begin); }  // Per cent.
  double Y(double y) const { return (y_.end - y) / (y_.end - y_.begin) * height_; }

  double height_;
  double left_;
  Axis x_;
  Axis y_;
  Html marks_;
};

struct WorkerBar {
  double value = 0;
  std::string label;  // Of the value.
  std::string name;
};

// A bar for each worker, and a line at their mean. `draw` may add the bars itself.
Html WorkerChart(const Chart::Axis& y, const std::vector<WorkerBar>& bars,
                 const std::function<void(Chart&)>& draw = {});

inline constexpr int kColumnLevels = 1000;

// Widens each column and puts gaps between them, if they are few.
template <class Column>
std::vector<Column> Spaced(const std::vector<Column>& columns) {
  if (columns.size() > 64) return columns;
  std::vector<Column> spaced;
  for (const Column& column : columns) {
    spaced.emplace_back();
    spaced.insert(spaced.end(), 8, column);
    spaced.emplace_back();
  }
  return spaced;
}

// SVG path data for columns of width 1, side by side from x = 0, that rise from y = `floor`.
std::string ColumnsPath(const std::vector<int>& heights, size_t floor);

// Names, each with its colour.
Html Legend(const std::vector<std::pair<std::string_view, std::string_view>>& entries);

}  // namespace muster

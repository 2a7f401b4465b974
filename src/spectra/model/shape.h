#pragma once

#include <algorithm>
#include <limits>

#include "spectra/model/definitions.h"

namespace muster::spectra {

// A contour or a band, by SpecTcl's rule and in its float arithmetic: left and bottom edges are inside.
class Shape {
 public:
  struct Edge {
    bool IsLeftOf(float x, float y) const {
      return y_min <= y && y < y_max && (x >= x_max || (x >= x_min && start.x + slope * (y - start.y) <= x));
    }

    float x_min = 0, x_max = 0, y_min = 0, y_max = 0;
    Point start;
    float slope = 0;
  };

  // Of a gate without points, it holds nothing.
  explicit Shape(const Gate& gate) {
    const std::vector<Point>& points = gate.points;
    if (points.empty()) return;
    for (size_t i = 1; i < points.size(); ++i) AddEdge(points[i - 1], points[i]);
    if (!gate.is_band()) {
      AddEdge(points.back(), points.front());
      return;
    }
    for (const Point end : {points.front(), points.back()}) {
      edges_.push_back({end.x, end.x, -std::numeric_limits<float>::infinity(), end.y});
    }
  }

  // The reference for InsideOf.
  bool Holds(float x, float y) const {
    bool inside = false;
    for (const Edge& edge : edges_) inside ^= edge.IsLeftOf(x, y);
    return inside;
  }

  const std::vector<Edge>& edges() const { return edges_; }

 private:
  void AddEdge(Point a, Point b) {
    if (a.y == b.y) return;
    edges_.push_back(
        {std::min(a.x, b.x), std::max(a.x, b.x), std::min(a.y, b.y), std::max(a.y, b.y), a, (b.x - a.x) / (b.y - a.y)});
  }

  std::vector<Edge> edges_;
};

}  // namespace muster::spectra

#include "report/chart.h"

#include <algorithm>
#include <cmath>

namespace muster {

Chart::Axis Chart::Axis::Of(std::string title, double end, bool roomy, bool whole) {
  Axis axis{std::move(title), 0, end > 1e-9 && std::isfinite(end) ? end : 1};
  double step = std::pow(10.0, std::floor(std::log10(axis.end / 6)));
  for (const double factor : {2.0, 2.5, 2.0}) step *= axis.end / step > 6 ? factor : 1;
  if (whole) step = std::max(step, 1.0);
  if (roomy) axis.end = std::ceil(axis.end / step - 1e-9) * step;
  for (int tick = 0; tick * step <= axis.end * (1 + 1e-9); ++tick)
    axis.ticks.emplace_back(tick * step, fmt::format("{:g}", tick * step));
  return axis;
}

Chart::Chart(double width, double height, Axis x, Axis y, double left)
    : width_(width), height_(height), left_(left), x_(std::move(x)), y_(std::move(y)) {}

void Chart::AddLine(const Points& points, std::string_view colour, bool dashed) {
  Html corners;
  for (const auto& [x, y] : points) corners += Html("{:.1f},{:.1f} ", X(x), Y(y));
  marks_ += Html(R"(<polyline class="{} {}" points="{}"/>)", dashed ? "guide" : "line", colour, corners);
}

void Chart::AddDot(double x, double y, double low, double high, std::string_view colour, bool hollow,
                   std::string_view tip) {
  marks_ += Html(R"(<path class="dot {}" d="M{:.1f} {:.1f}V{:.1f}"/>)", colour, X(x), Y(low), Y(high));
  marks_ += Html(R"(<circle class="dot {}{}" cx="{:.1f}" cy="{:.1f}" r="4"><title>{}</title></circle>)", colour,
                 hollow ? " hollow" : "", X(x), Y(y), tip);
}

void Chart::AddStretched(double width, double height, const Html& drawing) {
  marks_ += Html(R"svg(<g transform="translate({} {}) scale({:.7g} {:.7g})">{}</g>)svg", left_, kMargin,
                 (width_ - left_ - kMargin) / width, height_ / height, drawing);
}

Html Chart::ToHtml() const {
  const double bottom = kMargin + height_;
  Html frame;
  for (const auto& [y, label] : y_.ticks) {
    if (!y_.title.empty()) frame += Html(R"(<path class="grid" d="M{} {:.1f}H{}"/>)", left_, Y(y), width_ - kMargin);
    frame += Html(R"(<text x="{}" y="{:.1f}" text-anchor="end">{}</text>)", left_ - 7, Y(y) + 4, label);
  }
  for (const auto& [x, label] : x_.ticks) {
    frame += Html(R"(<path class="grid" d="M{0:.1f} {1}v5"/><text x="{0:.1f}" y="{2}" text-anchor="middle">{3}</text>)",
                  X(x), bottom, bottom + 18, label);
  }
  frame += Html(R"(<text x="{}" y="{}" text-anchor="middle">{}</text>)", (left_ + width_) / 2, bottom + 35, x_.title);
  frame += Html(R"svg(<text transform="translate(11 {}) rotate(-90)" text-anchor="middle">{}</text>)svg",
                kMargin + height_ / 2, y_.title);
  return Html(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{} {}">{}{}</svg>)", width_, bottom + 40, y_.title,
              x_.title, frame, marks_);
}

std::string ColumnsPath(const std::vector<int>& heights, size_t floor) {
  if (std::ranges::count(heights, 0) == std::ssize(heights)) return "";
  std::string path = fmt::format("M0 {}", floor);
  int before = 0;
  for (auto run = heights.begin(); run != heights.end();) {
    const auto end = std::find_if(run, heights.end(), [&](int height) { return height != *run; });
    path += fmt::format("v{}h{}", before - *run, end - run);
    before = *run;
    run = end;
  }
  return path + fmt::format("v{}z", before);
}

Html Legend(const std::vector<std::pair<std::string_view, std::string_view>>& entries) {
  Html items;
  for (const auto& [name, colour] : entries) items += Html(R"(<span><i class="{}"></i>{}</span>)", colour, name);
  return Html(R"(<div class="legend">{}</div>)", items);
}

}  // namespace muster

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

Chart::Axis Chart::Axis::Numbered(std::string title, size_t count, bool downwards) {
  const auto end = static_cast<double>(count);
  Axis axis = Of(std::move(title), count > 8 ? end - 1 : 1, false, true);
  if (count <= 8) axis.ticks.clear();
  for (size_t i = 0; i < count && count <= 8; ++i) axis.ticks.emplace_back(i, std::to_string(i));
  axis.begin = downwards ? end - 0.5 : -0.5;
  axis.end = downwards ? -0.5 : end - 0.5;
  return axis;
}

Chart::Axis Chart::Axis::OfCounts(std::string_view noun, double most) {
  const double unit = most >= 2e6 ? 1e6 : most >= 2e3 ? 1e3 : 1;
  Axis axis = Of(fmt::format("{}{}",
                             unit == 1e6   ? "million "
                             : unit == 1e3 ? "thousand "
                                           : "",
                             noun),
                 most / unit, true, unit == 1);
  axis.end *= unit;
  for (auto& [place, label] : axis.ticks) place *= unit;
  return axis;
}

Chart::Chart(double height, Axis x, Axis y, double left)
    : height_(height), left_(left), x_(std::move(x)), y_(std::move(y)) {}

void Chart::AddLine(const Points& points, std::string_view colour, bool dashed) {
  Html corners;
  for (const auto& [x, y] : points) corners += Html("{:.2f},{:.1f} ", X(x), Y(y));
  AddStretched(100, height_,
               Html(R"(<polyline class="{} {}" points="{}"/>)", dashed ? "guide" : "line", colour, corners));
}

void Chart::AddDot(double x, double y, double low, double high, std::string_view colour, bool hollow,
                   std::string_view tip) {
  marks_ += Html(R"(<line class="dot {0}" x1="{1:.2f}%" x2="{1:.2f}%" y1="{2:.1f}" y2="{3:.1f}"/>)", colour, X(x),
                 Y(low), Y(high));
  marks_ += Html(R"(<circle class="dot {}{}" cx="{:.2f}%" cy="{:.1f}" r="4"><title>{}</title></circle>)", colour,
                 hollow ? " hollow" : "", X(x), Y(y), tip);
}

void Chart::AddCaption(double x, double y, std::string_view label, std::string_view tip) {
  if (!label.empty())
    marks_ +=
        Html(R"(<text class="value" x="{:.2f}%" y="{:.1f}" text-anchor="middle">{}</text>)", X(x), Y(y) - 3, label);
  marks_ += Html(R"(<rect class="tip" x="{:.3f}%" width="{:.3f}%" height="100%"><title>{}</title></rect>)", X(x - 0.5),
                 X(x + 0.5) - X(x - 0.5), tip);
}

void Chart::AddStretched(double width, double height, const Html& drawing) {
  marks_ += Html(R"(<svg viewBox="0 0 {} {}" preserveAspectRatio="none">{}</svg>)", width, height, drawing);
}

Html Chart::ToHtml() const {
  Html frame;
  for (const auto& [y, label] : y_.ticks) {
    if (!y_.title.empty()) frame += Html(R"(<line class="grid" x2="100%" y1="{0:.1f}" y2="{0:.1f}"/>)", Y(y));
    frame += Html(R"(<text x="-7" y="{:.1f}" text-anchor="end">{}</text>)", Y(y) + 4, label);
  }
  for (const auto& [x, label] : x_.ticks) {
    frame += Html(R"(<line class="grid" x1="{0:.2f}%" x2="{0:.2f}%" y1="{1}" y2="{2}"/>)", X(x), height_, height_ + 5);
    frame += Html(R"(<text x="{:.2f}%" y="{}" text-anchor="middle">{}</text>)", X(x), height_ + 18, label);
  }
  frame += Html(R"(<text x="50%" y="{}" text-anchor="middle">{}</text>)", height_ + 35, x_.title);
  frame += Html(R"svg(<text transform="translate({} {}) rotate(-90)" text-anchor="middle">{}</text>)svg", 11 - left_,
                height_ / 2, y_.title);
  return Html(
      R"(<div class="chart" style="padding-left:{}px"><svg height="{}" role="img" aria-label="{} {}">{}{}</svg></div>)",
      left_, height_, y_.title, x_.title, frame, marks_);
}

Html WorkerChart(const Chart::Axis& y, const std::vector<WorkerBar>& bars, const std::function<void(Chart&)>& draw) {
  constexpr size_t kMostLabels = 6;
  constexpr size_t kMostTips = 256;
  const Chart::Axis x = Chart::Axis::Numbered("worker", bars.size());
  Chart chart(150, x, y);
  std::vector<int> heights;
  double mean = 0;
  for (const WorkerBar& bar : bars) {
    heights.push_back(static_cast<int>(std::lround(bar.value / y.end * kColumnLevels)));
    mean += bar.value / static_cast<double>(bars.size());
  }
  heights = Spaced(heights);
  draw ? draw(chart)
       : chart.AddStretched(static_cast<double>(heights.size()), kColumnLevels,
                            Html(R"(<path class="area accent blend" d="{}"/>)", ColumnsPath(heights, kColumnLevels)));
  chart.AddLine({{x.begin, mean}, {x.end, mean}}, "faint", true);
  const size_t tallest = std::ranges::max_element(bars, {}, &WorkerBar::value) - bars.begin();
  for (size_t i = 0; i < bars.size(); ++i) {
    if (bars.size() > kMostTips && i != tallest) continue;
    chart.AddCaption(static_cast<double>(i), bars[i].value,
                     bars.size() <= kMostLabels || i == tallest ? bars[i].label : "",
                     bars[i].name + ": " + bars[i].label);
  }
  return chart.ToHtml();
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

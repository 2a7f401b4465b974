// A scaling study as text, as JSON and as a page.
#include <set>

#include <nlohmann/json.hpp>

#include "base/units.h"
#include "job/text_table.h"
#include "planning/scaling.h"
#include "report/chart.h"

namespace muster::planning {
namespace {

using Point = Scaling::Point;

constexpr std::array kHeadings = {"Ranks x threads", "Median s",   "Interval s", "Speed-up",    "Efficiency",
                                  "Total work",      "Karp-Flatt", "Serial s",   "Serial share"};

std::string NameOf(const Layout& layout) {
  return fmt::format("{} x {}{}", layout.ranks, layout.threads, layout.oversubscribed ? " *" : "");
}

std::vector<std::string> CellsOf(const Point& point) {
  return {NameOf(point.layout),
          fmt::format("{:.3f}", point.seconds.median),
          fmt::format("{:.3f} to {:.3f}", point.seconds.low, point.seconds.high),
          fmt::format("{:.2f}", point.speedup),
          FormatPercent(point.efficiency),
          fmt::format("{:.2f}x", point.work_growth),
          !point.karp_flatt       ? ""
          : *point.karp_flatt > 1 ? "slower"
                                  : fmt::format("{:.1f}%", 100 * *point.karp_flatt),
          point.serial_s ? fmt::format("{:.3f}", *point.serial_s) : "",
          point.serial_s ? FormatPercent(std::min(*point.serial_s / point.seconds.median, 1.0)) : ""};
}

bool IsAnyOversubscribed(const Scaling& scaling) {
  return std::ranges::any_of(scaling.points, [](const Point& point) { return point.layout.oversubscribed; });
}

std::vector<std::string> Remarks(const Scaling& scaling) {
  const Point& one = scaling.points.front();
  std::vector<std::string> lines = {"Every layout gave the one worker's output."};
  lines.push_back(one.layout.runs.size() == 1
                      ? "Times are wall times of the whole command, from one run each."
                      : fmt::format("Times are wall times of the whole command. An interval, from {} runs, holds the "
                                    "true median with {} confidence.",
                                    one.layout.runs.size(), FormatPercent(one.seconds.coverage)));
  if (scaling.points.size() > 1) {
    lines.emplace_back(
        "Karp-Flatt is the share of the job that would have to be serial to explain the speed-up; a layout that is "
        "slower than one worker has none.");
    lines.emplace_back(
        "Serial is measured: starting, ending, and one worker busy alone. Its share is of that layout's time.");
  }
  if (IsAnyOversubscribed(scaling)) {
    lines.emplace_back("* More workers than cores: left out of the fit.");
  }
  for (const bool of_ranks : {false, true}) {
    const auto is_among = [&](const Point& point) {
      return point.layout.workers() > 1 && (point.layout.ranks > 1) == of_ranks;
    };
    if (std::ranges::count(scaling.fits, of_ranks, &Scaling::Fit::of_ranks) > 0 ||
        std::ranges::none_of(scaling.points, is_among))
      continue;
    lines.push_back(fmt::format(
        "On {}, Amdahl's law has no fit: it needs layouts with a core for each worker that beat one worker.",
        of_ranks ? "ranks" : "threads"));
  }
  for (const auto& [of_ranks, fraction, largest] : scaling.fits) {
    const std::string cap = fraction >= 0.0005 ? fmt::format(", which caps the speed-up at {:.3g}x", 1 / fraction) : "";
    lines.push_back(fmt::format("On {}, Amdahl's law fits a serial fraction of {:.1f}%{}. Measured on {}: {:.1f}%.",
                                of_ranks ? "ranks" : "threads", 100 * fraction, cap, NameOf(largest.layout),
                                100 * *largest.serial_fraction));
    if (fraction > *largest.serial_fraction + 0.03 && largest.work_growth > 1.03) {
      lines.push_back(fmt::format("Part of the difference is that the total work grew {:.2f}x.", largest.work_growth));
    }
  }
  return lines;
}

std::string_view ColourOf(bool of_ranks) { return of_ranks ? "alert" : "accent"; }

struct Guide {
  std::string_view colour;
  std::function<double(double workers)> value;
};

// `value_at` gives a point's figure if it took so many seconds.
Html Curves(const Scaling& scaling, const std::string& title,
            const std::function<double(const Point&, double)>& value_at, const std::vector<Guide>& guides) {
  double workers = 1;
  double most = 1e-3;
  std::set<uint64_t> ranks;
  for (const Point& point : scaling.points) {
    workers = std::max(workers, static_cast<double>(point.layout.workers()));
    most = std::max({most, value_at(point, point.seconds.low), value_at(point, point.seconds.high)});
    ranks.insert(point.layout.ranks);
  }
  for (const Guide& guide : guides) most = std::max({most, guide.value(1), guide.value(workers)});
  Chart chart(200, Chart::Axis::Of("workers", workers, true, true), Chart::Axis::Of(title, most));
  for (const Guide& guide : guides) {
    Chart::Points line;
    for (int step = 0; step <= 100; ++step) {
      const double at = 1 + (workers - 1) * step / 100;
      line.emplace_back(at, guide.value(at));
    }
    chart.AddLine(line, guide.colour, true);
  }
  // Launched layouts are joined along their ranks, or along their threads if all have as many ranks.
  std::map<std::pair<bool, uint64_t>, Chart::Points> lines;
  for (const Point& point : scaling.points) {
    const bool of_ranks = point.layout.ranks > 1;
    lines[{of_ranks, of_ranks && ranks.size() > 2 ? point.layout.threads : 0}].emplace_back(
        point.layout.workers(), value_at(point, point.seconds.median));
  }
  for (const auto& [family, line] : lines) chart.AddLine(line, ColourOf(family.first));
  for (const Point& point : scaling.points) {
    chart.AddDot(static_cast<double>(point.layout.workers()), value_at(point, point.seconds.median),
                 value_at(point, point.seconds.low), value_at(point, point.seconds.high),
                 ColourOf(point.layout.ranks > 1), point.layout.oversubscribed,
                 fmt::format("{}: {} {:.3g}", NameOf(point.layout), title, value_at(point, point.seconds.median)));
  }
  std::vector<std::pair<std::string_view, std::string_view>> legend = {{"threads", ColourOf(false)}};
  if (scaling.points.back().layout.ranks > 1) legend.emplace_back("ranks", ColourOf(true));
  legend.emplace_back("ideal", "faint");
  return Html("{}{}<p>{}{}</p>", Legend(legend), chart.ToHtml(),
              guides.size() > 1 ? "A dashed line in colour is the fit of Amdahl's law. " : "",
              IsAnyOversubscribed(scaling) ? "A hollow dot had more workers than cores." : "");
}

Html Charts(const Scaling& scaling) {
  const double one = scaling.points.front().seconds.median;
  const auto of_time = [&](const std::string& title,
                           const std::function<double(double workers, double seconds)>& figure) {
    const auto law = [&](double serial) {
      return [=](double workers) { return figure(workers, one * (serial + (1 - serial) / workers)); };
    };
    std::vector<Guide> guides = {{"faint", law(0)}};
    for (const Scaling::Fit& fit : scaling.fits) guides.push_back({ColourOf(fit.of_ranks), law(fit.serial_fraction)});
    const auto value_at = [&](const Point& point, double seconds) {
      return figure(static_cast<double>(point.layout.workers()), seconds);
    };
    return Curves(scaling, title, value_at, guides);
  };
  Html html = Section("Speed-up", "Wall time on one worker over wall time here.",
                      of_time("speed-up", [=](double, double seconds) { return one / seconds; }));
  html += Section("Wall time", "The median, with its interval.",
                  of_time("seconds", [](double, double seconds) { return seconds; }));
  html += Section("Efficiency", "Speed-up for each worker.",
                  of_time("per cent", [=](double workers, double seconds) { return 100 * one / seconds / workers; }));
  html += Section("Total work", "All workers' busy time, over that of one worker.",
                  Curves(scaling, "growth", [](const Point& point, double) { return point.work_growth; },
                         {{"faint", [](double) { return 1.0; }}}));
  return Html(R"(<div class="pair">{}</div>)", html);
}

}  // namespace

std::string ScalingText(const Scaling& scaling) {
  std::vector<TextTable::Heading> headings;
  headings.reserve(kHeadings.size());
  for (const char* heading : kHeadings)
    headings.push_back({heading, headings.empty() ? TextTable::Align::kLeft : TextTable::Align::kRight});
  TextTable table(headings);
  for (const Point& point : scaling.points) table.AddRow(CellsOf(point));
  std::string text = table.Render() + '\n';
  for (const std::string& line : Remarks(scaling)) text += line + '\n';
  return text;
}

std::string ScalingJson(const Scaling& scaling, const std::string& job) {
  using Json = nlohmann::ordered_json;
  const auto or_null = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  Json json = {{"job", job}, {"fits", Json::array()}};
  for (const auto& [of_ranks, fraction, largest] : scaling.fits) {
    json["fits"].push_back({{"of", of_ranks ? "ranks" : "threads"},
                            {"amdahl_fraction", fraction},
                            {"measured_serial_fraction", *largest.serial_fraction}});
  }
  for (const Point& point : scaling.points) {
    Json times = Json::array();
    for (const TimedRun& run : point.layout.runs) times.push_back(run.seconds);
    json["layouts"].push_back({{"ranks", point.layout.ranks},
                               {"threads", point.layout.threads},
                               {"workers", point.layout.workers()},
                               {"oversubscribed", point.layout.oversubscribed},
                               {"times_s", times},
                               {"median_s", point.seconds.median},
                               {"interval_s", {point.seconds.low, point.seconds.high}},
                               {"interval_coverage", point.seconds.coverage},
                               {"speedup", point.speedup},
                               {"efficiency", point.efficiency},
                               {"total_work_s", point.total_work_s},
                               {"work_growth", point.work_growth},
                               {"karp_flatt", or_null(point.karp_flatt)},
                               {"serial_s", or_null(point.serial_s)}});
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string ScalingPage(const Scaling& scaling, const std::string& job) {
  Html rows;
  for (const Point& point : scaling.points) {
    rows += Html("<tr>");
    for (const std::string& cell : CellsOf(point)) rows += Html("<td>{}", cell);
  }
  Html remarks;
  for (const std::string& line : Remarks(scaling)) remarks += Html("<p>{}</p>", line);
  return Page("A scaling study", job,
              Html("<section>{}<br>{}</section>{}", Table({kHeadings.begin(), kHeadings.end()}, rows), remarks,
                   Charts(scaling)));
}

}  // namespace muster::planning

#include "report/run_charts.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/units.h"
#include "profile/timeline.h"
#include "report/chart.h"
#include "report/findings.h"

namespace muster {
namespace {

// Columns of busy phases on top of each other, with one path for each phase.
class Stacks {
 public:
  // `scale` turns the columns' amounts into heights.
  void AddRow(const std::vector<ByPhase>& columns, double scale, size_t floor) {
    std::vector<double> sums(columns.size());
    std::vector<int> below(columns.size());
    for (size_t phase = 1; phase < kPhaseCount; ++phase) {
      std::vector<int> heights;
      heights.reserve(columns.size());
      for (size_t i = 0; i < columns.size(); ++i) {
        sums[i] += columns[i][phase];
        heights.push_back(static_cast<int>(std::lround(sums[i] * scale)));
      }
      if (heights != below) paths_[phase] += ColumnsPath(heights, floor);
      below = std::move(heights);
    }
  }

  // Each phase's columns reach down to the floor, and the lower ones are painted over them.
  Html ToHtml(bool thin) const {
    Html html;
    for (size_t phase = kPhaseCount; phase-- > 1;) {
      if (paths_[phase].empty()) continue;
      html += Html(R"(<path class="area {0}{1}" d="{2}"><title>{0}</title></path>)",
                   PhaseName(static_cast<Phase>(phase)), thin ? " blend" : "", paths_[phase]);
    }
    return html;
  }

 private:
  std::array<std::string, kPhaseCount> paths_;
};

// Its places are seconds, and its labels in a unit that suits the length.
Chart::Axis TimeAxis(double seconds, bool roomy = false) {
  const auto [name, unit] = seconds > 4 * 86'400 ? std::pair("days", 86'400.0)
                            : seconds > 4 * 3600 ? std::pair("hours", 3600.0)
                            : seconds > 600      ? std::pair("minutes", 60.0)
                            : seconds > 0.1      ? std::pair("seconds", 1.0)
                                                 : std::pair("milliseconds", 1e-3);
  Chart::Axis axis = Chart::Axis::Of(name, seconds / unit, roomy);
  axis.end *= unit;
  for (auto& [place, label] : axis.ticks) place *= unit;
  return axis;
}

std::vector<WorkerBar> BarsOf(const Profile& profile, const auto& value_of, const auto& label_of) {
  std::vector<WorkerBar> bars;
  for (const WorkerProfile& worker : profile.workers) {
    const auto value = std::invoke(value_of, worker);
    bars.push_back({static_cast<double>(value), label_of(value),
                    NameOfWorker(profile, bars.size()) + " on " + worker.host.substr(0, 64)});
  }
  return bars;
}

}  // namespace

Html TimelineChart(const Profile& profile) {
  const size_t lanes = profile.workers.size();
  const bool thin = lanes > 128;
  const size_t steps = std::clamp<size_t>(32'768 / lanes, 16, 300);
  const size_t levels = thin ? 8 : 40;
  const size_t pitch = thin ? levels : levels + 5;
  Stacks stacks;
  Html waits;
  for (size_t lane = 0; lane < lanes; ++lane) {
    const WorkerProfile& worker = profile.workers[lane];
    stacks.AddRow(PhaseShares(worker, profile.wall_s, steps), static_cast<double>(levels), lane * pitch + levels);
    waits += Html(R"(<rect class="area wait" y="{}" width="{}" height="{}"><title>{} on {} waited {}</title></rect>)",
                  lane * pitch, steps, levels, NameOfWorker(profile, lane), worker.host.substr(0, 64),
                  FormatSeconds(worker.wait_s()));
  }

  const double lane_height = std::clamp(560 / static_cast<double>(lanes), 1.0, 44.0);
  Chart::Axis y = Chart::Axis::Numbered("", lanes, true);
  y.ticks.clear();
  const size_t label_every = std::bit_ceil(static_cast<size_t>(std::ceil((thin ? 48 : 16) / lane_height)));
  for (size_t lane = 0; lane < lanes; lane += label_every) y.ticks.emplace_back(lane, NameOfWorker(profile, lane));
  const size_t label_bytes = NameOfWorker(profile, lanes - 1).size();
  Chart chart(lane_height * static_cast<double>(lanes), TimeAxis(profile.wall_s), y,
              10 + 7 * static_cast<double>(label_bytes));
  chart.AddStretched(static_cast<double>(steps), static_cast<double>(lanes * pitch),
                     Html("{}{}", waits, stacks.ToHtml(thin)));

  std::vector<std::pair<std::string_view, std::string_view>> legend;
  for (size_t i = 1; i <= kPhaseCount; ++i) {
    const auto phase = static_cast<Phase>(i % kPhaseCount);
    if (std::ranges::any_of(profile.workers,
                            [&](const WorkerProfile& worker) { return worker.seconds_in(phase) > 0; })) {
      legend.emplace_back(PhaseName(phase), PhaseName(phase));
    }
  }
  return Html("{}{}", Legend(legend), chart.ToHtml());
}

Html BusyTimeChart(const Profile& profile) {
  const Chart::Axis y = TimeAxis(profile.makespan_s(), true);
  std::vector<ByPhase> columns;
  std::ranges::transform(profile.workers, std::back_inserter(columns), &WorkerProfile::phase_s);
  columns = Spaced(columns);
  Stacks stacks;
  stacks.AddRow(columns, kColumnLevels / y.end, kColumnLevels);
  return WorkerChart(y, BarsOf(profile, &WorkerProfile::busy_s, FormatSeconds), [&](Chart& chart) {
    chart.AddStretched(static_cast<double>(columns.size()), kColumnLevels, stacks.ToHtml(profile.workers.size() > 128));
  });
}

Html CounterChart(const Profile& profile, uint64_t Counters::* counter, std::string_view noun) {
  const std::vector<WorkerBar> bars = BarsOf(
      profile, [&](const WorkerProfile& worker) { return worker.counters.*counter; },
      [&](uint64_t count) { return noun == "bytes" ? FormatSize(count) : FormatCount(count); });
  return WorkerChart(Chart::Axis::OfCounts(noun, std::ranges::max(bars, {}, &WorkerBar::value).value), bars);
}

Html TrafficChart(const Profile& profile) {
  constexpr size_t kMostCells = 64;
  const size_t ranks = profile.ranks.size();
  const size_t block = (ranks + kMostCells - 1) / kMostCells;
  const size_t cells = (ranks + block - 1) / block;
  std::vector<uint64_t> bytes(cells * cells);
  for (size_t from = 0; from < ranks; ++from) {
    const std::vector<uint64_t>& sent = profile.ranks[from].sent_bytes;
    for (size_t to = 0; to < sent.size(); ++to) bytes[from / block * cells + to / block] += from == to ? 0 : sent[to];
  }
  const uint64_t most = std::ranges::max(bytes);
  if (most == 0)
    return Html("<p>{}</p>", ranks == 1 ? "There was one rank, so nothing crossed the network." : "None was recorded.");

  const auto name = [&](size_t cell) {
    return block == 1 ? fmt::format("rank {}", cell)
                      : fmt::format("ranks {} to {}", cell * block, std::min(ranks, (cell + 1) * block) - 1);
  };
  Html squares(R"(<rect class="area wait" width="{0}" height="{0}"/>)", ranks);
  for (size_t i = 0; i < bytes.size(); ++i) {
    if (bytes[i] == 0) continue;
    const auto [to, from] = std::pair(i % cells * block, i / cells * block);
    squares += Html(
        R"(<rect class="area accent" x="{}" y="{}" width="{}" height="{}" opacity="{:.2f}"><title>{} sent {} {}</title></rect>)",
        to, from, std::min(block, ranks - to), std::min(block, ranks - from),
        static_cast<double>(bytes[i]) / static_cast<double>(most), name(i / cells), name(i % cells),
        FormatSize(bytes[i]));
  }
  constexpr double kSide = 220;
  Chart chart(kSide, Chart::Axis::Numbered("to rank", ranks), Chart::Axis::Numbered("from rank", ranks, true));
  chart.AddStretched(static_cast<double>(ranks), static_cast<double>(ranks), squares);
  return Html(
      R"(<div style="display:flex;gap:16px;align-items:start"><div style="width:{}px">{}</div><div>{}</div></div>)",
      kSide + 70, chart.ToHtml(), Legend({{FormatSize(most), "accent"}, {"nothing", "wait"}}));
}

Html MemoryChart(const Profile& profile) {
  // Of many ranks, those with the largest peaks.
  constexpr size_t kMostLines = 16;
  std::vector<const RankProfile*> ranks;
  double most = 0;
  for (const RankProfile& rank : profile.ranks) {
    if (!rank.memory.empty()) ranks.push_back(&rank);
    for (const MemorySample& sample : rank.memory) most = std::max(most, static_cast<double>(sample.bytes));
  }
  if (ranks.empty()) return Html("<p>None was recorded.</p>");
  std::ranges::stable_sort(ranks, std::greater(), &RankProfile::peak_memory_bytes);
  ranks.resize(std::min(ranks.size(), kMostLines));

  const auto budget = static_cast<double>(ranks[0]->budget_bytes);
  const bool show_budget = budget > 0 && budget < 4 * most;
  most = std::max(most, show_budget ? budget : 0);
  const double unit = most > 2 * kGiB ? kGiB : kMiB;
  Chart chart(196, TimeAxis(profile.wall_s), Chart::Axis::Of(unit == kGiB ? "GiB" : "MiB", most / unit));
  for (size_t i = ranks.size(); i-- > 0;) {
    Chart::Points points;
    for (const auto [time_s, bytes] : ranks[i]->memory)
      points.emplace_back(std::min(time_s, profile.wall_s), static_cast<double>(bytes) / unit);
    chart.AddLine(points, i == 0 ? "accent" : "faint");
  }
  const std::string largest = fmt::format("rank {}", ranks[0] - profile.ranks.data());
  std::vector<std::pair<std::string_view, std::string_view>> legend = {{largest, "accent"}};
  if (ranks.size() > 1)
    legend.emplace_back(ranks.size() < profile.ranks.size() ? "the next largest" : "other ranks", "faint");
  if (show_budget) {
    chart.AddLine({{0, budget / unit}, {profile.wall_s, budget / unit}}, "alert", true);
    legend.emplace_back("budget", "alert");
  }
  return Html("{}{}", Legend(legend), chart.ToHtml());
}

}  // namespace muster

#include "report/run_page.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "base/units.h"
#include "report/findings.h"
#include "report/run_charts.h"

namespace muster {
namespace {

Html Bar(double share, std::string_view colour) {
  return Html(R"(<div class="bar {}" style="width:{:.1f}%"></div>)", colour, 100 * share);
}

Html Warnings(const Profile& profile) {
  constexpr size_t kMostShown = 50;
  Html html;
  const auto add = [&](const std::string& text) { html += Html(R"(<div class="finding">{}</div>)", text); };
  if (const uint64_t skipped = profile.Total(&Counters::skipped); skipped > 0)
    add(FormatCountOf(skipped, "record") + " with a bad value left out of the result.");
  for (size_t i = 0; i < std::min(profile.warnings.size(), kMostShown); ++i) add(profile.warnings[i]);
  if (profile.warnings.size() > kMostShown) add(fmt::format("And {} more.", profile.warnings.size() - kMostShown));
  return html.text().empty() ? html : Section("Warnings", "", html);
}

Html Findings(const Profile& profile) {
  const std::string account = AccountOfWaiting(profile);
  Html html = account.empty() ? Html() : Html(R"(<p class="account">{}</p>)", account);
  for (const auto& [kind, title, evidence, advice] : FindingsOf(profile)) {
    html += Html(R"(<div class="finding"><b>{}:</b> {}.<p>Try: {}.</p></div>)", title, evidence, advice);
  }
  return Section("Findings", html.text().empty() ? "None: nothing held this run back enough to be worth changing." : "",
                 html);
}

Html Totals(const Profile& profile) {
  const auto bytes = static_cast<double>(profile.Total(&Counters::bytes));
  const uint64_t budget = profile.ranks[0].budget_bytes;
  Html html = Figure("Wall time", FormatSeconds(profile.wall_s),
                     profile.startup_s < 0.01 ? "" : "after " + FormatSeconds(profile.startup_s) + " to start");
  html += Figure("Makespan", FormatSeconds(profile.makespan_s()),
                 fmt::format("the busy time of the slowest, {}; skew {:.2f}",
                             NameOfWorker(profile, profile.slowest_worker()), profile.skew()));
  html += Figure("Total work", FormatSeconds(profile.total_work_s()), "all workers' busy time");
  html += Figure(
      "Records", FormatCount(profile.Total(&Counters::records)),
      profile.wall_s < 1e-6 ? "" : FormatSize(static_cast<uint64_t>(std::min(bytes / profile.wall_s, 1e18))) + "/s");
  html += Figure("Shuffled", FormatSize(profile.Total(&Counters::shuffled_bytes)),
                 FormatSize(profile.Total(&Counters::spilled_bytes)) + " spilled");
  html +=
      Figure("Peak memory", FormatSize(profile.peak_memory_bytes()), budget == 0 ? "" : "budget " + FormatSize(budget));
  std::string notes;
  if (const std::string& source = profile.ranks[0].threads_source; !source.empty()) {
    notes = fmt::format("Rank 0 had {} (from {}). ", FormatCountOf(profile.ThreadsOfRanks()[0], "thread"), source);
    if (source == "memory budget") notes += "Each thread needs 4 MiB of the budget. ";
  }
  if (budget > 0 && profile.peak_memory_bytes() > budget)
    notes += "The budget is for data. The program, its libraries and its stacks have an allowance of 32 MiB besides.";
  return Html(R"(<div class="figures">{}</div><p class="aside">{}</p>)", html, notes);
}

Html Efficiencies(const Profile& profile) {
  Html html;
  const auto add = [&](std::string_view name, double share, std::string_view meaning) {
    html += Html(R"(<div><span>{}</span><b>{}</b><small>{}</small><div class="track">{}</div></div>)", name,
                 FormatPercent(share), meaning, Bar(share, share < 0.8 ? "alert" : "accent"));
  };
  add("Load balance", profile.load_balance(), "mean busy time over the largest");
  add("Communication efficiency", profile.communication_efficiency(), "largest busy time over wall time");
  add("Parallel efficiency", profile.parallel_efficiency(), "their product");
  return Html(R"(<section><div class="figures">{}</div></section>)", html);
}

Html Phases(const Profile& profile) {
  double all = 0;
  for (const WorkerProfile& worker : profile.workers) all += worker.busy_s() + worker.wait_s();
  Html rows;
  for (size_t i = 1; i <= kPhaseCount; ++i) {
    const auto phase = static_cast<Phase>(i % kPhaseCount);
    std::vector<double> times;
    times.reserve(profile.workers.size());
    for (const WorkerProfile& worker : profile.workers) times.push_back(worker.seconds_in(phase));
    std::ranges::sort(times);
    const double total = std::accumulate(times.begin(), times.end(), 0.0);
    if (total <= 0) continue;
    rows += Html(R"(<tr><td><i class="{0}"></i>{0})", PhaseName(phase));
    for (const double seconds :
         {times.front(), (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2, times.back(), total})
      rows += Html("<td>{}", FormatSeconds(seconds));
    rows += Html(R"(<td>{}<td>{}<td class="share">{}</tr>)",
                 phase == Phase::kWait ? "" : FormatPercent(total / profile.total_work_s()), FormatPercent(total / all),
                 Bar(total / all, PhaseName(phase)));
  }
  return Table({"Phase", "Least", "Median", "Most", "Sum", "Of busy time", "Of all time", ""}, rows);
}

Html HeaviestKeys(const Profile& profile) {
  Html rows;
  for (const KeyLoads& loads : profile.observations.keys) {
    for (const auto& [name, count] : loads.heaviest) {
      // Less than this is the sample's noise.
      if (count <= loads.rows / 50 || count > loads.rows * 1.001) continue;
      rows += Html(R"(<tr><td class="words">{}<td class="words">{}<td>{}<td class="share">{}</tr>)", loads.operation,
                   name, FormatPercent(count / loads.rows), Bar(count / loads.rows, "accent"));
    }
  }
  if (rows.text().empty()) return {};
  return Section("Heaviest keys", "Estimated from a sample of each worker's rows.",
                 Table({"In", "Key", "Share", ""}, rows));
}

Html QueryPlan(const Profile& profile) {
  constexpr uint64_t kDeepestIndent = 12;
  Html rows;
  for (const auto& [text, depth, count, busy_s, spilled_bytes] : profile.steps) {
    rows += Html(R"(<tr><td class="words" style="padding-left:{}px">{}<td>{}<td>{}<td>{}<td class="share">{}</tr>)",
                 8 * std::min(depth, kDeepestIndent), text, FormatCount(count), FormatSeconds(busy_s),
                 spilled_bytes > 0 ? FormatSize(spilled_bytes) : "",
                 Bar(std::min(busy_s / std::max(profile.total_work_s(), 1e-9), 1.0), "accent"));
  }
  if (profile.steps.empty()) return {};
  return Section("Steps of the query", "Each reads those indented below it. Time is summed over the workers.",
                 Table({"Step", "Rows", "Time", "Spilled", ""}, rows));
}

Html Pair(const Html& left, const Html& right) { return Html(R"(<div class="pair">{}{}</div>)", left, right); }

std::string Title(const Profile& profile) {
  std::set<std::string_view> hosts;
  for (const WorkerProfile& worker : profile.workers) hosts.insert(worker.host);
  return fmt::format("A run on {}: {}, {}", FormatCountOf(profile.workers.size(), "worker"),
                     FormatCountOf(profile.ranks.size(), "rank"), FormatCountOf(hosts.size(), "host"));
}

}  // namespace

std::string RunPage(const Profile& profile) {
  Html body = Warnings(profile);
  body += Findings(profile);
  body += Totals(profile);
  body += Efficiencies(profile);
  body += QueryPlan(profile);
  body += Section("Timeline", "A lane for each worker. Its height is divided among the phases as each moment was.",
                  TimelineChart(profile));
  body += Section(
      "Phases",
      "The time that a worker spent in each. All but wait are busy time; waiting is for input or for other workers.",
      Phases(profile));
  body +=
      Pair(Section("Busy time by worker",
                   fmt::format("The slowest is {} on {}. The dashed line is the mean.",
                               NameOfWorker(profile, profile.slowest_worker()),
                               profile.workers[profile.slowest_worker()].host),
                   BusyTimeChart(profile)),
           Section("Records by worker", "Read from the inputs.", CounterChart(profile, &Counters::records, "records")));
  if (profile.Total(&Counters::grouped_rows) > 0) {
    body += Pair(Section("Grouped rows by worker", "Received as the owner of their key.",
                         CounterChart(profile, &Counters::grouped_rows, "rows")),
                 Section("Shuffled bytes by worker", "Sent to other workers.",
                         CounterChart(profile, &Counters::shuffled_bytes, "bytes")));
  }
  body += Pair(Section("Traffic between ranks", "Bytes of all messages.", TrafficChart(profile)),
               Section("Memory over time", "Resident memory of each rank.", MemoryChart(profile)));
  body += HeaviestKeys(profile);
  Html notes;
  for (const std::string& note : profile.notes) notes += Html("<p>{}</p>", note);
  if (!profile.notes.empty()) body += Section("Notes from the job", "", notes);
  return Page(Title(profile), profile.command, body);
}

}  // namespace muster

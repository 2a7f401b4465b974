#include "planning/plan.h"

#include <numeric>
#include <ranges>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/units.h"
#include "columns/nested.h"
#include "job/text_table.h"
#include "report/chart.h"

namespace muster::planning {
namespace {

// One key on one number of workers, priced by the cost model.
struct Choice {
  Choice(const PlanOptions& options, size_t key_index, const KeyAnswer& key_answer, const Partition& partition)
      : key(fmt::format("{}", fmt::join(options.question.keys[key_index], ","))),
        answer(&key_answer),
        loads(&partition.loads),
        workers(loads->size()),
        rows(std::accumulate(loads->begin(), loads->end(), uint64_t{0})),
        idle(std::ranges::count(*loads, 0)),
        moved(partition.moved),
        intermediate_rows(partition.intermediate_rows),
        makespan(std::ranges::max(*loads) + moved * options.network_cost / workers + options.task_overhead),
        total_work(rows + moved * options.network_cost),
        skew(rows == 0 ? 1
                       : static_cast<double>(std::ranges::max(*loads)) * static_cast<double>(workers) /
                             static_cast<double>(rows)) {}

  std::string key;
  const KeyAnswer* answer;
  const std::vector<uint64_t>* loads;
  uint64_t workers;
  uint64_t rows;
  uint64_t idle;
  uint64_t moved;
  uint64_t intermediate_rows;
  uint64_t makespan;
  uint64_t total_work;
  double skew;
};

class Comparison {
 public:
  // The last worker count of `answers` is the baseline's.
  Comparison(const PlanOptions& options, const std::vector<KeyAnswer>& answers)
      : options_(options), baseline_(options, 0, answers[0], answers[0].partitions.back()) {
    for (size_t key = 0; key < answers.size(); ++key) {
      for (size_t i = 0; i + 1 < answers[key].partitions.size(); ++i)
        choices_.emplace_back(options, key, answers[key], answers[key].partitions[i]);
    }
  }

  std::string Json() const {
    nlohmann::ordered_json all = nlohmann::ordered_json::array();
    for (const Choice& choice : choices_) {
      nlohmann::ordered_json heaviest = nlohmann::ordered_json::array();
      for (const auto& [text, rows] : choice.answer->heaviest) heaviest.push_back({{"key", text}, {"rows", rows}});
      all.push_back({{"key", choice.key},
                     {"workers", choice.workers},
                     {"loads", *choice.loads},
                     {"idle_workers", choice.idle},
                     {"skew", choice.skew},
                     {"makespan", choice.makespan},
                     {"total_work", choice.total_work},
                     {"moved", choice.moved},
                     {"intermediate_rows", nullptr},
                     {"baseline_makespan", baseline_.makespan},
                     {"recommended", &choice == &Best(choice.workers, &Choice::makespan)},
                     {"distinct_keys", choice.answer->distinct},
                     {"heaviest_keys", heaviest},
                     {"hash", HashName()},
                     {"task_overhead", options_.task_overhead},
                     {"network_cost", options_.network_cost}});
      if (options_.question.group_by) all.back()["intermediate_rows"] = choice.intermediate_rows;
    }
    std::string text = "[";
    for (const auto& one : all)
      text += (text.size() > 1 ? ",\n" : "\n") + one.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    return text + "\n]\n";
  }

  static arrow::Fields Columns() {
    return {{"key", Type::kText},          {"workers", Type::kInt},     {"loads", Type::ListOf(Type::kInt)},
            {"idle_workers", Type::kInt},  {"skew", Type::kDouble},     {"makespan", Type::kInt},
            {"total_work", Type::kInt},    {"moved", Type::kInt},       {"intermediate_rows", Type::kInt},
            {"distinct_keys", Type::kInt}, {"recommended", Type::kBool}};
  }

  void AddRowsTo(arrow::TableBuilder& table, Worker& worker) const {
    const auto of = [](auto value) { return Scalar::Of(value); };
    for (const Choice& choice : choices_) {
      Buffer loads;
      for (const uint64_t load : *choice.loads) AppendItem(loads, Type::kInt, of(load));
      const Int is_best = &choice == &Best(choice.workers, &Choice::makespan) ? 1 : 0;
      table.AddRow(worker,
                   std::array{of(std::string_view(choice.key)), of(choice.workers), of(loads.view()), of(choice.idle),
                              of(choice.skew), of(choice.makespan), of(choice.total_work), of(choice.moved),
                              options_.question.group_by ? of(choice.intermediate_rows) : Scalar(),
                              of(uint64_t{choice.answer->distinct}), of(is_best)});
    }
  }

  std::string Text() const {
    std::string text = Premises() + "\n\n" + Figures();
    if (baseline_.rows == 0) return text + "\nThere are no rows, so no key is better than another.\n";
    for (size_t i = 0; i < choices_.size(); ++i) {
      if (i == 0 || choices_[i].answer != choices_[i - 1].answer) text += Heaviest(choices_[i]);
      if (choices_[i].workers > 1) text += Bars(choices_[i]);
    }
    for (const Choice& choice : choices_) {
      if (choice.answer == choices_[0].answer && choice.workers > 1) text += Recommendation(choice.workers);
    }
    return text;
  }

  std::string ToPage() const {
    Html body(
        "<section><p>This is a prediction, not a run. {}</p><p>A worker's load is the rows that the key gives it. Skew "
        "is the largest load over "
        "the mean. Makespan is the cost for the slowest worker, which is when the job could end, and total work is "
        "that of all rows, without the tasks.</p></section>",
        Premises());
    if (baseline_.rows == 0) body += Html("<p>There are no rows, so no key is better than another.</p>");
    for (const Choice& choice : choices_) {
      if (choice.answer != choices_[0].answer || baseline_.rows == 0) continue;
      body +=
          choice.workers > 1
              ? SideBySide(choice.workers)
              : Section("On 1 worker", "Any key will do. The makespan is " + FormatCount(choice.makespan) + ".", {});
    }
    return Page("Partition keys compared", options_.command, body);
  }

 private:
  std::string Premises() const {
    return fmt::format("{}, hash {}. Costs are in rows: a task costs {}, and moving a row {}.",
                       FormatCountOf(baseline_.rows, "row"), HashName(), options_.task_overhead, options_.network_cost);
  }

  Html SideBySide(uint64_t workers) const {
    const auto on_these = [&](const Choice& choice) { return choice.workers == workers; };
    uint64_t most = 0;
    for (const Choice& choice : choices_ | std::views::filter(on_these))
      most = std::max(most, std::ranges::max(*choice.loads));
    const Chart::Axis y = Chart::Axis::OfCounts("rows", static_cast<double>(most));
    Html rows;
    Html charts;
    for (const Choice& choice : choices_ | std::views::filter(on_these)) {
      rows += Html(R"(<tr class="{}"><td class="words">{})", &choice == &Best(workers, &Choice::makespan) ? "best" : "",
                   choice.key);
      const std::vector<std::string> cells = CellsOf(choice);
      for (const std::string& cell : std::span(cells).subspan(1)) rows += Html("<td>{}", cell);
      std::vector<WorkerBar> bars;
      for (const uint64_t load : *choice.loads)
        bars.push_back({static_cast<double>(load), FormatCount(load), fmt::format("worker {}", bars.size())});
      charts += Section(choice.key, Heaviest(choice), WorkerChart(y, bars));
    }
    std::vector<std::string> headings = Headings();
    headings[0] = "Key";
    const Html advice(R"(<p class="account">{}</p>)", Recommendation(workers));
    return Html(R"({}<div class="pair">{}</div>)",
                Section("On " + FormatCountOf(workers, "worker"), "", Html("{}{}", advice, Table(headings, rows))),
                charts);
  }

  std::string_view HashName() const { return options_.question.hash == Hash::kEngine ? "engine" : "fnv1a"; }

  // The least by `measure`. The other measures break ties, and then the order in which the keys were given.
  const Choice& Best(uint64_t workers, uint64_t Choice::* measure) const {
    return *std::ranges::min_element(choices_, {}, [&](const Choice& one) {
      return std::tuple(one.workers != workers, one.*measure, one.makespan, one.total_work, one.intermediate_rows);
    });
  }

  std::vector<std::string> Headings() const {
    std::vector<std::string> headings = {"Workers", "Idle", "Skew", "Makespan", "Speed-up", "Total work"};
    if (options_.question.from) headings.emplace_back("Moved");
    if (options_.question.group_by) headings.emplace_back("Intermediate rows");
    return headings;
  }

  std::vector<std::string> CellsOf(const Choice& choice) const {
    std::vector<std::string> cells = {FormatCount(choice.workers),
                                      FormatCount(choice.idle),
                                      fmt::format("{:.4f}", choice.skew),
                                      FormatCount(choice.makespan),
                                      fmt::format("{:.2f}", SpeedUp(choice)),
                                      FormatCount(choice.total_work)};
    if (options_.question.from) cells.push_back(FormatCount(choice.moved));
    if (options_.question.group_by) cells.push_back(FormatCount(choice.intermediate_rows));
    return cells;
  }

  std::string Figures() const {
    std::vector<TextTable::Heading> headings = {{"Key"}};
    for (const std::string& heading : Headings()) headings.push_back({heading, TextTable::Align::kRight});
    TextTable table(headings);
    const auto add = [&](const std::string& name, const Choice& choice) {
      std::vector<std::string> cells = CellsOf(choice);
      cells.insert(cells.begin(), name);
      table.AddRow(std::move(cells));
    };
    add("(any)", baseline_);
    for (const Choice& choice : choices_) {
      if (choice.workers > 1) add(choice.key, choice);
    }
    return table.Render();
  }

  double SpeedUp(const Choice& choice) const {
    return choice.makespan == 0 ? 1 : static_cast<double>(baseline_.makespan) / static_cast<double>(choice.makespan);
  }

  static std::string Heaviest(const Choice& choice) {
    std::vector<std::string> keys;
    keys.reserve(choice.answer->heaviest.size());
    for (const auto& [text, rows] : choice.answer->heaviest) {
      keys.push_back(fmt::format("{} {}", Excerpt(text),
                                 FormatPercent(static_cast<double>(rows) / static_cast<double>(choice.rows))));
    }
    return fmt::format("\n{} has {}; the heaviest: {}\n", choice.key, FormatCountOf(choice.answer->distinct, "value"),
                       fmt::join(keys, ", "));
  }

  // Of many workers, only the heaviest and the lightest.
  static std::string Bars(const Choice& choice) {
    constexpr size_t kAllShown = 16;
    constexpr size_t kAtEachEnd = 4;
    constexpr uint64_t kLongestBar = 40;
    const std::vector<uint64_t>& loads = *choice.loads;
    std::vector<size_t> order(loads.size());
    std::iota(order.begin(), order.end(), 0);
    const bool cut = loads.size() > kAllShown;
    if (cut) std::ranges::stable_sort(order, std::greater(), [&](size_t worker) { return loads[worker]; });
    TextTable table({{fmt::format("Worker of {}", loads.size()), TextTable::Align::kRight},
                     {"Rows", TextTable::Align::kRight},
                     {""}});
    const uint64_t most = std::ranges::max(loads);
    for (size_t i = 0; i < order.size(); ++i) {
      if (cut && i == kAtEachEnd) table.AddRow({"...", "", ""});
      if (cut && i >= kAtEachEnd && i + kAtEachEnd < order.size()) continue;
      const uint64_t load = loads[order[i]];
      table.AddRow(
          {std::to_string(order[i]), FormatCount(load), std::string((load * kLongestBar + most - 1) / most, '#')});
    }
    return table.Render();
  }

  std::string Recommendation(uint64_t workers) const {
    const Choice& best = Best(workers, &Choice::makespan);
    std::string text = fmt::format("\nRecommended on {} workers: {}, with makespan {} against {} on one worker.\n",
                                   workers, best.key, FormatCount(best.makespan), FormatCount(baseline_.makespan));
    if (best.makespan >= baseline_.makespan) text += "  But no key beats one worker.\n";
    bool costs = false;
    for (const auto& [name, measure] : {std::pair("total work", &Choice::total_work),
                                        {"intermediate rows", &Choice::intermediate_rows},
                                        {"idle workers", &Choice::idle}}) {
      const Choice& other = Best(workers, measure);
      if (other.*measure == best.*measure) continue;
      costs = true;
      text += fmt::format("  It costs in {}: {}, where {} has {}.\n", name, FormatCount(best.*measure), other.key,
                          FormatCount(other.*measure));
    }
    if (!costs && options_.question.keys.size() > 1) text += "  No other key does better on any measure.\n";
    return text;
  }

  const PlanOptions& options_;
  const Choice baseline_;
  std::vector<Choice> choices_;
};

}  // namespace

void ComparePartitionKeys(Job& job, const KeySource& source, PlanOptions options) {
  options.question.worker_counts.push_back(1);
  OutputFile* const page = options.report.empty() || !job.is_first_rank() ? nullptr : &job.CreateOutput(options.report);
  const std::vector<KeyAnswer> answers = CountPartitions(job.cluster(), source, options.question);
  if (job.gives_tables()) job.tables().push_back(job.MakeTable(Comparison::Columns()));
  if (!job.is_first_rank()) return;
  const Comparison comparison(options, answers);
  if (page != nullptr) page->Write(job.main_worker(), comparison.ToPage());
  if (job.gives_tables()) return comparison.AddRowsTo(job.tables().back(), job.main_worker());
  job.CreateOutput(std::string(kStandardOutput))
      .Write(job.main_worker(), options.json ? comparison.Json() : comparison.Text());
}

}  // namespace muster::planning

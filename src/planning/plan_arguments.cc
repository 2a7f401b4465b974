#include <numeric>

#include "base/text.h"
#include "job/gather_profile.h"
#include "planning/plan.h"

namespace muster::planning {
namespace {

// Commas divide them, except inside double quotes.
KeyColumns ColumnsOf(const std::string& list) {
  KeyColumns columns(1);
  bool quoted = false;
  for (const char c : list) {
    quoted ^= c == '"';
    c == ',' && !quoted ? columns.emplace_back() : columns.back() += c;
  }
  for (std::string& column : columns) {
    column = std::string(TrimBlanks(column));
    if (column.empty()) throw UsageError(Excerpt(list) + " is not a list of columns, such as region,period");
  }
  return columns;
}

}  // namespace

PlanOptions ReadPlanArguments(Arguments arguments, JobOptions& job_options) {
  constexpr uint64_t kMostLoads = 262'144;
  constexpr size_t kMostKeys = 64;
  PlanOptions options;
  Question& question = options.question;
  CommandLine line("muster plan",
                   "Predicts how evenly each key would divide the rows among workers, and at what cost.");
  line.AddList({"INPUT", "", "What muster sql reads: files, or one call such as \"read_edges('graph.txt')\"", true},
               options.inputs);
  line.Add(
      {"--key", "COLS", "A column or JSON path, or several with commas. Repeat it to compare keys", true},
      [&](const std::string& list) { question.keys.push_back(ColumnsOf(list)); }, -1);
  line.AddCounts({"--workers", "N,...", "The numbers of workers to predict for", true}, 65'536, question.worker_counts);
  line.Add({"--group-by", "COLS", "Also count the partial results that grouping by these would send"},
           [&](const std::string& list) { question.group_by = ColumnsOf(list); });
  line.Add({"--from", "COLS", "The key that the rows are divided by now; prices the shuffle"},
           [&](const std::string& list) { question.from = ColumnsOf(list); });
  line.AddChoice({"--hash", "engine|fnv1a", "How a key chooses its worker (default: engine, as muster does)"},
                 question.hash);
  line.AddCount({"--task-overhead", "N", "The cost of a task, in rows (default: 50)"}, 0, 1'000'000'000'000,
                options.task_overhead);
  line.AddCount({"--network-cost", "N", "The cost of moving a row, in rows (default: 3)"}, 0, 1'000'000,
                options.network_cost);
  line.AddFlag("--json", "Print JSON instead of tables", options.json);
  job_options.AddRecordsTo(line);
  job_options.AddEncodingTo(line);
  job_options.AddTo(line);
  line.Parse(arguments);

  const uint64_t workers = std::accumulate(question.worker_counts.begin(), question.worker_counts.end(), uint64_t{0});
  if (question.keys.size() > kMostKeys || question.keys.size() * workers > kMostLoads) {
    throw UsageError("the limits are 64 keys, and 262,144 for the keys times the sum of --workers");
  }
  // The timing of this command would pass for the prediction.
  options.report = std::exchange(job_options.run_files.report, "");
  options.command = job_options.is_hosted ? job_options.command : OwnCommand();
  job_options.can_resume = false;
  return options;
}

}  // namespace muster::planning

// Any script gives a plan or a message. Nothing is run. It has the table t.
#include "job/job.h"
#include "readings.h"
#include "sql/bind/binder.h"
#include "sql/optimise/optimiser.h"
#include "sql/parse/refusal.h"
#include "sql/plan/explain.h"

namespace muster::sql {
namespace {

constexpr std::string_view kTable = R"(SELECT range AS id, range % 3 AS k, range / 2 AS x, 'v' || range AS s,
    DATE '2024-01-31' + range AS d, [range, 1] AS l, {'a': range} AS o, to_json([range]) AS j FROM range(5))";

// As the name of a table: to standard input, or to other folders.
bool MayLeadElsewhere(const std::string& text) {
  return text == "-" || text.find_first_of("/~*?") != std::string::npos || text.starts_with('.');
}

void PlanAll(Job& job, const std::string& script) {
  Catalog catalog(job);
  catalog.definitions().push_back({{"t"}, Parse(std::string(kTable), {})[0].query});
  for (const Statement& statement : Parse(script, {.values = {{"p", Parameters::Text("1")}}})) {
    if (!statement.query || std::ranges::any_of(statement.strings, MayLeadElsewhere)) continue;
    Plan plan;
    const Table table = Bind(plan, catalog, *statement.query);
    Nodes roots = {table.node};
    Optimise(job, plan, roots, true);
    Explain(plan, roots[0], table.exprs());
  }
}

}  // namespace
}  // namespace muster::sql

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace muster;  // NOLINT(google-build-using-namespace)
  static const std::unique_ptr<SpillStore> spill = OpenSpillStore("");
  static Console console("fuzz");
  const std::string script(data, size);
  try {
    Job job({testing::FuzzCluster(), *spill}, {}, console);
    sql::PlanAll(job, script);
  } catch (const sql::Refusal& refusal) {
    sql::Locate(script, refusal);
  } catch (const sql::PivotValuesNeeded&) {  // NOLINT(bugprone-empty-catch)
  } catch (const Error&) {                   // NOLINT(bugprone-empty-catch)
  }
  return 0;
}

#include "sql/sql.h"

#include <fnmatch.h>

#include <filesystem>

#include <fmt/core.h>

#include "cluster/collectives.h"
#include "exec/checkpoint.h"
#include "sql/bind/tables/made_tables.h"
#include "sql/optimise/optimiser.h"
#include "sql/parse/refusal.h"
#include "sql/plan_text.h"
#include "sql/result_form.h"
#include "sql/run/executor.h"
#include "sql/run/result_writer.h"
#include "storage/file_identity.h"
#include "storage/input/input_file.h"

namespace muster::sql {
namespace {

using StatementKind = Statement::Kind;

std::string FullPath(const std::string& path) { return std::filesystem::absolute(path).lexically_normal(); }

// Whether `statement` may read what `copy` writes: as a file, in a folder, or through a glob.
bool MayRead(const Statement& statement, const Statement& copy) {
  const std::string written = FullPath(copy.path);
  return std::ranges::any_of(statement.strings, [&](const std::string& text) {
    if (text.empty() || text == statement.path) return false;
    const std::string read = FullPath(text);
    return fnmatch(read.c_str(), written.c_str(), FNM_LEADING_DIR) == 0 || read.starts_with(written + '/') ||
           (written.ends_with('/') && read.starts_with(written)) || (read.ends_with('/') && written.starts_with(read));
  });
}

bool Explains(const Statement& statement) {
  return statement.kind == StatementKind::kExplain || statement.kind == StatementKind::kExplainAnalyze;
}
bool HasOutput(const Statement& statement) { return statement.kind <= StatementKind::kExplainAnalyze; }

bool WaitsFor(const Statement& statement, const Statement& earlier) {
  if (earlier.kind == StatementKind::kCreateTable || earlier.kind == StatementKind::kPragma) return true;
  return earlier.kind == StatementKind::kCopy && (MayRead(statement, earlier) || statement.path == earlier.path);
}

// One statement in one pass.
struct Bound {
  const Statement& statement;
  Table table;  // Without a node, if nothing is to be worked out.
  std::shared_ptr<StoredRows> stored;
  std::string lead;  // Before its output.
  std::optional<ResultWriter> writer;
};

class Script {
 public:
  Script(Job& job, const Options& options) : job_(job), options_(options), catalog_(job, options.tables) {}

  void Run() {
    std::vector<Statement> all = Parse(options_.script, options_.parameters);
    std::vector<std::string> of_views;
    for (Statement& statement : all) {
      DestinationOf(statement);  // Refuses before any work is done.
      if (statement.kind == StatementKind::kCreateView)
        std::ranges::copy(statement.strings, std::back_inserter(of_views));
      if (statement.kind != StatementKind::kCreateView)
        std::ranges::copy(of_views, std::back_inserter(statement.strings));
    }
    for (auto first = all.begin(), last = first; first != all.end(); first = last) {
      while (last != all.end() &&
             std::none_of(first, last, [&](const Statement& earlier) { return WaitsFor(*last, earlier); }))
        ++last;
      RunTogether({first, last});
      if (last == all.end()) break;
      if (last[-1].kind == StatementKind::kPragma) optimises_ = last[-1].name.name == "enable_optimizer";
      job_.PublishProvisionally(main_output_ ? main_output_->ordered.file() : nullptr);
      for (Source& source : catalog_.sources()) source.Retire();
      catalog_.pivot_values().clear();
    }
  }

 private:
  Destination DestinationOf(const Statement& statement) const {
    if (statement.kind == StatementKind::kPragma && statement.name.name != "enable_optimizer" &&
        statement.name.name != "disable_optimizer")
      throw Refusal{
          "there are PRAGMA disable_optimizer and enable_optimizer; other settings are options of the command",
          statement.at};
    try {
      Destination destination = statement.kind == StatementKind::kCopy
                                    ? Destination::OfCopy(statement.path, statement.options)
                                    : options_.out;
      destination.spreadsheet_safe = options_.out.spreadsheet_safe;
      return destination;
    } catch (Refusal& refusal) {
      if (refusal.at == Refusal::kNoPlace) refusal.at = options_.script.find(statement.path, statement.query->at);
      throw;
    }
  }

  void RunTogether(std::span<const Statement> statements) {
    Executor executor(job_, catalog_);
    std::vector<Output> outputs;
    std::deque<JsonColumns> json_columns(statements.size());
    const size_t defined = catalog_.definitions().size();
    while (true) {
      for (Source& source : catalog_.sources()) source.BeginPass();
      catalog_.definitions().resize(defined);
      Plan plan;
      std::deque<Bound> bound;
      try {
        for (size_t i = 0; i < statements.size(); ++i)
          BindStatement(plan, json_columns[i], bound.emplace_back(statements[i]));
      } catch (const PivotValuesNeeded& needed) {
        FindPivotValues(executor, plan, needed);
        continue;
      }
      // Once the inputs are known, which they may not replace; before the work, so that a bad path shows at once.
      while (outputs.size() < statements.size()) {
        const Statement& statement = statements[outputs.size()];
        outputs.push_back(HasOutput(statement) ? OpenOutput(statement) : Output());
      }
      const auto holds = [&] {
        return std::ranges::count_if(json_columns, [&](JsonColumns& columns) { return !columns.Held(job_); }) == 0;
      };
      OptimiseAll(plan, bound);
      std::vector<Graph::State> lessons;
      for (JsonColumns& columns : json_columns) columns.AddLessonsTo(lessons);
      executor.set_findings(std::move(lessons));
      if (RunPass(executor, plan, bound, outputs, holds)) return;
      std::ranges::for_each(json_columns, &JsonColumns::Forget);
    }
  }

  void BindStatement(Plan& plan, JsonColumns& json_columns, Bound& bound) {
    const Statement& statement = bound.statement;
    if (statement.kind == StatementKind::kPragma) return;
    if (!HasOutput(statement)) return Define(plan, bound);
    bound.table = Bind(plan, catalog_, *statement.query);
    const Destination destination = DestinationOf(statement);
    if (!destination.MakeSink()->is_text()) json_columns.Convert(plan, bound.table);
    if (!destination.partition_by.empty()) Partition(plan, bound.table, destination.partition_by);
  }

  void Define(Plan& plan, Bound& bound) {
    const Statement& statement = bound.statement;
    bool exists = false;
    for (const auto& [alias, view, table] : catalog_.definitions()) {
      if (EqualsIgnoringCase(alias.name, statement.name.name)) exists = view || table;
    }
    if (exists != (statement.kind == StatementKind::kDrop) && !statement.replaces) {
      if (statement.if_possible) return;
      throw Refusal{exists
                        ? fmt::format("{} has been made already; write CREATE OR REPLACE", Excerpt(statement.name.name))
                        : fmt::format("there is no view or table {}", Excerpt(statement.name.name)),
                    statement.at};
    }
    Definition definition{statement.name};
    // A view is bound too, so that its faults show where it is made.
    Table table = statement.query ? Bind(plan, catalog_, *statement.query) : Table();
    Rename(table, statement.name, statement.at);
    if (statement.kind == StatementKind::kCreateView) definition.view = statement.query;
    if (statement.kind == StatementKind::kCreateTable) {
      definition.table = std::make_shared<StoredTable>();
      PrepareToStore(plan, bound.table = std::move(table), *definition.table);
      bound.stored = definition.table->rows;
    }
    catalog_.definitions().push_back(std::move(definition));
  }

  void OptimiseAll(Plan& plan, std::deque<Bound>& bound) const {
    Nodes roots;
    for (const Bound& one : bound) {
      if (one.table.node != nullptr) roots.push_back(one.table.node);
    }
    Optimise(job_, plan, roots, optimises_);
    for (auto root = roots.begin(); Bound & one : bound) one.table.node = one.table.node != nullptr ? *root++ : nullptr;
  }

  void FindPivotValues(Executor& executor, Plan& plan, const PivotValuesNeeded& needed) {
    Nodes roots = {needed.values.node};
    Optimise(job_, plan, roots, optimises_);
    const Exprs columns = needed.values.exprs();
    StoredRows rows;
    executor.set_findings({});
    if (!executor.Run(plan, {Storing(roots[0], columns, rows)})) return;
    if (job_.checkpoint() != nullptr) job_.checkpoint()->KeepToTheEnd(rows.kept->leases);
    Buffer mine;
    for (int thread = 0; thread < job_.cluster().threads(); ++thread)
      (*rows.kept)[job_.cluster().worker(thread)].Drain(job_.main_worker(),
                                                        [&](std::string_view block) { mine.Append(block); });
    std::vector<std::string>& values = catalog_.pivot_values()[needed.key];
    Unpacker unpacker(CarriedFields(columns));
    for (const std::string& theirs : AllGather(job_.network(), job_.main_worker(), mine.view())) {
      for (const Buffer padded(theirs); const Row row : Rows(padded.view())) {
        unpacker.Unpack(row.value().data());
        values.emplace_back(*unpacker.last().as<Text>());
      }
    }
    std::ranges::sort(values);
  }

  std::vector<Result> ResultsFor(std::deque<Bound>& bound, std::span<const Output> outputs, size_t& printed) {
    std::vector<Result> results;
    for (size_t i = 0; i < bound.size(); ++i) {
      Bound& one = bound[i];
      if (one.stored) results.push_back(Storing(one.table.node, one.table.exprs(), *one.stored));
      if (!HasOutput(one.statement)) continue;
      const bool copies = one.statement.kind == StatementKind::kCopy;
      const bool is_next = copies || printed == 0;
      const bool follows = !copies && printed_ + printed++ > 0;
      one.lead = follows && outputs[i].destination.format->name != "json" ? "\n" : "";
      if (one.statement.kind == StatementKind::kExplain) continue;
      if (!Explains(one.statement)) one.writer.emplace(job_, one.table, outputs[i], one.lead, is_next);
      const auto add_sink = [&one](const Wiring& wiring) -> ChunkSink& {
        return one.writer ? one.writer->AddSink(wiring) : AddFanOut(wiring, {});
      };
      results.push_back(
          {one.table.node, Union(ColumnsOf(one.table.exprs()), ColumnsOf(ExprsOf(one.table.node->order))), add_sink});
    }
    return results;
  }

  bool RunPass(Executor& executor, const Plan& plan, std::deque<Bound>& bound, std::span<const Output> outputs,
               const std::function<bool()>& holds) {
    size_t printed = 0;
    const std::vector<Result> results = ResultsFor(bound, outputs, printed);
    std::optional<StepMeters> meters;
    const auto analyses = [](const Bound& one) { return one.statement.kind == StatementKind::kExplainAnalyze; };
    if (job_.options().wants_profile() || std::ranges::any_of(bound, analyses)) meters.emplace(job_.cluster());
    if (!executor.Run(plan, results, holds, meters ? &*meters : nullptr)) {
      for (Bound& one : bound) {
        if (one.writer) one.writer->Discard();
      }
      return false;
    }
    for (const Source& source : catalog_.sources()) source.CheckNames();
    for (size_t i = 0; i < bound.size(); ++i) {
      if (bound[i].table.node != nullptr) Finish(plan, bound[i], outputs[i], meters ? &*meters : nullptr);
    }
    printed_ += printed;
    return true;
  }

  void Finish(const Plan& plan, Bound& bound, const Output& output, StepMeters* meters) {
    constexpr size_t kMostProfiledSteps = 2000;
    if (bound.writer) bound.writer->Finish();
    if (bound.stored) CountStored(job_, *bound.stored);
    if (meters == nullptr && !Explains(bound.statement)) return;
    const std::vector<ExplainedStep> steps = Explain(plan, bound.table.node, bound.table.exprs());
    std::string text = TextOf(steps);
    if (meters != nullptr && bound.statement.kind != StatementKind::kExplain) {
      meters->ChargeAll(nullptr);
      const std::vector<StepProfile> totals = meters->Totals(steps);
      text = TextOf(totals);
      std::copy_n(totals.begin(), std::min(totals.size(), kMostProfiledSteps - job_.steps().size()),
                  std::back_inserter(job_.steps()));
    }
    if (!Explains(bound.statement)) return;
    if (output.destination.is_of_host()) return GiveLines(text);
    if (job_.is_first_rank()) output.ordered.file()->Write(job_.main_worker(), bound.lead + text);
  }

  void GiveLines(std::string_view text) {
    job_.tables().clear();
    arrow::TableBuilder& table = job_.tables().emplace_back(job_.MakeTable({{"plan", Type::kText}}));
    for (size_t end = 0; job_.is_first_rank() && !text.empty(); text.remove_prefix(end + 1)) {
      end = text.find('\n');
      table.AddRow(job_.main_worker(), std::array{Scalar::Of(text.substr(0, end))});
    }
  }

  Output OpenOutput(const Statement& statement) {
    const Destination destination = DestinationOf(statement);
    const std::unique_ptr<TableSink> sink = destination.MakeSink();
    const std::string& path = destination.path;
    if (statement.kind == StatementKind::kCopy) {
      if (main_output_ && IsSameFile(path, options_.out.path)) throw Refusal{"COPY and --out name the same file"};
      if (destination.partition_by.empty()) return {destination, {job_, path, sink->extension()}};
      return {
          destination,
          {},
          job_.is_first_rank() ? &job_.CreateFolder(path, NameOfPartitionFile(*sink), destination.overwrite) : nullptr};
    }
    if (destination.is_of_host()) return {destination, OrderedOutput(path.ends_with('/'))};
    if (Explains(statement) && sink->encoder() != nullptr)
      throw Refusal{"EXPLAIN writes plain text, which --out is not", statement.query->at};
    if (!main_output_) {
      main_output_.emplace(Output{destination, {job_, path, sink->extension()}});
    } else if (path.ends_with('/') || !sink->is_text()) {
      throw Refusal{fmt::format("only one result can go to {}; use COPY for the others",
                                sink->is_text() ? "the parts of --out DIR/" : "a file of this format"),
                    statement.query->at};
    }
    return *main_output_;
  }

  Job& job_;
  const Options& options_;
  Catalog catalog_;
  bool optimises_ = true;
  std::optional<Output> main_output_;
  size_t printed_ = 0;  // Results that have gone to it.
};

}  // namespace

void RunScript(Job& job, const Options& options) {
  const std::string given = options.script + options.parameters.Spelling();
  const std::string alike = given + (options.out.is_of_host() ? options.out.path : "");
  if (Broadcast(job.network(), job.main_worker(), alike) != alike)
    throw UsageError("the ranks were given different queries");
  job.RequireUnchanged("the query", given);
  // Rows are saved as text if they need no sorting. A tab in place of a comma shows in the extension.
  job.RequireUnchanged("the format or the compression of the output",
                       std::string(options.out.format->name) + options.out.MakeSink()->extension());
  try {
    Script(job, options).Run();
  } catch (const Refusal& refusal) {
    throw Locate(options.script, refusal);
  }
}

}  // namespace muster::sql

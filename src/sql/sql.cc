#include "sql/sql.h"

#include <fnmatch.h>

#include <filesystem>

#include <fmt/core.h>

#include "sql/parse/script.h"
#include "sql/result_form.h"
#include "sql/run/executor.h"
#include "sql/run/result_writer.h"
#include "storage/file_identity.h"
#include "storage/input/input_file.h"

namespace muster::sql {
namespace {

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

// A table of the names and types of the columns of `table`, and of the paths inside them.
Table DescriptionOf(Plan& plan, const Table& table) {
  constexpr size_t kMostPaths = 2000;
  std::vector<const Node*> rows;
  std::vector<Exprs> cells;
  const auto add = [&](const std::string& name, Type type) {
    rows.push_back(plan.OneRow());
    cells.push_back(
        {plan.exprs().Constant(Type::kText, Text(name)), plan.exprs().Constant(Type::kText, Text(NameOf(type)))});
  };
  for (const auto& [name, expr, hidden, starred] : table.columns) {
    add(name, expr->type);
    if (expr->type != Type::kJson || expr->origin == nullptr) continue;
    const Shape& shape = *expr->origin->shape;
    for (const Shape* inner : shape.Descendants()) {
      if (rows.size() < kMostPaths) add(name + inner->Path().substr(shape.Path().size()), TypeOf(inner->reading()));
    }
  }
  Exprs results;
  const Node* const node = plan.UnionAll(std::move(rows), std::move(cells), results);
  return {.columns = {{"column_name", results[0]}, {"column_type", results[1]}}, .node = node};
}

Exprs Shown(const Table& table) {
  Exprs shown;
  for (const NamedExpr& column : table.columns) shown.push_back(column.expr);
  return shown;
}

// One statement in one pass.
struct Bound {
  Table table;
  std::string explanation;
  std::optional<ResultWriter> writer;
};

class Script {
 public:
  Script(Job& job, const Options& options) : job_(job), options_(options) {}

  void Run() {
    const std::vector<Statement> all = Parse(options_.script);
    if (all.empty()) throw Refusal{"the script has no statement"};
    for (const Statement& statement : all) DestinationOf(statement);  // Refuses before any work is done.
    for (auto first = all.begin(), last = first; first != all.end(); first = last) {
      const auto waits_for = [&](const Statement& earlier) {
        return earlier.kind == Statement::Kind::kCopy && (MayRead(*last, earlier) || last->path == earlier.path);
      };
      while (last != all.end() && std::none_of(first, last, waits_for)) ++last;
      RunTogether({first, last});
      if (last != all.end()) job_.PublishProvisionally(main_output_ ? main_output_->ordered.file() : nullptr);
    }
  }

 private:
  Destination DestinationOf(const Statement& statement) const {
    try {
      Destination destination = statement.kind == Statement::Kind::kCopy
                                    ? Destination::OfCopy(statement.path, statement.options)
                                    : options_.out;
      destination.spreadsheet_safe = options_.out.spreadsheet_safe;
      return destination;
    } catch (Refusal& refusal) {
      if (refusal.at == Refusal::kNoPlace) refusal.at = options_.script.find(statement.path, statement.query.at);
      throw;
    }
  }

  void RunTogether(std::span<const Statement> statements) {
    Catalog catalog(job_, pipes_read_);
    Executor executor(job_, catalog);
    std::vector<Output> outputs;
    std::deque<JsonColumns> json_columns(statements.size());
    while (true) {
      for (Source& source : catalog.sources()) source.BeginPass();
      Plan plan;
      std::deque<Bound> bound;
      for (size_t i = 0; i < statements.size(); ++i)
        BindStatement(plan, catalog, statements[i], json_columns[i], bound.emplace_back());
      // Once the inputs are known, which they may not replace; before the work, so that a bad path shows at once.
      while (outputs.size() < statements.size()) outputs.push_back(OpenOutput(statements[outputs.size()]));
      const auto holds = [&] {
        return std::ranges::count_if(json_columns, [&](JsonColumns& columns) { return !columns.Held(job_); }) == 0;
      };
      if (RunPass(executor, plan, statements, bound, outputs, catalog, holds)) return;
      std::ranges::for_each(json_columns, &JsonColumns::Forget);
    }
  }

  void BindStatement(Plan& plan, Catalog& catalog, const Statement& statement, JsonColumns& json_columns,
                     Bound& bound) const {
    bound.table = Bind(plan, catalog, statement.query);
    if (statement.kind == Statement::Kind::kDescribe) bound.table = DescriptionOf(plan, bound.table);
    if (statement.kind == Statement::Kind::kExplain)
      bound.explanation = Explain(plan, bound.table.node, Shown(bound.table));
    const Destination destination = DestinationOf(statement);
    if (!destination.MakeSink()->is_text()) json_columns.Convert(plan, bound.table);
    if (!destination.partition_by.empty()) Partition(plan, bound.table, destination.partition_by);
  }

  bool RunPass(Executor& executor, const Plan& plan, std::span<const Statement> statements, std::deque<Bound>& bound,
               std::span<const Output> outputs, Catalog& catalog, const std::function<bool()>& holds) {
    std::vector<Result> results;
    size_t printed = 0;
    for (size_t i = 0; i < statements.size(); ++i) {
      const bool copies = statements[i].kind == Statement::Kind::kCopy;
      const bool is_next = copies || printed == 0;
      const bool follows = !copies && printed_ + printed++ > 0;
      const std::string lead = follows && outputs[i].destination.format->name != "json" ? "\n" : "";
      if (statements[i].kind == Statement::Kind::kExplain) {
        bound[i].explanation.insert(0, lead);
        continue;
      }
      const Table& table = bound[i].table;
      ResultWriter& writer = bound[i].writer.emplace(job_, table, outputs[i], lead, is_next);
      results.push_back({table.node, Union(ColumnsOf(Shown(table)), ColumnsOf(ExprsOf(table.node->order))),
                         [&writer](const Wiring& wiring) -> ChunkSink& { return writer.AddSink(wiring); }});
    }
    if (!executor.Run(plan, results, holds)) {
      for (Bound& one : bound) {
        if (one.writer) one.writer->Discard();
      }
      return false;
    }
    for (const Source& source : catalog.sources()) source.CheckNames();
    for (size_t i = 0; i < statements.size(); ++i) {
      if (bound[i].writer) {
        bound[i].writer->Finish();
      } else if (job_.is_first_rank()) {
        outputs[i].ordered.file()->Write(job_.main_worker(), bound[i].explanation);
      }
    }
    printed_ += printed;
    return true;
  }

  Output OpenOutput(const Statement& statement) {
    const Destination destination = DestinationOf(statement);
    const std::unique_ptr<TableSink> sink = destination.MakeSink();
    const std::string& path = destination.path;
    if (statement.kind == Statement::Kind::kCopy) {
      if (main_output_ && IsSameFile(path, options_.out.path)) throw Refusal{"COPY and --out name the same file"};
      if (destination.partition_by.empty()) return {destination, {job_, path, sink->extension()}};
      return {destination, {}, job_.is_first_rank() ? &job_.CreateFolder(path, destination.overwrite) : nullptr};
    }
    if (statement.kind == Statement::Kind::kExplain && sink->encoder() != nullptr)
      throw Refusal{"EXPLAIN writes plain text, which --out is not", statement.query.at};
    if (!main_output_) {
      main_output_.emplace(Output{destination, {job_, path, sink->extension()}});
    } else if (path.ends_with('/') || !sink->is_text()) {
      throw Refusal{fmt::format("only one result can go to {}; use COPY for the others",
                                sink->is_text() ? "the parts of --out DIR/" : "a file of this format"),
                    statement.query.at};
    }
    return *main_output_;
  }

  Job& job_;
  const Options& options_;
  std::optional<Output> main_output_;
  size_t printed_ = 0;  // Results that have gone to it.
  std::set<std::string> pipes_read_;
};

}  // namespace

void RunScript(Job& job, const Options& options) {
  try {
    Script(job, options).Run();
  } catch (const Refusal& refusal) {
    throw Locate(options.script, refusal);
  }
}

}  // namespace muster::sql

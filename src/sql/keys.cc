#include "sql/keys.h"

#include <fmt/ranges.h>

#include "formats/values/value_text.h"
#include "sql/bind/binder.h"
#include "sql/optimise/optimiser.h"
#include "sql/parse/refusal.h"
#include "sql/parse/syntax.h"
#include "sql/run/executor.h"

namespace muster::sql {
namespace {

// Marks the refusals that are about a column, and not about the input.
constexpr size_t kAtColumn = Refusal::kNoPlace - 1;

class KeyLane {
 public:
  KeyLane(const Wiring& wiring, const std::vector<Exprs>& keys, RowSink* next) : out_(wiring.cluster(), *next) {
    for (const Exprs& key : keys) fields_.push_back(KeyFields(key));
  }

  void Consume(Worker& worker, Chunk& chunk) {
    std::vector<PackedRows> keys;
    keys.reserve(fields_.size());
    for (const PackedFields& fields : fields_) keys.emplace_back(fields, chunk);
    for (size_t row = 0; row < chunk.rows; ++row) {
      for (const PackedRows& key : keys) AppendRow(out_.block(), key[row], std::string_view());
      out_.FlushIfFull(worker);
    }
  }
  void Finish(Worker& worker) { out_.Finish(worker); }

 private:
  std::vector<PackedFields> fields_;
  RowWriter out_;
};

KeySpeller MakeSpeller(const std::vector<Exprs>& keys) {
  struct Speller {
    std::deque<Unpacker> unpackers;
    Buffer text;
  };
  const auto scratch = std::make_shared<Speller>();
  for (const Exprs& key : keys) scratch->unpackers.emplace_back(KeyFields(key));
  return [&keys, scratch](size_t key, std::string_view packed) {
    Unpacker& unpacker = scratch->unpackers[key];
    unpacker.Unpack(packed.data());
    scratch->text.Clear();
    for (size_t i = 0; i < keys[key].size(); ++i) {
      if (i > 0) scratch->text.Put(',');
      if (unpacker.column(i).present[0] != 0) AppendValue(scratch->text, keys[key][i]->type, unpacker.column(i), 0);
    }
    return scratch->text.view();
  };
}

Query QueryOver(const std::vector<std::string>& inputs) {
  Query query{.select = {{}}, .from = FromItem{.term = {Term::Kind::kCall, std::string(kReadAnything)}}};
  if (inputs.size() == 1 && inputs[0].starts_with("read_") && inputs[0].ends_with(')')) {
    const std::vector<Statement> statements = Parse("SELECT 1 FROM " + inputs[0]);
    query.from = statements.front().query->from;
    if (!query.from || !query.from->sides.empty())
      throw Refusal{"an input is a path, or one call such as read_csv(...)"};
  } else {
    for (const std::string& path : inputs) query.from->term.args.push_back({Term::Kind::kString, path});
  }
  return query;
}

Term ColumnTerm(const std::string& column, Source& source) {
  const auto is_whole_name = [&](const std::string& name) { return EqualsIgnoringCase(name, column); };
  const bool is_path = source.typing() != TableSource::Typing::kCells || column.starts_with('"');
  if (!is_path || std::ranges::any_of(source.shapes().root().SeenMembers(), is_whole_name)) {
    return {Term::Kind::kName, column, kAtColumn};
  }
  std::optional<Term> term;
  for (const JsonStep& step : ParseJsonPath(column)) {
    const auto* key = std::get_if<std::string>(&step);
    if (!term && key == nullptr) break;
    Term outer{!term            ? Term::Kind::kName
               : key != nullptr ? Term::Kind::kField
                                : Term::Kind::kCall,
               key != nullptr ? *key : "[]", kAtColumn};
    if (term) outer.args.push_back(std::move(*term));
    if (key == nullptr)
      outer.args.push_back({Term::Kind::kNumber, std::to_string(std::get<uint32_t>(step)), kAtColumn});
    term = std::move(outer);
  }
  return term.value_or(Term{Term::Kind::kName, column, kAtColumn});
}

// Without the guesses that a query's message makes: all the columns say more.
Error UnknownColumn(const Refusal& refusal, Source& source) {
  constexpr size_t kListed = 60;
  std::vector<std::string> paths;
  for (const Shape* shape : source.shapes().root().Descendants()) {
    if (shape->reading() == Reading::kJson || paths.size() > kListed) continue;
    const std::string path = paths.size() < kListed ? shape->Path() : "...";
    const bool plain = path.size() < 100 &&
                       std::ranges::none_of(path, [](unsigned char c) { return c <= ' ' || c == ',' || c >= 0x7F; });
    paths.push_back(plain ? path : Excerpt(path));
  }
  const size_t guesses = std::min(refusal.cause.find("; did you mean"), refusal.cause.find("; the names are"));
  return UsageError(fmt::format("{}; the columns are {}", refusal.cause.substr(0, guesses), fmt::join(paths, ", ")));
}

bool ReadKeys(Job& job, Catalog& catalog, Executor& executor, Query query, const std::vector<KeyColumns>& keys,
              const AddKeySink& add_sink) {
  Source& source = catalog.sources().front();
  source.BeginPass();
  for (const KeyColumns& key : keys) {
    for (const std::string& column : key) query.select.push_back({ColumnTerm(column, source), "key"});
  }
  Plan plan;
  const Table table = Bind(plan, catalog, query);
  Exprs columns;
  for (const NamedExpr& column : std::span(table.columns).subspan(1)) columns.push_back(plan.Canonical(column.expr));
  Nodes roots = {plan.Project(table.node, columns)};
  Optimise(job, plan, roots, true);
  std::vector<Exprs> exprs(keys.size());
  Exprs all;
  for (size_t key = 0; key < keys.size(); ++key) {
    while (exprs[key].size() < keys[key].size()) exprs[key].push_back(all.emplace_back(columns[all.size()]));
  }
  const auto add_lanes = [&](const Wiring& wiring) -> ChunkSink& {
    return wiring.AddChunkSink<KeyLane>(exprs, &add_sink(wiring.graph, [&] { return MakeSpeller(exprs); }));
  };
  return executor.Run(plan, {{roots[0], ColumnsOf(all), add_lanes}});
}

}  // namespace

KeySource KeysOf(Job& job, const std::vector<std::string>& inputs) {
  return [&job, inputs](const std::vector<KeyColumns>& keys, const AddKeySink& add_sink) {
    Catalog catalog(job);
    try {
      const Query query = QueryOver(inputs);
      Plan opening;
      Bind(opening, catalog, query);
      if (catalog.sources().empty()) throw Refusal{"an input is a path, or one call such as read_csv(...)"};
      Executor executor(job, catalog);
      while (!ReadKeys(job, catalog, executor, query, keys, add_sink)) continue;
      catalog.sources().front().CheckNames();
    } catch (const Refusal& refusal) {
      throw refusal.at == kAtColumn ? UnknownColumn(refusal, catalog.sources().front()) : Error(refusal.cause);
    }
  };
}

}  // namespace muster::sql

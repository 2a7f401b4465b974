// What a script computes, as a graph of relational steps over columns.
//
// A step passes on every column of its inputs, unless it aggregates or unites them. Which are really carried is only
// settled when the plan is run, from what its results need.
#pragma once

#include <variant>

#include "ops/local_join.h"
#include "sql/plan/expr.h"
#include "sql/sources/source.h"

namespace muster::sql {

struct SortKey {
  bool operator==(const SortKey&) const = default;

  const Expr* expr = nullptr;
  bool descending = false;
  bool nulls_first = false;
};
using SortKeys = std::vector<SortKey>;

SortKeys Ascending(const Exprs& exprs);
Exprs ExprsOf(const SortKeys& keys);

struct AggregateCall {
  enum class Kind : uint8_t {
    kCount,  // Of rows, if there is no `arg`.
    kSum,
    kMin,
    kMax,
    kFirst,  // `arg` of the first row in `order` that has a `guard`.
    kSampleVariance,
    kVariance,
    // These need a group's values in order.
    kQuantile,
    kStringAgg,
  };

  bool needs_sorting() const { return kind >= Kind::kQuantile; }
  Exprs inputs() const;
  void ChangeInputs(FunctionRef<const Expr*(const Expr*)> change);
  bool operator==(const AggregateCall&) const = default;

  Kind kind = Kind::kCount;
  const Expr* arg = nullptr;
  const Expr* guard = nullptr;
  SortKeys order;
  bool distinct = false;
  double fraction = 0;
  std::string separator;
  const Expr* result = nullptr;
};

struct Node;

// Where in an input a value comes from, so that its fields can be read and typed too.
struct Origin {
  Source* source = nullptr;
  Shape* shape = nullptr;
  Node* scan = nullptr;  // If the scan can still be asked for more, by `path`.
  JsonPath path;
  const Expr* json = nullptr;  // Otherwise, the value as JSON.
};

struct ScanStep {
  Source* source;
  const Expr* position;
  std::vector<std::pair<const Expr*, Source::Field>> fields;
  Exprs path_columns;  // One for each of the source's.
};

struct OneRowStep {};

// Adds columns, or drops rows.
struct ComputeStep {
  Exprs results;
  Exprs values;
  const Expr* filter = nullptr;
  bool ignores_errors = false;  // Whatever --on-error says.
};

struct AggregateStep {
  Exprs keys;
  Exprs key_results;
  std::vector<AggregateCall> calls;
};

struct JoinStep {
  JoinKind kind;
  Exprs left_keys;
  Exprs right_keys;
};

struct UnnestStep {
  const Expr* list;
  const Expr* item;
  const Expr* ordinal;
};

struct WindowStep {
  enum class Ranking : uint8_t { kRowNumber, kRank, kDenseRank };
  struct Lag {
    const Expr* arg;
    size_t rows;
    const Expr* result;
  };

  bool SortsLike(const WindowStep& other) const {
    return partition == other.partition && order == other.order && backwards == other.backwards && peers == other.peers;
  }
  void ChangeInputs(FunctionRef<const Expr*(const Expr*)> change);

  Exprs partition;
  SortKeys order;
  bool backwards = false;  // Which turns lag into lead.
  size_t peers = 0;        // Rows that agree in this many keys of `order` share a rank and a frame.
  std::vector<std::pair<Ranking, const Expr*>> rankings;
  std::vector<Lag> lags;
  std::vector<AggregateCall> aggregates;
};

struct LimitStep {
  uint64_t offset;
  uint64_t end;
};

struct UnionStep {
  Exprs results;
  std::vector<Exprs> columns;  // Of each input.
};

// All that a step takes are columns, but for a ComputeStep.
struct Node {
  std::variant<ScanStep, OneRowStep, ComputeStep, AggregateStep, JoinStep, UnnestStep, WindowStep, LimitStep, UnionStep>
      step;
  std::vector<const Node*> inputs;
  SortKeys order;                    // Of its rows; no two tie.
  uint64_t bytes = 0;                // A rough size, to choose the side of a join that is indexed.
  size_t number = 0;                 // Above those of its inputs.
  std::vector<const Node*> visible;  // Those whose columns it passes on, itself included.
};

// Makes and owns nodes. Its functions take any expressions, and add the steps that compute them.
class Plan {
 public:
  ExprPool& exprs() { return exprs_; }
  const ExprPool& exprs() const { return exprs_; }
  const Origin* Keep(Origin origin) { return &origins_.emplace_back(std::move(origin)); }
  bool Provides(const Node* node, const Expr* column) const;

  // Those of `needs` that a node takes from one input as they are.
  Exprs PassedOn(const Node* node, size_t input, const Exprs& needs) const;
  // Those, and the columns that it works on.
  Exprs NeedsOfInput(const Node* node, size_t input, const Exprs& needs) const;

  Node* Scan(Source& source);
  // The column in which origin.scan reads the value. `same_as` is for Expr.
  const Expr* Field(const Origin& origin, Reading reading, const Expr* same_as = nullptr);

  // Where a scan reads a column whose type its file declares, if one does.
  std::optional<Origin> StoredAt(const Expr* column) const;

  const Node* OneRow();
  // Replaces each of `values` by a column.
  const Node* Project(const Node* input, Exprs& values, bool ignores_errors = false);
  const Node* Filter(const Node* input, const Exprs& conditions);
  const Node* Sort(const Node* input, SortKeys keys);
  const Node* Limit(const Node* input, uint64_t offset, uint64_t count);
  // Replaces each of `keys` by its result.
  const Node* Aggregate(const Node* input, Exprs& keys, std::vector<AggregateCall> calls);
  const Node* Join(JoinKind kind, const Node* left, const Node* right, const Exprs& conditions);
  // Makes a left join of `matched`, which has any number of rows for each of `left` and was made from it.
  const Node* RejoinUnmatched(const Node* left, const Node* matched);
  const Node* Unnest(const Node* input, UnnestStep step);
  const Node* Window(const Node* input, WindowStep step);
  // Each input has as many `columns`, of the same types. Returns the united ones in `results`.
  const Node* UnionAll(std::vector<const Node*> inputs, std::vector<Exprs> columns, Exprs& results);

  // Text that is equal where all the keys are, nulls included, and sorts as they do.
  const Expr* Packed(const SortKeys& keys);
  // What is compared, grouped or partitioned in place of a value: itself, unless equal values may differ in bytes.
  const Expr* Canonical(const Expr* value);
  const Expr* Equal(const Expr* a, const Expr* b);
  // Whether `value` is one of `constants`, of which none is null. `name` tells those from others.
  const Expr* Among(const Expr* value, std::string name, Column constants);

  // What a condition requires of one column, if that is a range. Its `field` is not set.
  std::optional<std::pair<const Expr*, ScanRequest::Range>> RangeOf(const Expr* condition) const;

 private:
  Node* Add(Node node, const Exprs& results, bool passes_columns = true);
  const Node* ProjectInputs(const Node* input, FunctionRef<void(FunctionRef<const Expr*(const Expr*)>)> change_inputs);
  const Node* JoinOn(JoinKind kind, const Node* left, const Node* right, JoinStep step);
  const Expr* ResultFor(const Expr* value, bool inputs_stay);

  ExprPool exprs_;
  std::deque<Node> nodes_;
  std::deque<Origin> origins_;
  std::map<const Expr*, const Node*> producers_;
  std::map<const Expr*, std::pair<const Expr*, const Expr*>> extremes_;  // Of the constants of Among.
};

// For EXPLAIN: a line for each step.
std::string Explain(const Plan& plan, const Node* node, const Exprs& results);

}  // namespace muster::sql

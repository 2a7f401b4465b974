// What a script computes, as a graph of relational steps over columns.
//
// A step passes on every column of its inputs, unless it aggregates or unites them. Which are really carried is only
// settled when the plan is run, from what its results need. The order of a node's rows is a list of its columns, and
// not the way that the rows happen to flow, so the optimiser can move steps without changing it.
#pragma once

#include <variant>

#include "ops/local_join.h"
#include "sql/plan/expr.h"
#include "sql/sources/source.h"
#include "sql/sources/stored_rows.h"

namespace muster::sql {

struct SortKey {
  bool operator==(const SortKey&) const = default;

  const Expr* expr = nullptr;
  bool descending = false;
  bool nulls_first = false;
};
using SortKeys = std::vector<SortKey>;

SortKeys Ascending(const Exprs& exprs);
SortKeys Reversed(SortKeys keys);
Exprs ExprsOf(const SortKeys& keys);
// `first`, and then those of `second` that can still decide anything.
SortKeys Followed(SortKeys first, const SortKeys& second);

using ChangeExpr = FunctionRef<const Expr*(const Expr*)>;

struct AggregateCall {
  enum class Kind : uint8_t {
    kCount,  // Of rows, if there is no `arg`.
    kSum,
    kMin,
    kMax,
    kFirst,  // `arg` of the first row in `order`.
    kSampleVariance,
    kVariance,
    kCovariance,  // Times the square of the count. `terms` are the other value, and two that add up to the product.
    // These need a group's values in order.
    kQuantile,
    kStringAgg,
    kList,
    kMode,
    kDiscreteQuantile,
  };

  bool needs_sorting() const { return kind >= Kind::kQuantile; }
  // A row in which this is null is left out.
  const Expr* counted() const { return guard != nullptr ? guard : arg; }
  Exprs inputs() const;
  void ChangeInputs(ChangeExpr change);
  bool operator==(const AggregateCall&) const = default;

  Kind kind = Kind::kCount;
  const Expr* arg = nullptr;
  const Expr* guard = nullptr;
  SortKeys order;
  bool distinct = false;
  double fraction = 0;
  std::string separator;
  uint64_t most_items = UINT64_MAX;
  Exprs terms;
  bool ties_go_to_last = false;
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

// Rows that are numbered from 0.
struct SeriesStep {
  const Expr* position;
  uint64_t count;
};

// A table that the script has made.
struct StoredStep {
  std::shared_ptr<StoredRows> rows;
  Exprs columns;
};

// Adds columns, or drops rows. One that does neither marks the end of a query.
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

// A join as a query states it. The optimiser turns each into steps that can run.
struct JoinStep {
  enum class Kind : uint8_t {
    kInner,
    kLeft,
    kFull,
    // These give each left row at most once, and none of the right's columns.
    kSemi,
    kAnti,
    kMark,  // Every left row, and in `mark` whether it has a match.
  };

  Kind kind = Kind::kInner;
  Exprs conditions;
  const Expr* mark = nullptr;
  // For a correlated subquery: the columns that the right side reads but has not got, and their values on the left.
  Exprs parameters;
  Exprs arguments;
};

// The right side is indexed.
struct HashJoinStep {
  JoinKind kind;
  Exprs left_keys;
  Exprs right_keys;
};

struct UnnestStep {
  const Expr* list;
  const Expr* item;
  const Expr* ordinal;
  bool keeps_empty = false;  // A row with no items stays, with nulls.
};

struct WindowStep {
  enum class Ranking : uint8_t { kRowNumber, kRank, kDenseRank };
  struct Lag {
    const Expr* arg;
    size_t rows;
    const Expr* result;
  };

  // Any frame but one from the partition's start to the last of a row's peers. A row is in another's frame if its place
  // is within that one's bounds. Places are the values of `place` or, without that, count sets of peers.
  struct SlidingFrame {
    bool operator==(const SlidingFrame&) const = default;
    struct Bound {
      bool operator==(const Bound&) const = default;

      bool unbounded = false;
      Int offset = 0;
      const Expr* value = nullptr;
    };

    const Expr* place = nullptr;
    Bound first;
    Bound last;
  };

  bool SortsLike(const WindowStep& other) const {
    return partition == other.partition && order == other.order && backwards == other.backwards &&
           peers == other.peers && frame == other.frame;
  }
  void ChangeInputs(ChangeExpr change);

  Exprs partition;
  SortKeys order;
  bool backwards = false;  // Which turns lag into lead.
  size_t peers = 0;        // Rows that agree in this many keys of `order` share a rank and a frame.
  std::vector<std::pair<Ranking, const Expr*>> rankings;
  std::vector<Lag> lags;
  std::vector<AggregateCall> aggregates;
  std::optional<SlidingFrame> frame;              // Then there are only aggregates.
  std::optional<std::pair<Ranking, size_t>> top;  // Rows that rank lower are not used.
};

struct LimitStep {
  uint64_t offset;
  uint64_t end;
};

struct UnionStep {
  Exprs results;
  std::vector<Exprs> columns;  // Of each input.
  size_t passing = 0;          // The columns of that many inputs are passed on too, and are null in the others' rows.
};

// WITH RECURSIVE. The rows of the first input, and then those of the second, again and again while it gives any.
struct RecursiveStep {
  // What the second input reads.
  struct State {
    StoredRows all;
    StoredRows latest;
    Int iteration = 0;
  };

  Exprs results;
  std::vector<Exprs> columns;
  std::shared_ptr<State> state;
};

using Step = std::variant<ScanStep, SeriesStep, StoredStep, ComputeStep, AggregateStep, JoinStep, HashJoinStep,
                          UnnestStep, WindowStep, LimitStep, UnionStep, RecursiveStep>;

// The columns that a step makes; of a scan, not its fields.
Exprs ResultsOf(const Step& step);

// All that a step takes are columns of its inputs, but for a ComputeStep and a JoinStep.
struct Node {
  template <class Kind>
  const Kind* As() const {
    return std::get_if<Kind>(&step);
  }
  bool has_one_row_at_most() const { return order.empty(); }

  Step step;
  std::vector<const Node*> inputs;
  SortKeys order;                    // Of its rows; no two tie.
  size_t number = 0;                 // Above those of its inputs.
  Exprs results;                     // As a set.
  Exprs free;                        // Columns of an outer query that it or its inputs read.
  std::vector<const Node*> visible;  // Those that first made the columns which it passes on.
};
using Nodes = std::vector<const Node*>;

// `roots` and all that they read, inputs first. Nothing is listed below a node for which `is_leaf` holds.
Nodes NodesBelow(const Nodes& roots, const std::function<bool(const Node*)>& is_leaf = {});

}  // namespace muster::sql

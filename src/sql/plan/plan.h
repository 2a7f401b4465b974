#pragma once

#include "sql/plan/steps.h"

namespace muster::sql {

// Makes and owns the nodes of steps.h. Its functions take any expressions, and add the steps that compute them.
class Plan {
 public:
  ExprPool& exprs() { return exprs_; }
  const ExprPool& exprs() const { return exprs_; }
  const Origin* Keep(Origin origin) { return &origins_.emplace_back(std::move(origin)); }

  // Whether the rows of `node` have every column that `expr` reads.
  bool Provides(const Node* node, const Expr* expr) const;
  // The node that first made it, if one has.
  const Node* ProducerOf(const Expr* column) const;

  // Those of `needs` that a node takes from one input as they are.
  Exprs PassedOn(const Node* node, size_t input, const Exprs& needs) const;
  // Those, and the columns that it works on.
  Exprs NeedsOfInput(const Node* node, size_t input, const Exprs& needs) const;

  // Takes a step as it is. Several nodes may make the same columns, if one is to replace another.
  Node* Add(Step step, Nodes inputs, SortKeys order);
  const Node* WithInputs(const Node* node, Nodes inputs) {
    return inputs == node->inputs ? node : Add(node->step, std::move(inputs), node->order);
  }

  Node* Scan(Source& source);
  // The column in which origin.scan reads the value. `same_as` is for Expr.
  const Expr* Field(const Origin& origin, Reading reading, const Expr* same_as = nullptr);

  // Where a scan reads a column whose type its file declares, if one does.
  std::optional<Origin> StoredAt(const Expr* column) const;

  const Node* Series(uint64_t count);
  const Node* OneRow() { return Series(1); }
  // Replaces each of `values` by a column.
  const Node* Project(const Node* input, Exprs& values, bool ignores_errors = false);
  // By a new one, even if it is a column already.
  const Node* Copy(const Node* input, Exprs& values);
  const Node* Filter(const Node* input, const Exprs& conditions);
  const Node* Sort(const Node* input, SortKeys keys);
  const Node* Limit(const Node* input, uint64_t offset, uint64_t count);
  // Replaces each of `keys` by its result. Keys that are equal as JSON are one, unless they count `as_spelt`.
  const Node* Aggregate(const Node* input, Exprs& keys, std::vector<AggregateCall> calls, bool as_spelt = false);
  // Unless the step has parameters, they are the columns that `right` needs from `left`, if any.
  const Node* Join(const Node* left, const Node* right, JoinStep step);
  const Node* Unnest(const Node* input, UnnestStep step);
  const Node* Window(const Node* input, WindowStep step);
  // Adds a column that numbers the rows of each partition, from 1.
  const Node* NumberRows(const Node* input, Exprs partition, SortKeys order, const Expr*& number);
  // Each input has as many `columns`, of the same types. Returns the united ones in `results`.
  const Node* UnionAll(Nodes inputs, std::vector<Exprs> columns, Exprs& results, size_t passing = 0);

  // A column for `value` once it has left its input's record behind.
  const Expr* Detached(const Expr* value) { return ResultFor(value, false); }
  const Expr* Detached(Expr* column, Source* source, Shape* shape);

  // Text that is equal where all the keys are, nulls included, and sorts as they do.
  const Expr* Packed(const SortKeys& keys);
  // What is compared, grouped or partitioned in place of a value: itself, unless equal values may differ in bytes.
  const Expr* Canonical(const Expr* value);
  const Expr* Equal(const Expr* a, const Expr* b);
  // Whether both are null, or have the same bytes.
  const Expr* Same(const Expr* a, const Expr* b);
  // Whether `value` is one of `constants`, of which none is null. `name` tells those from others.
  const Expr* Among(const Expr* value, std::string name, Column constants);

  // What a condition requires of one column, if that is a range. Its `field` is not set.
  std::optional<std::pair<const Expr*, ScanRequest::Range>> RangeOf(const Expr* condition) const;

 private:
  const Node* ProjectInputs(const Node* input, FunctionRef<void(ChangeExpr)> change_inputs);
  const Expr* ResultFor(const Expr* value, bool inputs_stay);
  Exprs FreeColumnsOf(const Node& node) const;

  ExprPool exprs_;
  std::deque<Node> nodes_;
  std::deque<Origin> origins_;
  std::map<const Expr*, const Node*> producers_;
  std::map<const Expr*, std::pair<const Expr*, const Expr*>> extremes_;  // Of the constants of Among.
};

}  // namespace muster::sql

// Subqueries, UNNEST, aggregates and windows. An expression names such a result as a column at once, but the step that
// computes it joins the plan only when the clause that uses it is reached.
#pragma once

#include "sql/bind/binder.h"

namespace muster::sql {

class DeferredSteps {
 public:
  // A clause that cannot hold one kind cannot hold the later ones.
  enum class Kind : uint8_t { kSubquery, kUnnest, kWindow, kAggregate };

  struct Subquery {
    enum class Form : uint8_t { kValue, kArray, kExists, kAny };

    Form form = Form::kValue;
    const Node* rows = nullptr;
    Exprs values;
    // For kAny: what each of the values is compared with, and whether all those comparisons hold.
    Exprs tested;
    const Expr* match = nullptr;
  };

  DeferredSteps(Plan& plan, const Query& query) : plan_(plan), exprs_(plan.exprs()), typer_(plan), query_(query) {}

  // While expressions are bound. `at` is where the script has the step. Those that return a column give the result's.

  const Expr* AddSubquery(Subquery subquery, size_t at);
  void AddUnnest(const UnnestStep& step, size_t at);
  void AddWindow(WindowStep step, const Expr* result, size_t at);
  // Equal calls share one.
  const Expr* AddAggregate(AggregateCall call, size_t at);
  // GROUPING(keys): a bit for each, which is set if a row's grouping set lacks it.
  const Expr* AddGrouping(Exprs keys, size_t at);
  void AddGroupKey(const Expr* key);
  void SetGroupingSets(std::vector<Exprs> sets) { sets_ = std::move(sets); }

  bool IsGroupKey(const Expr* expr) const { return Has(keys_, expr); }
  bool has_aggregates() const { return !aggregates_.empty() || !groupings_.empty(); }
  bool UsesSubquery(const Expr* expr) const { return Find(expr, {Kind::kSubquery}) != nullptr; }
  bool UsesWindowOrUnnest(const Expr* expr) const { return Find(expr, {Kind::kWindow, Kind::kUnnest}) != nullptr; }
  bool UsesWindowOrAggregate(const Expr* expr) const {
    return Find(expr, {Kind::kWindow, Kind::kAggregate}) != nullptr;
  }
  // Refuses `expr` if it uses a step of kind `least` or later. `where` names the clause.
  void Forbid(const Expr* expr, Kind least, std::string_view where) const;

  // While the plan is built, clause by clause. Each adds steps on top of node().

  void StartFrom(const Node* rows) { node_ = rows; }
  // Adds the steps that `expr` uses, and returns it in terms of what node() then provides.
  const Expr* Place(const Expr* expr, size_t at);
  // The conditions without subqueries are tested first.
  void PlaceFilter(const Expr* condition, size_t at);
  void PlaceAggregates();
  void PlaceWindows();
  // Groups by `values`, which must have been placed, and changes them to the groups' columns.
  void PlaceDistinct(Exprs& values);

  const Node* node() const { return node_; }
  bool grouped() const { return ungrouped_ != nullptr; }

 private:
  struct Deferred {
    Kind kind = Kind::kSubquery;
    size_t at = 0;
    Subquery subquery;
    UnnestStep unnest{};
    WindowStep window;
  };

  // The first step of one of those kinds that `expr` uses, or null.
  const Deferred* Find(const Expr* expr, const std::vector<Kind>& kinds) const;
  const Expr* PlaceColumn(const Expr* column, size_t at);

  // subquery_steps.cc
  bool TryAsSemiJoin(const Expr* condition);
  const Expr* PlaceSubquery(const Deferred& deferred);
  const Expr* PlaceAny(const Deferred& deferred);
  const Expr* JoinSubquery(JoinStep::Kind kind, const Node* rows, Exprs conditions, size_t at);

  // grouping_steps.cc
  void PlaceGroupingSets(const Exprs& keys, const std::vector<AggregateCall>& calls);
  void PlaceGroupedWindow(WindowStep window);

  Plan& plan_;
  ExprPool& exprs_;
  Typer typer_;
  const Query& query_;

  std::map<size_t, Deferred> deferred_;  // By the slot of its column.
  std::vector<AggregateCall> aggregates_;
  std::vector<std::pair<const Expr*, Exprs>> groupings_;
  Exprs keys_;
  std::vector<Exprs> sets_;
  const Node* ungrouped_ = nullptr;  // Once the rows are grouped.
  const Node* node_ = nullptr;
  std::map<const Expr*, const Expr*> placed_;
};

}  // namespace muster::sql

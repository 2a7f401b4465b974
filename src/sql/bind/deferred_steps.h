// Subqueries, UNNEST, aggregates and windows. An expression names such a result as a column at once, but the step that
// computes it joins the plan only when the clause that uses it is reached.
#pragma once

#include "sql/bind/binder.h"

namespace muster::sql {

class DeferredSteps {
 public:
  // A clause that cannot hold one kind cannot hold the later ones.
  enum class Kind : uint8_t { kSubquery, kUnnest, kWindow, kAggregate };

  DeferredSteps(Plan& plan, const Query& query) : plan_(plan), exprs_(plan.exprs()), typer_(plan), query_(query) {}

  // While expressions are bound. `at` is where the script has the step.

  // Returns the column for the subquery's one value or, with `tested`, for whether that is among its values.
  const Expr* AddSubquery(Table subquery, const Expr* tested, size_t at);
  void AddUnnest(const UnnestStep& step, size_t at);
  void AddWindow(WindowStep step, const Expr* result, size_t at);
  // Returns the column for its result, which equal calls share.
  const Expr* AddAggregate(AggregateCall call, size_t at);
  void AddGroupKey(const Expr* key);

  bool IsGroupKey(const Expr* expr) const { return Has(keys_, expr); }
  bool has_aggregates() const { return !aggregates_.empty(); }
  bool UsesWindowOrUnnest(const Expr* expr) const;
  bool UsesWindowOrAggregate(const Expr* expr) const;
  // Refuses `expr` if it uses a step of kind `least` or later. `where` names the clause.
  void Forbid(const Expr* expr, Kind least, std::string_view where) const;

  // While the plan is built, clause by clause. Each adds steps on top of node().

  void StartFrom(const Node* rows) { node_ = rows; }
  // Adds the steps that `expr` uses, and returns it in terms of what node() then provides.
  const Expr* Place(const Expr* expr, size_t at);
  void PlaceFilter(const Expr* condition, size_t at);
  // As PlaceFilter, but before any grouping, where a bare IN can be a semi join.
  void PlaceWhere(const Expr* condition, size_t at);
  void PlaceAggregates();
  void PlaceWindows();
  // Groups by `values`, which must have been placed, and changes them to the groups' columns.
  void PlaceDistinct(Exprs& values);

  const Node* node() const { return node_; }
  bool grouped() const { return grouped_; }

 private:
  struct Step {
    Kind kind = Kind::kSubquery;
    size_t at = 0;
    Table subquery;
    const Expr* tested = nullptr;  // For IN.
    UnnestStep unnest{};
    WindowStep window;
  };

  const Expr* PlaceColumn(const Expr* column, size_t at);
  const Expr* PlaceSubquery(const Step& deferred);
  void PlaceGroupedWindow(WindowStep window);

  Plan& plan_;
  ExprPool& exprs_;
  Typer typer_;
  const Query& query_;

  std::map<size_t, Step> deferred_;  // By the slot of its column.
  std::vector<AggregateCall> aggregates_;
  Exprs keys_;
  bool grouped_ = false;
  const Node* node_ = nullptr;
  std::map<const Expr*, const Expr*> placed_;
};

}  // namespace muster::sql

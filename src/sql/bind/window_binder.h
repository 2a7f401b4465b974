// OVER (...), and the functions that only a window has.
#pragma once

#include "sql/bind/term_binder.h"

namespace muster::sql {

inline constexpr std::array<std::string_view, 8> kWindowFunctions = {
    "row_number", "rank", "dense_rank", "lag", "lead", "ntile", "percent_rank", "cume_dist"};

SortKeys BindSortKeys(TermBinder& terms, const std::vector<Ordering>& order);

// For one call that has OVER.
class WindowBinder {
 public:
  WindowBinder(Plan& plan, DeferredSteps& steps, TermBinder& terms, const Term& call);

  // The call is of one of kWindowFunctions.
  const Expr* BindFunction();
  void AddAggregate(const AggregateCall& call);

 private:
  WindowStep BindWindow();
  const Expr* AddRanking(WindowStep::Ranking ranking);
  const Expr* AddCount(bool of_partition);
  const Expr* BindLag();
  const Expr* BindTile();
  void SetSlidingFrame(WindowStep& step, const FrameClause& frame);

  Plan& plan_;
  ExprPool& exprs_;
  Typer typer_;
  DeferredSteps& steps_;
  TermBinder& terms_;
  const Term& call_;
  WindowClause clause_;  // With the named windows that it builds on.
};

}  // namespace muster::sql

// FROM: inputs, joins and UNNEST.
#pragma once

#include "sql/bind/term_binder.h"

namespace muster::sql {

// FROM, before it is known which conditions of WHERE can move into it.
struct FromTree {
  const Node* leaf = nullptr;
  std::vector<FromTree> sides;  // Two for a join; one for UNNEST.
  JoinKind kind = JoinKind::kInner;
  Exprs conditions;
  UnnestStep unnest{};
};

class FromBinder {
 public:
  FromBinder(Scope& scope, DeferredSteps& steps, TermBinder& terms)
      : scope_(scope), steps_(steps), terms_(terms), plan_(scope.plan()), typer_(scope.plan()) {}

  // Adds its tables to the scope.
  FromTree Bind(const FromItem& item);

  // Whether the rows of `tree` have every column that `expr` reads.
  bool Sees(const FromTree& tree, const Expr* expr) const;

  // The plan for its rows that meet `conditions`, which it must see. Each is tested as early as gives the same rows.
  const Node* Build(const FromTree& tree, Exprs conditions);

 private:
  FromTree BindJoin(const FromItem& item);
  FromTree BindLateral(FromTree left, const FromItem& item);
  Table BindTable(const FromItem& item);

  Scope& scope_;
  DeferredSteps& steps_;
  TermBinder& terms_;
  Plan& plan_;
  Typer typer_;
};

}  // namespace muster::sql

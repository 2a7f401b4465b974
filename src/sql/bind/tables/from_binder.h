// FROM: inputs, joins and UNNEST.
#pragma once

#include "sql/bind/term_binder.h"

namespace muster::sql {

class FromBinder {
 public:
  FromBinder(Scope& scope, DeferredSteps& steps, TermBinder& terms)
      : scope_(scope), steps_(steps), terms_(terms), plan_(scope.plan()), typer_(scope.plan()) {}

  // Adds its tables to the scope, and returns their rows.
  const Node* Bind(const FromItem& item);

 private:
  Table BindTable(const FromItem& item);
  Table BindAlone(const FromItem& item);
  Table BindFunction(const Term& call);
  // The list whose items are the rows of `item`; null if it is a table in its own right.
  const Expr* ListOf(const FromItem& item);
  const Node* Unnest(const Node* rows, const Expr* list, const FromItem& item, bool keeps_empty);
  const Node* BindJoin(const FromItem& item);
  Exprs BindConditions(const FromItem& item, size_t first, size_t middle);
  const Expr* MatchColumns(const FromItem& item, const std::string& name, std::span<Table> left, std::span<Table> right,
                           const std::string& comparison);
  const Node* Join(const FromItem& item, const Node* left, const Node* right, Exprs conditions);

  Scope& scope_;
  DeferredSteps& steps_;
  TermBinder& terms_;
  Plan& plan_;
  Typer typer_;
};

}  // namespace muster::sql

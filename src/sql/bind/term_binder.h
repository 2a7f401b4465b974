// From the syntax of an expression to its typed form: names, literals, casts and calls.
#pragma once

#include "sql/bind/deferred_steps.h"
#include "sql/bind/scope.h"

namespace muster::sql {

// Its refusals have the place of the term at fault.
class TermBinder {
 public:
  TermBinder(Scope& scope, DeferredSteps& steps)
      : scope_(scope), steps_(steps), exprs_(scope.plan().exprs()), typer_(scope.plan()) {}

  const Expr* Bind(const Term& term);
  const Expr* BindCondition(const Term& term) { return typer_.Condition(Bind(term)); }
  // Once: it keeps the result in `item`.
  const Expr* BindSelected(SelectedColumn& item);

  // In HAVING, an alias goes before a column of the same name that is no group key.
  bool aliases_first() const { return aliases_first_; }
  void set_aliases_first(bool first) { aliases_first_ = first; }

 private:
  const Expr* BindBare(const Term& term);
  const Expr* BindSubquery(const Term& term);
  const Expr* BindCast(const Term& term);
  const Expr* BindCall(const Term& term);
  const Expr* BindStruct(const Term& term);
  const Expr* BindAddedMonths(const Term& term);
  const Expr* BindName(const std::string& name, size_t at);
  const Expr* BindField(const Term& term);

  Scope& scope_;
  DeferredSteps& steps_;
  ExprPool& exprs_;
  Typer typer_;
  bool aliases_first_ = false;
  std::optional<std::pair<const Expr*, const Expr*>> unnested_;  // The select list's list, and its typed item.
};

}  // namespace muster::sql

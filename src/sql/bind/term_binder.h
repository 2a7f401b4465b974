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
  // The body of `name -> body`, with the name standing for `argument`. Null if the term is no such thing.
  const Expr* BindLambda(const Term& term, const Expr* argument);
  // The item of the select list's UNNEST.
  const Expr* Unnest(const Expr* list, size_t at);

  // Whether it is a column of the FROM of an outer query.
  bool IsOuter(const Expr* column) const;
  const Query& query() const { return scope_.query(); }
  // Of the functions that need more than their arguments' values.
  static std::vector<std::string> FunctionNames();

  // In HAVING, an alias goes before a column of the same name that is no group key.
  bool aliases_first() const { return aliases_first_; }
  void set_aliases_first(bool first) { aliases_first_ = first; }

  Typer& typer() { return typer_; }

 private:
  const Expr* BindBare(const Term& term);
  const Expr* BindSubquery(const Term& term);
  const Expr* BindCast(const Term& term);
  const Expr* BindCall(const Term& term);
  const Expr* BindStruct(const Term& term);
  const Expr* BindOverItems(const Term& term);
  const Expr* BindPlace(const Term& term);
  const Expr* BindNow(const std::string& name);
  const Expr* BindName(const std::string& name, size_t at);
  const Expr* BindField(const Term& term);

  Scope& scope_;
  DeferredSteps& steps_;
  ExprPool& exprs_;
  Typer typer_;
  bool aliases_first_ = false;
  const Expr* chosen_ = nullptr;  // By COLUMNS.
  std::vector<std::pair<std::string, const Expr*>> lambda_arguments_;
  std::optional<std::pair<const Expr*, const Expr*>> unnested_;  // The select list's list, and its typed item.
};

}  // namespace muster::sql

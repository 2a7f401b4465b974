// What the passes need to know of a condition.
#pragma once

#include "sql/plan/plan.h"

namespace muster::sql {

// Whether it may be tested on rows that the query would have dropped before. A cast may not: the join or the filter
// before it may be what guards it.
bool IsSafe(const Expr* expr);

// Whether it has arithmetic on whole numbers or decimals, which IsSafe lets pass.
bool MayOverflow(const Expr* expr);

// Whether it is never true if all the columns that `side` provides are null.
bool RejectsNullsOf(const Plan& plan, const Node* side, const Expr* condition);

// As Conjuncts, but what all the branches of an OR have in common is one of them too.
Exprs FactoredConjuncts(ExprPool& exprs, const Expr* condition);

// For an OR, something that it implies of `side` alone; or null.
const Expr* ImpliedOn(Plan& plan, const Node* side, const Expr* condition);

// A condition of the form `left name right`.
struct Comparison {
  bool is_key() const { return name == "=" || name == kSame; }

  std::string name;
  const Expr* left;
  const Expr* right;
};
using IsOfSide = FunctionRef<bool(const Expr*)>;
std::optional<Comparison> AsComparison(const Expr* condition, IsOfSide is_left, IsOfSide is_right);
std::optional<Comparison> AsComparison(const Plan& plan, const Expr* condition, const Node* left, const Node* right);

}  // namespace muster::sql

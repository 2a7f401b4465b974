#pragma once

#include "base/function_ref.h"
#include "sql/parse/syntax.h"
#include "sql/plan/expr.h"

namespace muster::sql {

// The sets of keys that a GROUP BY stands for, with its ROLLUP, CUBE and GROUPING SETS multiplied out. `bind` is given
// the other terms. Throws Refusal.
std::vector<Exprs> GroupingSetsOf(const Terms& group, FunctionRef<Exprs(const Term&)> bind);

// Whether it has ROLLUP, CUBE or GROUPING SETS.
bool HasGroupingSets(const Terms& group);

}  // namespace muster::sql

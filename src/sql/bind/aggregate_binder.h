// Calls of aggregate and window functions.
#pragma once

#include "sql/bind/term_binder.h"

namespace muster::sql {

// Adds the call to `steps`, and returns its result. Null if `call` is of another function.
const Expr* BindAggregateOrWindow(Plan& plan, DeferredSteps& steps, TermBinder& terms, const Term& call);

bool IsAggregate(const std::string& name);
std::vector<std::string> AggregateAndWindowNames();

}  // namespace muster::sql

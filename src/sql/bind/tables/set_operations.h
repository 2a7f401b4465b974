// UNION, INTERSECT and EXCEPT, and the UNION of WITH RECURSIVE.
#pragma once

#include "sql/bind/scope.h"

namespace muster::sql {

// The branches of `query`, as subqueries of `scope`.
Table BindSetOperation(Scope& scope, const Query& query);

// Nothing if scope.query() is no UNION whose last branch names `alias`.
std::optional<Table> BindRecursion(Scope scope, const Alias& alias);

}  // namespace muster::sql

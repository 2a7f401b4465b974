// PIVOT turns the values of a column into columns, and UNPIVOT turns columns into rows.
#pragma once

#include "sql/bind/scope.h"

namespace muster::sql {

inline constexpr size_t kMostPivotColumns = 2000;

Table BindPivot(Scope& scope, const Table& table, const PivotClause& clause, size_t at);
Table BindUnpivot(Scope& scope, const Table& table, const PivotClause& clause, size_t at);

}  // namespace muster::sql

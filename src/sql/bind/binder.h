// From syntax to a plan: resolves names, and puts a query's clauses in the order in which they work.
#pragma once

#include "sql/parse/syntax.h"
#include "sql/sources/catalog.h"
#include "sql/typing/typer.h"

namespace muster::sql {

struct NamedExpr {
  std::string name;
  const Expr* expr = nullptr;
  bool hidden = false;  // A USING column that another stands for, unless its table is named.
  bool starred = true;
  bool merged = false;  // That other, where it is not simply the left's.
};

// What a query or an item of FROM gives.
struct Table {
  Exprs exprs() const;

  std::string name;
  std::vector<NamedExpr> columns;
  std::vector<Origin> open;  // JSON records, which may have keys that have not been seen yet.
  const Node* node = nullptr;
};

// Thrown for a PIVOT that does not list its values. Put the rows of `values` in the catalog under `key`, and bind
// again.
struct PivotValuesNeeded {
  const void* key = nullptr;
  Table values;
};

// Collective, as it opens sources. Throws Refusal.
Table Bind(Plan& plan, Catalog& catalog, const Query& query);

// Of all that a script can call, less the operators.
std::vector<std::string> FunctionNames();

}  // namespace muster::sql

// From syntax to a plan: resolves names, and puts a query's clauses in the order in which they work.
#pragma once

#include "sql/bind/typer.h"
#include "sql/parse/syntax.h"

namespace muster::sql {

struct NamedExpr {
  std::string name;
  const Expr* expr = nullptr;
  bool hidden = false;  // The right side's copy of a USING column.
  bool starred = true;
};

// What a query or an item of FROM gives.
struct Table {
  std::string name;
  std::vector<NamedExpr> columns;
  std::vector<Origin> open;  // JSON records, which may have keys that have not been seen yet.
  const Node* node = nullptr;
};

// Collective, as it opens sources. Throws Refusal.
Table Bind(Plan& plan, Catalog& catalog, const Query& query);

}  // namespace muster::sql

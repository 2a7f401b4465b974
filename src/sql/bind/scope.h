// The names that one query can use: the columns of its tables, the aliases of its select list, and WITH tables.
#pragma once

#include "sql/bind/binder.h"
#include "sql/parse/script.h"

namespace muster::sql {

// A column of the select list.
struct SelectedColumn {
  std::string name;
  const Term* term = nullptr;  // Null if it came from a star.
  bool aliased = false;
  const Expr* expr = nullptr;  // Null until it is bound.
  bool binding = false;        // So that its alias does not name it inside itself.
};

class Scope {
 public:
  // For a query that is inside no other.
  Scope(Plan& plan, Catalog& catalog, const Query& query) : Scope(plan, catalog, query, nullptr, 0, 0) {}

  // For a subquery.
  Scope Nested(const Query& query) { return {plan_, catalog_, query, this, query_.with.size(), depth_ + 1}; }

  // The WITH table of that name, bound anew. If there is none, `others` has the names that there are.
  std::optional<Table> BindWithTable(const std::string& name, size_t at, std::vector<std::string>& others);

  // Whether it names a table or a column of a query that this one is inside.
  bool OuterHas(const std::string& name);

  Plan& plan() const { return plan_; }
  Catalog& catalog() const { return catalog_; }
  const Query& query() const { return query_; }
  std::vector<Table>& tables() { return tables_; }
  std::vector<SelectedColumn>& selected() { return selected_; }

 private:
  // It sees the first `visible_tables` of the WITH tables of `outer`, and all that `outer` sees.
  Scope(Plan& plan, Catalog& catalog, const Query& query, Scope* outer, size_t visible_tables, int depth);

  Plan& plan_;
  Catalog& catalog_;
  const Query& query_;
  Scope* const outer_;
  const size_t visible_tables_;
  const int depth_;
  std::vector<Table> tables_;
  std::vector<SelectedColumn> selected_;
};

// Binds scope.query(). Defined in binder.cc.
Table BindQuery(Scope scope);

// Null if no table has it. Refuses a name that several have.
NamedExpr* FindColumn(const std::string& name, std::span<Table> tables, bool even_hidden = false);

// Its expression. Tells the input that the script names the column at `at`.
const Expr* UseColumn(const NamedExpr& column, size_t at);

// For a name that FindColumn does not find: it may be a key that comes later in a JSON input, or have the mark of a
// CSV's header line. Otherwise it is refused.
const Expr* BindUnseenColumn(Typer& typer, const std::string& name, std::span<Table> tables, size_t at);

void Rename(Table& table, const Alias& alias, size_t at);

}  // namespace muster::sql

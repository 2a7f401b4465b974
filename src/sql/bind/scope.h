// The names that one query can use: the columns of its tables, the aliases of its select list, and WITH tables.
#pragma once

#include "sql/bind/binder.h"
#include "sql/parse/refusal.h"

namespace muster::sql {

// A column of the select list.
struct SelectedColumn {
  std::string name;
  const Term* term = nullptr;  // Null if it came from a star.
  bool aliased = false;
  const Expr* expr = nullptr;    // Null until it is bound.
  const Expr* chosen = nullptr;  // What COLUMNS(...) stands for in its term.
  bool binding = false;          // So that its alias does not name it inside itself.
};

class Scope {
 public:
  // What the recursive part of WITH RECURSIVE finds under its own name.
  struct WorkingTable {
    std::string name;
    std::function<Table()> bind;
  };

  // For a query that is inside no other. `queries` counts those that are bound.
  Scope(Plan& plan, Catalog& catalog, const Query& query, size_t& queries)
      : plan_(plan), catalog_(catalog), query_(query), queries_(queries), definitions_(catalog.definitions().size()) {}

  // For a subquery.
  Scope Nested(const Query& query);
  // For a query that has `from` for its FROM.
  Scope Over(const Query& query, Table from);
  void set_working_table(WorkingTable table) { working_table_ = std::move(table); }

  // The WITH table, view or table of that name, bound anew. If there is none, `others` has the names that there are.
  std::optional<Table> BindNamedTable(const std::string& name, size_t at, std::vector<std::string>& others);

  Plan& plan() const { return plan_; }
  Catalog& catalog() const { return catalog_; }
  const Query& query() const { return query_; }
  // The query whose columns this one may use too, or null.
  Scope* enclosing() const { return enclosing_; }
  std::vector<Table>& tables() { return tables_; }
  std::vector<SelectedColumn>& selected() { return selected_; }

 private:
  std::optional<Table> BindDefinition(const std::string& name, size_t at, std::vector<std::string>& others);

  Plan& plan_;
  Catalog& catalog_;
  const Query& query_;
  size_t& queries_;
  size_t definitions_;  // How many of the catalog's it sees.
  Scope* outer_ = nullptr;
  size_t visible_tables_ = 0;  // Of the WITH tables of outer_. It sees all that outer_ sees, too.
  Scope* enclosing_ = nullptr;
  int depth_ = 0;
  std::optional<WorkingTable> working_table_;
  std::vector<Table> tables_;
  std::vector<SelectedColumn> selected_;
};

// Binds scope.query(). Defined in binder.cc.
Table BindQuery(Scope scope);

// The columns of `*`; or, if they are `qualified`, of `table.*`.
std::vector<NamedExpr> StarredColumns(std::span<const Table> tables, bool qualified = false);

// Null if no table has it. Refuses a name that several have.
NamedExpr* FindColumn(const std::string& name, std::span<Table> tables, bool qualified = false);

// Its expression. Tells the input that the script names the column at `at`.
const Expr* UseColumn(const NamedExpr& column, size_t at);

// For a name that FindColumn does not find: it may be a key that comes later in a JSON input, or have the mark of a
// CSV's header line. Otherwise it is refused.
const Expr* BindUnseenColumn(Typer& typer, const std::string& name, std::span<Table> tables, size_t at);

void Rename(Table& table, const Alias& alias, size_t at);

}  // namespace muster::sql

#include "sql/bind/scope.h"

#include <fmt/core.h>

#include "base/units.h"

namespace muster::sql {

Scope::Scope(Plan& plan, Catalog& catalog, const Query& query, Scope* outer, size_t visible_tables, int depth)
    : plan_(plan), catalog_(catalog), query_(query), outer_(outer), visible_tables_(visible_tables), depth_(depth) {
  constexpr int kDeepestQuery = 200;
  if (depth_ > kDeepestQuery) throw Refusal{"queries are nested over 200 deep, the limit", query.at};
}

std::optional<Table> Scope::BindWithTable(const std::string& name, size_t at, std::vector<std::string>& others) {
  size_t visible = query_.with.size();
  for (Scope* scope = this; scope != nullptr; visible = scope->visible_tables_, scope = scope->outer_) {
    while (visible-- > 0) {
      const auto& [alias, query] = scope->query_.with[visible];
      if (!EqualsIgnoringCase(others.emplace_back(alias.name), name)) continue;
      Table table = BindQuery({plan_, catalog_, *query, scope, visible, depth_ + 1});
      Rename(table, alias, at);
      return table;
    }
  }
  return std::nullopt;
}

bool Scope::OuterHas(const std::string& name) {
  for (Scope* scope = outer_; scope != nullptr; scope = scope->outer_) {
    for (Table& table : scope->tables_) {
      if (EqualsIgnoringCase(table.name, name) || FindColumn(name, {&table, 1}) != nullptr) return true;
    }
  }
  return false;
}

NamedExpr* FindColumn(const std::string& name, std::span<Table> tables, bool even_hidden) {
  NamedExpr* found = nullptr;
  for (Table& table : tables) {
    NamedExpr* own = nullptr;
    for (NamedExpr& column : table.columns) {
      if ((column.hidden && !even_hidden) || !EqualsIgnoringCase(column.name, name)) continue;
      if (own == nullptr || (column.name == name && own->name != name)) own = &column;
    }
    // A column of a file goes before one that another table has only from its path.
    if (own != nullptr && found != nullptr && own->starred != found->starred) {
      found = own->starred ? own : found;
      continue;
    }
    if (own != nullptr && found != nullptr) {
      throw Refusal{fmt::format("more than one table has a column {}; put the table's name in front", Excerpt(name))};
    }
    if (own != nullptr) found = own;
  }
  return found;
}

const Expr* UseColumn(const NamedExpr& column, size_t at) {
  if (const Origin* origin = column.expr->origin) {
    origin->source->NoteName(*origin->shape, origin->scan != nullptr ? &origin->path : nullptr, at);
  }
  return column.expr;
}

const Expr* BindUnseenColumn(Typer& typer, const std::string& name, std::span<Table> tables, size_t at) {
  if (name.starts_with('#')) {
    const NamedExpr* column = FindColumn(std::string(TrimBlanks(Text(name).substr(1))), tables);
    const Origin* origin = column != nullptr ? column->expr->origin : nullptr;
    if (column != nullptr && (origin == nullptr || !origin->source->is_json())) return UseColumn(*column, at);
  }
  std::vector<const Origin*> open;
  std::vector<std::string> names;
  for (const Table& table : tables) {
    for (const Origin& records : table.open) open.push_back(&records);
    for (const NamedExpr& column : table.columns) {
      if (column.starred) names.push_back(column.name);
    }
  }
  if (open.size() > 1) std::erase_if(open, [](const Origin* records) { return records->source->sampled_whole(); });
  if (open.size() == 1) return typer.Member(*open[0], name, at);
  if (tables.size() == 1 && names.empty()) return typer.exprs().Null();  // An empty file has no wrong name.
  throw Refusal{fmt::format("there is no column {}{}", Excerpt(name), SuggestNames(name, names)), at};
}

void Rename(Table& table, const Alias& alias, size_t at) {
  if (!alias.name.empty()) table.name = alias.name;
  const size_t count = std::ranges::count(table.columns, true, &NamedExpr::starred);
  if (alias.columns.size() > count) {
    throw Refusal{fmt::format("{} has only {}", alias.name, FormatCountOf(count, "column")), at};
  }
  for (size_t i = 0; i < alias.columns.size(); ++i) table.columns[i].name = alias.columns[i];
}

}  // namespace muster::sql

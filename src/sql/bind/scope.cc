#include "sql/bind/scope.h"

#include <fmt/core.h>

#include "base/units.h"
#include "sql/bind/tables/made_tables.h"
#include "sql/bind/tables/set_operations.h"

namespace muster::sql {

Scope Scope::Nested(const Query& query) {
  constexpr int kDeepestQuery = 200;
  constexpr size_t kMostQueries = 10'000;
  if (depth_ >= kDeepestQuery) throw Refusal{"queries are nested over 200 deep, the limit", query.at};
  if (++queries_ > kMostQueries) {
    throw Refusal{
        "this statement has over 10,000 subqueries, the limit; a view or WITH table counts each time it is used",
        query.at};
  }
  Scope nested(plan_, catalog_, query, queries_);
  nested.definitions_ = definitions_;
  nested.outer_ = nested.enclosing_ = this;
  nested.visible_tables_ = query_.with.size();
  nested.depth_ = depth_ + 1;
  return nested;
}

Scope Scope::Over(const Query& query, Table from) {
  Scope nested = Nested(query);
  nested.tables_.push_back(std::move(from));
  return nested;
}

std::optional<Table> Scope::BindNamedTable(const std::string& name, size_t at, std::vector<std::string>& others) {
  size_t visible = query_.with.size();
  for (Scope* scope = this; scope != nullptr; visible = scope->visible_tables_, scope = scope->outer_) {
    while (visible-- > 0) {
      const WithTable& with = scope->query_.with[visible];
      if (!EqualsIgnoringCase(others.emplace_back(with.alias.name), name)) continue;
      const auto make_scope = [&] {
        Scope own = Nested(*with.query);
        std::tie(own.outer_, own.visible_tables_, own.enclosing_) = std::tie(scope, visible, scope->enclosing_);
        return own;
      };
      std::optional<Table> table = with.recursive ? BindRecursion(make_scope(), with.alias) : std::nullopt;
      if (!table) table = BindQuery(make_scope());
      Rename(*table, with.alias, at);
      return table;
    }
    if (scope->working_table_ && EqualsIgnoringCase(scope->working_table_->name, name))
      return scope->working_table_->bind();
  }
  return BindDefinition(name, at, others);
}

std::optional<Table> Scope::BindDefinition(const std::string& name, size_t at, std::vector<std::string>& others) {
  for (size_t i = definitions_; i-- > 0;) {
    const auto [alias, view, stored] = catalog_.definitions()[i];
    if (!EqualsIgnoringCase(alias.name, name)) {
      others.push_back(alias.name);
      continue;
    }
    if (!view && !stored) break;
    Table table;
    if (stored) {
      table = ReadStored(plan_, *stored);
    } else {
      Scope own = Nested(*view);
      own.outer_ = own.enclosing_ = nullptr;
      own.definitions_ = i;
      table = BindQuery(std::move(own));
    }
    Rename(table, alias, at);
    return table;
  }
  return std::nullopt;
}

std::vector<NamedExpr> StarredColumns(std::span<const Table> tables, bool qualified) {
  std::vector<NamedExpr> columns;
  for (const Table& table : tables) {
    std::ranges::copy_if(table.columns, std::back_inserter(columns), [&](const NamedExpr& column) {
      return column.starred && !(qualified ? column.merged : column.hidden);
    });
  }
  return columns;
}

NamedExpr* FindColumn(const std::string& name, std::span<Table> tables, bool qualified) {
  NamedExpr* found = nullptr;
  for (Table& table : tables) {
    NamedExpr* own = nullptr;
    for (NamedExpr& column : table.columns) {
      if ((qualified ? column.merged : column.hidden) || !EqualsIgnoringCase(column.name, name)) continue;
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

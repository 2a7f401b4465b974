#include "sql/bind/tables/source_binder.h"

#include <filesystem>

#include <fmt/core.h>

#include "base/units.h"
#include "formats/values/type_names.h"
#include "sql/bind/scope.h"

namespace muster::sql {
namespace {

Type TypeOfOption(const TableOption& option) {
  try {
    return ParseType(option.text);
  } catch (const Error& error) {
    throw OptionError(error.what(), option.at);
  }
}

// Applies the options columns, names and types.
class ColumnChanger {
 public:
  ColumnChanger(Plan& plan, Source& source, Table& table) : plan_(plan), typer_(plan), source_(source), table_(table) {}

  void Apply(const ColumnOptions& options) {
    if (options.names) Name(*options.names, options.names->texts());
    if (options.columns) Choose(*options.columns);
    if (options.types) SetTypes(*options.types);
    Exprs values;
    std::ranges::transform(table_.columns, std::back_inserter(values), &NamedExpr::expr);
    table_.node = plan_.Project(table_.node, values, source_.table().on_error() == OnError::kSkip);
    for (size_t i = 0; i < values.size(); ++i) table_.columns[i].expr = values[i];
  }

 private:
  size_t own_columns() const { return table_.columns.size() - source_.path_columns().size(); }

  void RequireColumns(const TableOption& option, size_t count, bool exactly) const {
    if (count == own_columns() || (!exactly && count < own_columns()) || own_columns() == 0) return;
    throw OptionError(
        fmt::format("{} lists {}, but the table has {}", option.name, FormatCountOf(count, "column"), own_columns()),
        option.at);
  }

  void Name(const TableOption& option, const std::vector<std::string>& names) {
    RequireColumns(option, names.size(), false);
    for (size_t i = 0; i < std::min(names.size(), own_columns()); ++i) table_.columns[i].name = names[i];
  }

  // The columns of a row of cells are taken by their places, and others by their names.
  void Choose(const TableOption& option) {
    if (option.kind != TableOption::Kind::kStruct) option.Require("like {'id': 'BIGINT', 'name': 'VARCHAR'}");
    const bool by_place = source_.typing() == TableSource::Typing::kCells;
    if (by_place) RequireColumns(option, option.items.size(), true);
    std::vector<NamedExpr> chosen;
    for (const TableOption& item : option.items) {
      const NamedExpr* const column = !by_place           ? FindColumn(item.name, {&table_, 1})
                                      : own_columns() > 0 ? &table_.columns[chosen.size()]
                                                          : nullptr;
      const Expr* const value = column != nullptr   ? column->expr
                                : source_.is_json() ? typer_.OptionalMember(table_.open.front(), item.name)
                                                    : BindUnseenColumn(typer_, item.name, {&table_, 1}, item.at);
      chosen.push_back({item.name, Typed(value, TypeOfOption(item))});
    }
    table_.columns.erase(table_.columns.begin(), table_.columns.begin() + static_cast<ptrdiff_t>(own_columns()));
    table_.columns.insert(table_.columns.begin(), chosen.begin(), chosen.end());
    table_.open.clear();
  }

  void SetTypes(const TableOption& option) {
    const bool by_place = option.kind == TableOption::Kind::kList;
    if (!by_place && option.kind != TableOption::Kind::kStruct)
      option.Require("like {'id': 'BIGINT'}, or a list of types");
    if (by_place) RequireColumns(option, option.items.size(), false);
    for (size_t i = 0; i < option.items.size() && own_columns() > 0; ++i) {
      const TableOption& item = option.items[i];
      NamedExpr* const column = by_place ? &table_.columns[i] : FindColumn(item.name, {&table_, 1});
      if (column == nullptr)
        throw OptionError(fmt::format("{} names {}, which is no column", option.name, Excerpt(item.name)), item.at);
      column->expr = Typed(column->expr, TypeOfOption(item));
    }
  }

  // A cast goes by what the file spells, unless that is what was guessed.
  const Expr* Typed(const Expr* value, Type type) {
    const bool as_guessed = value->origin == nullptr || value->type == type || CostOfCast(value, type).value_or(4) <= 3;
    const bool respelt = !as_guessed && value->origin->shape->reading() > Reading::kDouble && value->type < Type::kText;
    if (!as_guessed && !respelt)
      value = typer_.Cast(value, source_.is_json() && type != Type::kText ? Type::kJson : Type::kText);
    return typer_.Cast(value, type, Typer::CastMode::kExplicit);
  }

  Plan& plan_;
  Typer typer_;
  Source& source_;
  Table& table_;
};

Table TableOf(Plan& plan, Source& source) {
  Typer typer(plan);
  const std::string file = std::filesystem::path(source.spec().path()).filename();
  Node* const scan = plan.Scan(source);
  Table table{.name = file.substr(0, file.find('.')), .node = scan};
  const Origin records{&source, &source.shapes().root(), scan};
  for (Shape* member : records.shape->members) {
    if (member->seen()) table.columns.push_back({member->name, typer.Read({&source, member, scan, {member->name}})});
  }
  if (source.is_json()) table.open.push_back(records);
  if (source.is_json() && table.columns.empty()) table.columns.push_back({"json", typer.Read(records)});
  const Exprs& of_paths = std::get<ScanStep>(scan->step).path_columns;
  for (size_t i = 0; i < of_paths.size(); ++i) {
    table.columns.push_back(
        {.name = of_paths[i]->name, .expr = of_paths[i], .starred = i < source.starred_path_columns()});
  }
  return table;
}

}  // namespace

Table BindSource(Plan& plan, Catalog& catalog, const Term& call) {
  try {
    ColumnOptions options;
    Source& source =
        call.Calls(kReadGiven) ? catalog.OpenGiven(call.args[0].text) : catalog.Open(ReadSpec(call, options));
    Table table = TableOf(plan, source);
    ColumnChanger(plan, source, table).Apply(options);
    return table;
  } catch (const OptionError& error) {
    throw Refusal{error.what(), error.at() == SIZE_MAX ? call.at : error.at()};
  } catch (Refusal& refusal) {
    if (refusal.at == Refusal::kNoPlace) refusal.at = call.at;
    throw;
  }
}

}  // namespace muster::sql

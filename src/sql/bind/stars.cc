#include "sql/bind/stars.h"

#include <fmt/core.h>

namespace muster::sql {
namespace {

const Term* FindColumnsCall(const Term& term) {
  if (term.Calls("columns")) return &term;
  const Term* found = nullptr;
  for (const Term& arg : term.args) {
    const Term* const own = FindColumnsCall(arg);
    if (found != nullptr && own != nullptr && DefaultName(*found) != DefaultName(*own))
      throw Refusal{"every COLUMNS in one expression must be the same", own->at};
    if (own != nullptr) found = own;
  }
  return found;
}

bool IsTrue(const Expr* condition) {
  if (!condition->is_constant()) throw Refusal{"COLUMNS takes *, a pattern, a list of names, or a test of the name"};
  return !condition->is_null() && condition->as<Int>() != 0;
}

}  // namespace

std::vector<NamedExpr> StarExpander::ColumnsOfTables(std::span<Table> tables, bool qualified, size_t at) {
  for (const Table& table : tables) {
    for (const NamedExpr& column : table.columns) {
      const Origin* const origin = column.expr->origin;
      if (origin != nullptr && !origin->source->is_json() && table.node == origin->scan) origin->source->NoteStar();
    }
    for (const Origin& records : table.open) open_.emplace_back(records).source->NoteStar();
  }
  std::vector<NamedExpr> columns = StarredColumns(tables, qualified);
  if (columns.empty())
    throw Refusal{tables.empty() ? "* needs a FROM" : "the input is empty, and so has no columns", at};
  return columns;
}

std::vector<NamedExpr> StarExpander::FieldsOf(const Expr* object, size_t at, bool recursive) {
  std::vector<NamedExpr> columns;
  for (const std::string& name : typer_.FieldNames(object, checks_)) {
    const Expr* const field = typer_.Member(object, name, at);
    if (recursive && typer_.IsObject(field)) {
      std::ranges::move(FieldsOf(field, at, true), std::back_inserter(columns));
    } else {
      columns.push_back({name, field});
    }
  }
  return columns;
}

void StarExpander::Apply(const Term& change, std::vector<NamedExpr>& columns) {
  for (const Term& item : change.args) {
    const bool is_named = item.kind == Term::Kind::kNamed;
    const Term& named = change.text == "rename" && is_named ? item.args[0] : item;
    const bool is_name =
        named.kind == Term::Kind::kName || named.kind == Term::Kind::kField || named.kind == Term::Kind::kString;
    if (is_named == (change.text == "exclude") || (!is_name && change.text != "replace"))
      throw Refusal{"these are written EXCLUDE (name), REPLACE (value AS name) and RENAME (name AS new_name)", item.at};
    const Expr* const qualified = named.kind == Term::Kind::kField ? terms_.Bind(named) : nullptr;
    const auto is_meant = [&](const NamedExpr& column) {
      return qualified != nullptr ? column.expr == qualified : EqualsIgnoringCase(column.name, named.text);
    };
    if (std::ranges::none_of(columns, is_meant)) {
      std::vector<std::string> names;
      std::ranges::transform(columns, std::back_inserter(names), &NamedExpr::name);
      // A key that comes later in a JSON file is looked out for.
      if (open_.size() != 1)
        throw Refusal{fmt::format("* has no column {}{}", Excerpt(named.text), SuggestNames(named.text, names)),
                      item.at};
      typer_.Member(open_[0], named.text, item.at);
    }
    if (change.text == "exclude") std::erase_if(columns, is_meant);
    for (NamedExpr& column : columns) {
      if (is_meant(column)) column = {item.text, change.text == "rename" ? column.expr : terms_.Bind(item.args[0])};
    }
  }
}

std::vector<NamedExpr> StarExpander::Expand(const Term& star) {
  const Term& parent = star.args[0];
  std::vector<NamedExpr> columns;
  if (parent.kind == Term::Kind::kNull) columns = ColumnsOfTables(scope_.tables(), false, star.at);
  for (Table& table : scope_.tables()) {
    if (parent.kind != Term::Kind::kName || !EqualsIgnoringCase(table.name, parent.text)) continue;
    // The table of UNNEST has the name of its one column.
    const NamedExpr* const own = FindColumn(parent.text, {&table, 1});
    if (own != nullptr && table.node == nullptr && typer_.IsObject(own->expr)) continue;
    std::ranges::move(ColumnsOfTables({&table, 1}, true, star.at), std::back_inserter(columns));
  }
  if (columns.empty()) columns = FieldsOf(terms_.Bind(parent), star.at);
  for (const Term& change : std::span(star.args).subspan(1)) Apply(change, columns);
  return columns;
}

std::vector<NamedExpr> StarExpander::Choose(const Term& call) {
  if (call.args.size() != 1) throw Refusal{"COLUMNS takes one argument", call.at};
  const Term& choice = call.args[0];
  if (choice.kind == Term::Kind::kStar) return Expand(choice);
  std::vector<NamedExpr> columns = ColumnsOfTables(scope_.tables(), false, call.at);
  for (const Term& name : choice.Calls(kListFunction) ? std::span(choice.args) : std::span<const Term>())
    terms_.Bind({Term::Kind::kName, name.text, name.at});  // Which refuses a wrong one.
  std::erase_if(columns, [&](const NamedExpr& column) {
    const Expr* const name = typer_.exprs().String(column.name);
    if (const Expr* test = terms_.BindLambda(choice, name)) return !IsTrue(typer_.Condition(test));
    if (!choice.Calls(kListFunction)) return !IsTrue(typer_.Call("regexp_matches", {name, terms_.Bind(choice)}));
    return std::ranges::none_of(choice.args,
                                [&](const Term& one) { return EqualsIgnoringCase(one.text, column.name); });
  });
  if (columns.empty()) throw Refusal{"COLUMNS matches no column", call.at};
  return columns;
}

// unnest(object), and unnest(list of objects, recursive := true).
bool StarExpander::TryToUnnestObject(const Term& unnest) {
  if (unnest.args.empty() || unnest.args.size() > 2) return false;
  const bool recursive = unnest.args.size() == 2;
  if (recursive) {
    const Term& option = unnest.args[1];
    if (option.kind != Term::Kind::kNamed || !EqualsIgnoringCase(option.text, "recursive") ||
        option.args[0].text != "true")
      throw Refusal{"UNNEST takes one list, and perhaps recursive := true", option.at};
  }
  // Anything else is bound later, when it may use the aliases.
  const Term& value = unnest.args[0];
  const auto is_alias = [&](const SelectedColumn& item) {
    return item.aliased && EqualsIgnoringCase(item.name, value.text);
  };
  const bool is_path = value.kind == Term::Kind::kField || value.Calls("[]") || value.Calls(kStructFunction) ||
                       (value.kind == Term::Kind::kName && std::ranges::none_of(scope_.selected(), is_alias));
  if (!recursive && !is_path) return false;
  const Expr* object = terms_.Bind(value);
  if (recursive && !typer_.IsObject(object)) object = terms_.Unnest(object, unnest.at);
  if (!recursive && !typer_.IsObject(object)) return false;
  for (const NamedExpr& column :
       typer_.IsObject(object) ? FieldsOf(object, unnest.at, recursive) : std::vector<NamedExpr>{{"unnest", object}})
    scope_.selected().push_back({.name = column.name, .expr = column.expr});
  return true;
}

void StarExpander::AddToSelectList(const SelectItem& item) {
  const auto& [term, alias] = item;
  std::vector<SelectedColumn>& selected = scope_.selected();
  try {
    if (term.kind == Term::Kind::kStar) {
      for (const NamedExpr& column : Expand(term))
        selected.push_back({.name = column.name, .expr = UseColumn(column, term.at)});
    } else if (const Term* call = FindColumnsCall(term)) {
      const Expr* const pattern =
          call->args.size() == 1 && call->args[0].kind == Term::Kind::kString ? terms_.Bind(call->args[0]) : nullptr;
      for (const NamedExpr& column : Choose(*call)) {
        // An alias may use the pattern's groups, as \1.
        ExprPool& exprs = typer_.exprs();
        const Expr* name = exprs.String(column.name);
        if (alias && pattern != nullptr) name = typer_.Call("regexp_extract", {name, pattern});
        if (alias)
          name = typer_.Call("regexp_replace",
                             {name, pattern != nullptr ? pattern : exprs.String("(?s).*"), exprs.String(*alias)});
        if (!name->is_constant()) throw Refusal{"this alias has a group that the pattern lacks"};
        selected.push_back(
            {.name = std::string(name->as<Text>()), .term = &term, .chosen = UseColumn(column, term.at)});
      }
    } else if (!term.Calls("unnest") || !TryToUnnestObject(term)) {
      selected.push_back({alias.value_or(DefaultName(term)), &term, alias.has_value()});
    }
  } catch (Refusal& refusal) {
    if (refusal.at == Refusal::kNoPlace) refusal.at = term.at;
    throw;
  }
}

Exprs StarExpander::BindEach(const Term& term) {
  const Term* const call = FindColumnsCall(term);
  if (call == nullptr) return {terms_.Bind(term)};
  Exprs all;
  for (const NamedExpr& column : Choose(*call)) {
    SelectedColumn item{.term = &term, .aliased = true, .chosen = UseColumn(column, term.at)};
    all.push_back(terms_.BindSelected(item));
  }
  return all;
}

const Expr* StarExpander::BindCondition(const Term& term) {
  Exprs conditions;
  for (const Term& part : term.Calls("and") ? std::span(term.args) : std::span(&term, 1)) {
    for (const Expr* condition : BindEach(part)) conditions.push_back(typer_.Condition(condition));
  }
  return typer_.exprs().AllOf(conditions);
}

}  // namespace muster::sql

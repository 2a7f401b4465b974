#include "sql/bind/tables/pivot.h"

#include <set>

#include "sql/bind/aggregate_binder.h"

namespace muster::sql {
namespace {

// One new column, before the aggregates multiply them.
struct PivotCase {
  std::string name;
  Terms conditions;
};

void CollectNames(const Term& term, std::set<std::string>& names) {
  if (term.kind == Term::Kind::kName || term.kind == Term::Kind::kField) names.insert(LowerCase(term.text));
  for (const Term& arg : term.args) CollectNames(arg, names);
  if (term.filter) CollectNames(*term.filter, names);
}

Term WithFilter(Term term, Terms conditions) {
  if (term.kind != Term::Kind::kCall || !IsAggregate(term.text)) {
    for (Term& arg : term.args) arg = WithFilter(std::move(arg), conditions);
    return term;
  }
  if (term.filter) conditions.push_back(*term.filter);
  if (!conditions.empty()) term.filter = std::make_shared<Term>(CallOf("and", term.at, std::move(conditions)));
  return term;
}

std::vector<PivotCase> CasesOf(Scope& scope, const Table& table, const Term& on) {
  std::vector<PivotCase> cases;
  if (on.kind == Term::Kind::kQuery && !on.args.empty())
    throw Refusal{"PIVOT cannot take its values from a subquery; list them, or filter the table first", on.at};
  if (on.Calls("in")) {
    for (const Term& item : std::span(on.args).subspan(1)) {
      Term value = item.kind == Term::Kind::kNamed ? item.args[0] : item;
      if (value.kind == Term::Kind::kName) value.kind = Term::Kind::kString;
      const std::string name =
          item.kind == Term::Kind::kNamed || value.kind == Term::Kind::kString ? item.text : DefaultName(value);
      cases.push_back({name, {CallOf("is not distinct from", on.at, {on.args[0], value})}});
    }
    return cases;
  }
  const Term text = CallOf("VARCHAR", on.at, {on}, Term::Kind::kCast);
  const auto known = scope.catalog().pivot_values().find(&on);
  if (known == scope.catalog().pivot_values().end()) {
    const Query values{
        .at = on.at,
        .distinct = true,
        .select = {{text}},
        .where = std::make_shared<Term>(CallOf("not", on.at, {CallOf("is null", on.at, {on})})),
        .limit = std::make_shared<Term>(Term{Term::Kind::kNumber, std::to_string(kMostPivotColumns + 1)})};
    Table rows = BindQuery(scope.Over(values, table));
    if (!rows.node->free.empty())
      throw Refusal{"a PIVOT in a correlated subquery must list its values, with IN", on.at};
    throw PivotValuesNeeded{&on, std::move(rows)};
  }
  for (const std::string& value : known->second)
    cases.push_back({value, {CallOf("=", on.at, {text, {Term::Kind::kString, value, on.at}})}});
  return cases;
}

// The columns of each row that UNPIVOT makes, after its name.
std::vector<std::pair<std::string, Exprs>> BindUnpivoted(Scope& scope, Table& table, const PivotClause& clause) {
  std::vector<std::pair<std::string, Exprs>> groups;
  const size_t width = clause.value_columns.size();
  for (const auto& [term, alias] : clause.on) {
    Query query{.at = term.at};
    for (const Term& one : term.Calls(kRowFunction) ? std::span(term.args) : std::span(&term, 1))
      query.select.push_back({one.kind == Term::Kind::kString ? Term{Term::Kind::kName, one.text, one.at} : one});
    const Table chosen = BindQuery(scope.Over(query, table));
    if (!std::ranges::all_of(table.columns,
                             [&](const NamedExpr& one) { return scope.plan().Provides(chosen.node, one.expr); }))
      throw Refusal{"UNPIVOT cannot hold an aggregate", term.at};
    if (chosen.columns.size() % width != 0)
      throw Refusal{"UNPIVOT needs as many columns here as it has names for values", term.at};
    table.node = chosen.node;
    std::set<std::string> mentioned;
    CollectNames(term, mentioned);
    for (size_t i = 0; i < chosen.columns.size(); ++i) {
      if (i % width == 0) groups.emplace_back();
      auto& [name, values] = groups.back();
      // A cast of a column keeps the column's name.
      const bool is_cast = term.kind == Term::Kind::kCast && mentioned.size() == 1;
      name = alias.value_or(name + (values.empty() ? "" : "_") +
                            (is_cast ? DefaultName(term.args[0]) : chosen.columns[i].name));
      values.push_back(chosen.columns[i].expr);
      mentioned.insert(LowerCase(chosen.columns[i].name));
    }
    for (NamedExpr& column : table.columns) {
      const bool is_expanded = term.kind == Term::Kind::kStar || term.Calls("columns");
      if (is_expanded ? Has(chosen.exprs(), column.expr) : mentioned.contains(LowerCase(column.name)))
        column.merged = true;
    }
  }
  std::erase_if(table.columns, [](const NamedExpr& column) { return column.merged; });
  return groups;
}

}  // namespace

Table BindPivot(Scope& scope, const Table& table, const PivotClause& clause, size_t at) {
  std::vector<SelectItem> aggregates = clause.aggregates;
  if (aggregates.empty()) aggregates.push_back({CallOf("count", at)});
  std::set<std::string> used;
  for (const SelectItem& aggregate : aggregates) CollectNames(aggregate.term, used);
  std::vector<PivotCase> cases(1);
  for (const SelectItem& on : clause.on) {
    CollectNames(on.term.Calls("in") ? on.term.args[0] : on.term, used);
    const std::vector<PivotCase> own = CasesOf(scope, table, on.term);
    if (cases.size() * own.size() * aggregates.size() > kMostPivotColumns)
      throw Refusal{"this PIVOT would make over 2,000 columns, the limit; list the values that are wanted with IN",
                    on.term.at};
    for (const PivotCase& before : std::exchange(cases, {})) {
      for (const PivotCase& next : own) {
        cases.push_back({before.conditions.empty() ? next.name : before.name + "_" + next.name, before.conditions});
        cases.back().conditions.push_back(next.conditions[0]);
      }
    }
  }
  Query query{.at = at, .group = clause.group.value_or(Terms())};
  for (const Term& key : query.group) query.select.push_back({key});
  for (size_t i = 0; i < table.columns.size() && !clause.group; ++i) {
    if (used.contains(LowerCase(table.columns[i].name))) continue;
    query.select.push_back({query.group.emplace_back(Term{Term::Kind::kPlace, std::to_string(i + 1), at})});
  }
  const size_t keys = query.select.size();
  std::vector<std::string> names;
  for (const auto& [name, conditions] : cases) {
    for (const auto& [term, alias] : aggregates) {
      const std::string own = alias.value_or(DefaultName(term));
      names.push_back(clause.on.empty() ? own : alias || aggregates.size() > 1 ? name + "_" + own : name);
      query.select.push_back({WithFilter(term, conditions), ""});
    }
  }
  Table pivoted = BindQuery(scope.Over(query, table));
  for (size_t i = 0; i < names.size(); ++i) pivoted.columns[keys + i].name = names[i];
  return pivoted;
}

Table BindUnpivot(Scope& scope, const Table& table, const PivotClause& clause, size_t at) {
  Plan& plan = scope.plan();
  Typer typer(plan);
  Table rest{.columns = table.columns, .node = table.node};
  auto groups = BindUnpivoted(scope, rest, clause);
  std::vector<std::string> names = {clause.name_column};
  for (const std::string& name : clause.value_columns) {
    Exprs values;
    for (const auto& group : groups) values.push_back(group.second[names.size() - 1]);
    values = typer.Unify(std::move(values), false);
    for (size_t i = 0; i < groups.size(); ++i) groups[i].second[names.size() - 1] = values[i];
    names.push_back(name);
  }
  Exprs items;
  for (const auto& [name, values] : groups)
    items.push_back(typer.Struct(names, Joined({plan.exprs().String(name)}, values)));
  UnnestStep step{};
  const Expr* const item = typer.Unnest(typer.Call(std::string(kListFunction), items), step, at);
  Exprs fields;
  for (const std::string& name : names) fields.push_back(typer.Member(item, name, at));
  rest.node = plan.Project(plan.Unnest(rest.node, step), fields);
  Exprs has_values;
  for (size_t i = 0; i < names.size(); ++i) {
    rest.columns.push_back({names[i], fields[i]});
    if (i > 0 && !clause.keeps_nulls) has_values.push_back(typer.Call("not", {typer.Call("is null", {fields[i]})}));
  }
  rest.node = plan.Filter(rest.node, has_values);
  return rest;
}

}  // namespace muster::sql

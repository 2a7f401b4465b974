#include "sql/bind/tables/from_binder.h"

#include <fmt/core.h>

#include "sql/bind/tables/asof_join.h"
#include "sql/bind/tables/made_tables.h"
#include "sql/bind/tables/pivot.h"
#include "sql/bind/tables/source_binder.h"

namespace muster::sql {
namespace {

bool IsSeries(const Term& term) { return term.Calls("range") || term.Calls("generate_series"); }

}  // namespace

const Node* FromBinder::Bind(const FromItem& item) {
  try {
    const Node* rows = nullptr;
    if (item.kind == FromItem::Kind::kJoin) {
      rows = BindJoin(item);
    } else if (const Expr* list = ListOf(item)) {
      rows = Unnest(plan_.OneRow(), list, item, false);
    } else {
      Table table = BindTable(item);
      Rename(table, item.alias, item.term.at);
      rows = scope_.tables().emplace_back(std::move(table)).node;
    }
    return item.sample ? SampleOf(plan_, rows, *item.sample) : rows;
  } catch (Refusal& refusal) {
    if (refusal.at == Refusal::kNoPlace) refusal.at = item.term.at;
    throw;
  }
}

Table FromBinder::BindAlone(const FromItem& item) {
  const Query all{
      .at = item.term.at, .select = {{CallOf("", item.term.at, Terms(1), Term::Kind::kStar)}}, .from = item};
  if (item.kind == FromItem::Kind::kTerm && item.term.kind == Term::Kind::kQuery && item.alias.name.empty() &&
      !item.sample)
    return BindQuery(scope_.Nested(*item.term.query));
  Table table = BindQuery(scope_.Nested(all));
  table.name = item.alias.name.empty() && item.term.kind == Term::Kind::kName ? item.term.text : item.alias.name;
  return table;
}

Table FromBinder::BindTable(const FromItem& item) {
  const Term& term = item.term;
  switch (item.kind) {
    case FromItem::Kind::kPivot: return BindPivot(scope_, BindAlone(item.sides[0]), *item.pivot, term.at);
    case FromItem::Kind::kUnpivot: return BindUnpivot(scope_, BindAlone(item.sides[0]), *item.pivot, term.at);
    case FromItem::Kind::kDescribe: return DescriptionOf(plan_, BindAlone(item.sides[0]));
    case FromItem::Kind::kSummarize: return SummaryOf(scope_, BindAlone(item.sides[0]), term.at);
    default: break;
  }
  if (term.kind == Term::Kind::kQuery) return BindQuery(scope_.Nested(*term.query));
  if (IsSeries(term)) {
    Table table = BindFunction(term);
    const Expr* const index = NodesBelow({table.node})[0]->As<SeriesStep>()->position;
    Exprs ordinal = {typer_.Call("+", {index, plan_.exprs().Whole(1)})};
    table.node = plan_.Project(table.node, ordinal);
    if (item.with_ordinality) table.columns.push_back({"ordinality", ordinal[0]});
    // As in PostgreSQL, the table's alias names its column too.
    if (item.alias.columns.empty())
      table.columns.push_back({.name = item.alias.name, .expr = table.columns[0].expr, .starred = false});
    return table;
  }
  if (item.with_ordinality) throw Unsupported("WITH ORDINALITY after a file", term.at);
  if (term.kind != Term::Kind::kName) return BindSource(plan_, scope_.catalog(), term);

  std::vector<std::string> names;
  if (std::optional<Table> table = scope_.BindNamedTable(term.text, term.at, names)) return *std::move(table);
  const auto read = [&](std::string_view function, const std::string& name) {
    return BindSource(plan_, scope_.catalog(), CallOf(function, term.at, {{Term::Kind::kString, name}}));
  };
  for (const arrow::GivenTable& given : scope_.catalog().given()) {
    if (EqualsIgnoringCase(given.name, term.text)) return read(kReadGiven, given.name);
    names.push_back(given.name);
  }
  if (term.text.find_first_of("./") != std::string::npos) return read(kReadAnything, term.text);
  throw Refusal{fmt::format("there is no table {}{}", Excerpt(term.text),
                            names.empty() ? "; a file's name goes in single quotes" : SuggestNames(term.text, names)),
                term.at};
}

Table FromBinder::BindFunction(const Term& call) {
  Exprs args;
  for (const Term& arg : call.args) args.push_back(terms_.Bind(arg));
  return SeriesOf(plan_, call.text, std::move(args));
}

const Expr* FromBinder::ListOf(const FromItem& item) {
  const Term& term = item.term;
  if (item.kind != FromItem::Kind::kTerm) return nullptr;
  if (IsSeries(term)) {
    const auto is_constant = [&](const Term& arg) { return terms_.Bind(arg)->is_constant(); };
    return std::ranges::all_of(term.args, is_constant) ? nullptr : terms_.Bind(term);
  }
  if (!term.Calls("unnest") && !term.Calls("json_each")) return nullptr;
  if (term.args.size() != 1) throw Refusal{UpperCase(term.text) + " takes one list", term.at};
  const Expr* const list = terms_.Bind(term.args[0]);
  return term.Calls("json_each") || typer_.IsObject(list) ? typer_.Call("json entries", {list}) : list;
}

const Node* FromBinder::Unnest(const Node* rows, const Expr* list, const FromItem& item, bool keeps_empty) {
  const size_t at = item.term.at;
  steps_.Forbid(list, DeferredSteps::Kind::kUnnest, "FROM");
  steps_.StartFrom(rows);
  UnnestStep step{.keeps_empty = keeps_empty};
  Table table{.name = item.term.text};
  const Expr* value = nullptr;
  try {
    value = typer_.Unnest(list, step, at);
  } catch (Refusal& refusal) {
    refusal.at = at;
    throw;
  }
  step.list = steps_.Place(step.list, at);
  if (item.term.Calls("json_each") || (list->name == "json entries" && !list->args.empty())) {
    for (const char* field : {"key", "value"}) table.columns.push_back({field, typer_.Member(value, field, at)});
  } else {
    table.columns.push_back({item.alias.name.empty() ? item.term.text : item.alias.name, value});
  }
  if (item.with_ordinality) table.columns.push_back({"ordinality", step.ordinal});
  Rename(scope_.tables().emplace_back(std::move(table)), item.alias, at);
  return plan_.Unnest(steps_.node(), step);
}

const Node* FromBinder::BindJoin(const FromItem& item) {
  const size_t first = scope_.tables().size();
  const Node* const left = Bind(item.sides[0]);
  const size_t middle = scope_.tables().size();
  const bool has_no_condition = item.term.text == "true" && item.using_columns.empty() && !item.natural;
  const bool may_unnest =
      !item.asof && !item.sides[1].sample &&
      (item.join == FromItem::Join::kInner || (item.join == FromItem::Join::kLeft && has_no_condition));
  if (const Expr* list = may_unnest ? ListOf(item.sides[1]) : nullptr) {
    const Node* const items = Unnest(left, list, item.sides[1], item.join == FromItem::Join::kLeft);
    const Exprs conditions = BindConditions(item, first, middle);
    steps_.StartFrom(items);
    steps_.PlaceFilter(plan_.exprs().AllOf(conditions), item.term.at);
    return steps_.node();
  }
  const Node* const right = Bind(item.sides[1]);
  const Node* const joined = Join(item, left, right, BindConditions(item, first, middle));
  if (item.join >= FromItem::Join::kSemi) scope_.tables().resize(middle);
  return joined;
}

Exprs FromBinder::BindConditions(const FromItem& item, size_t first, size_t middle) {
  const std::span<Table> left = std::span(scope_.tables()).subspan(first, middle - first);
  const std::span<Table> right = std::span(scope_.tables()).subspan(middle);
  std::vector<std::string> shared = item.using_columns;
  for (const NamedExpr& column : item.natural ? StarredColumns(left) : std::vector<NamedExpr>()) {
    if (const NamedExpr* other = FindColumn(column.name, right); other != nullptr && other->starred)
      shared.push_back(column.name);
  }
  if (item.natural && shared.empty())
    throw Refusal{"the sides of this NATURAL JOIN have no column in common; write CROSS JOIN if that is meant"};
  Exprs conditions = {terms_.BindCondition(item.term)};
  for (const std::string& name : shared)
    conditions.push_back(MatchColumns(item, name, left, right, item.asof && &name == &shared.back() ? ">=" : "="));
  const Expr* const all = plan_.exprs().AllOf(conditions);
  steps_.Forbid(all, DeferredSteps::Kind::kUnnest, "ON");
  conditions = Conjuncts(all);
  std::erase(conditions, plan_.exprs().Bool(true));
  return conditions;
}

const Expr* FromBinder::MatchColumns(const FromItem& item, const std::string& name, std::span<Table> left,
                                     std::span<Table> right, const std::string& comparison) {
  std::array<NamedExpr*, 2> columns{};
  Exprs values;
  for (const std::span<Table> side : {left, right}) {
    NamedExpr*& column = columns[values.size()] = FindColumn(name, side);
    values.push_back(column != nullptr ? UseColumn(*column, item.term.at)
                                       : BindUnseenColumn(typer_, name, side, item.term.at));
    if (column == nullptr && values.back()->origin != nullptr)
      column = FindColumn(values.back()->origin->shape->name, side);
  }
  if (columns[1] != nullptr) columns[1]->hidden = true;
  const bool left_may_be_null = item.join == FromItem::Join::kRight || item.join == FromItem::Join::kFull;
  for (Table& table : left_may_be_null ? left : std::span<Table>()) {
    const auto own =
        std::ranges::find_if(table.columns, [&](const NamedExpr& column) { return &column == columns[0]; });
    if (own == table.columns.end()) continue;
    own->hidden = true;
    const Expr* const merged = item.join == FromItem::Join::kRight ? values[1] : typer_.Call("coalesce", values);
    table.columns.insert(own, {.name = own->name, .expr = merged, .merged = true});
    break;
  }
  return typer_.Call(comparison, values);
}

const Node* FromBinder::Join(const FromItem& item, const Node* left, const Node* right, Exprs conditions) {
  using enum JoinStep::Kind;
  const JoinStep::Kind kind = std::array{kInner, kLeft, kLeft, kFull, kSemi, kAnti}[static_cast<size_t>(item.join)];
  const bool is_lateral =
      std::ranges::any_of(right->free, [&](const Expr* column) { return plan_.Provides(left, column); });
  if (is_lateral && (item.asof || item.join == FromItem::Join::kRight || kind == kFull))
    throw Refusal{"the right side of a RIGHT, FULL or ASOF JOIN cannot use the columns of the left"};
  if (item.join == FromItem::Join::kRight) std::swap(left, right);
  const auto rest =
      std::ranges::stable_partition(conditions, [&](const Expr* one) { return !steps_.UsesSubquery(one); });
  const Expr* const with_subqueries = plan_.exprs().AllOf({rest.begin(), rest.end()});
  if (!rest.empty() && (item.asof || kind == kFull)) throw Unsupported("a subquery in the ON of a FULL or ASOF JOIN");
  conditions.erase(rest.begin(), rest.end());
  if (item.asof) return AsofJoin(plan_, kind, left, right, conditions);

  // For other kinds, the subqueries are tested on the right side, for each row of the left.
  steps_.StartFrom(kind == kInner ? plan_.Join(left, right, {kind, conditions}) : right);
  if (kind != kInner && with_subqueries != plan_.exprs().Bool(true))
    steps_.PlaceFilter(plan_.exprs().AllOf(std::exchange(conditions, {})), item.term.at);
  steps_.PlaceFilter(with_subqueries, item.term.at);
  return kind == kInner ? steps_.node() : plan_.Join(left, steps_.node(), {kind, conditions});
}

}  // namespace muster::sql

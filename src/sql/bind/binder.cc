#include "sql/bind/binder.h"

#include <fmt/core.h>

#include "base/units.h"
#include "sql/bind/aggregate_binder.h"
#include "sql/bind/grouping_sets.h"
#include "sql/bind/stars.h"
#include "sql/bind/tables/from_binder.h"
#include "sql/bind/tables/made_tables.h"
#include "sql/bind/tables/set_operations.h"

namespace muster::sql {
namespace {

bool IsAll(const Term& term) { return term.kind == Term::Kind::kName && term.text == kAllMarker; }

// Binds the clauses of one query, and adds their steps in the order in which they work.
class QueryBinder {
 public:
  explicit QueryBinder(Scope& scope)
      : scope_(scope),
        plan_(scope.plan()),
        query_(scope.query()),
        items_(scope.selected()),
        steps_(plan_, query_),
        terms_(scope, steps_),
        stars_(scope, terms_) {}

  Table Bind();

 private:
  void BindSelect();
  const Node* CopyRepeatedColumns(const Node* rows);
  void SelectAllOf(Table table);
  SelectedColumn* ItemNamedBy(const Term& term, bool before_columns);
  void BindGroupKeys();
  const Expr* BindAfterGrouping(const std::shared_ptr<const Term>& condition);
  SortKeys BindOrder(const std::vector<Ordering>& order);
  void ApplyDistinct(SortKeys& order);
  Table SortAndLimit(SortKeys order);
  uint64_t BindCount(const std::shared_ptr<const Term>& term, uint64_t absent);

  Scope& scope_;
  Plan& plan_;
  const Query& query_;
  std::vector<SelectedColumn>& items_;
  DeferredSteps steps_;
  TermBinder terms_;
  StarExpander stars_;
};

Table QueryBinder::Bind() {
  if (!query_.rows.empty()) {
    SelectAllOf(BindValues(scope_, terms_));
  } else if (!query_.branches.empty()) {
    SelectAllOf(BindSetOperation(scope_, query_));
  } else {
    BindSelect();
  }
  const Expr* const having = BindAfterGrouping(query_.having);
  const Expr* const qualify = BindAfterGrouping(query_.qualify);
  SortKeys order = BindOrder(query_.order);
  for (SortKey& key : order) key.expr = terms_.typer().Ordered(key.expr);
  std::vector<Ordering> distinct_on;
  for (const Term& term : query_.distinct_on) distinct_on.push_back({term});
  Exprs distinct_keys = ExprsOf(BindOrder(distinct_on));

  if (!query_.group.empty() || steps_.has_aggregates() || having != nullptr) steps_.PlaceAggregates();
  if (having != nullptr) {
    if (steps_.UsesWindowOrUnnest(having))
      throw Refusal{"HAVING cannot hold a window function or UNNEST", query_.having->at};
    steps_.PlaceFilter(having, query_.having->at);
  }
  steps_.PlaceWindows();  // They count the rows that there are before UNNEST.
  if (qualify != nullptr) steps_.PlaceFilter(qualify, query_.qualify->at);
  for (SelectedColumn& item : items_)
    item.expr = steps_.Place(item.expr, item.term != nullptr ? item.term->at : query_.at);
  for (const Expr* check : stars_.checks()) steps_.PlaceFilter(check, query_.at);
  for (size_t i = 0; i < order.size(); ++i)
    order[i].expr = steps_.Place(order[i].expr, query_.order[std::min(i, query_.order.size() - 1)].term.at);
  if (query_.distinct) ApplyDistinct(order);
  if (!distinct_keys.empty()) {
    for (const Expr*& key : distinct_keys) key = plan_.Canonical(steps_.Place(key, query_.distinct_on[0].at));
    const Expr* number = nullptr;
    const Node* const numbered = plan_.NumberRows(steps_.node(), distinct_keys, order, number);
    steps_.StartFrom(plan_.Filter(numbered, {plan_.Equal(number, plan_.exprs().Whole(1))}));
  }
  return SortAndLimit(std::move(order));
}

void QueryBinder::BindSelect() {
  const Node* rows = query_.from               ? FromBinder(scope_, steps_, terms_).Bind(*query_.from)
                     : scope_.tables().empty() ? plan_.OneRow()
                                               : scope_.tables().front().node;
  if (query_.sample) rows = SampleOf(plan_, rows, *query_.sample);
  if (HasGroupingSets(query_.group)) rows = CopyRepeatedColumns(rows);
  for (const SelectItem& item : query_.select) stars_.AddToSelectList(item);
  if (items_.empty()) throw Refusal{"nothing is left to select"};
  for (SelectedColumn& item : items_) terms_.BindSelected(item);
  const Expr* const where = query_.where ? stars_.BindCondition(*query_.where) : plan_.exprs().Bool(true);
  steps_.Forbid(where, DeferredSteps::Kind::kUnnest, "WHERE");
  steps_.StartFrom(rows);
  steps_.PlaceFilter(where, query_.where ? query_.where->at : query_.at);
  BindGroupKeys();
}

// A subquery may give one column under two names, of which a grouping set has only one.
const Node* QueryBinder::CopyRepeatedColumns(const Node* rows) {
  std::set<const Expr*> seen;
  for (Table& table : scope_.tables()) {
    for (NamedExpr& column : table.columns) {
      if (column.expr == nullptr || seen.insert(column.expr).second) continue;
      Exprs copy = {column.expr};
      rows = plan_.Copy(rows, copy);
      column.expr = copy[0];
    }
  }
  return rows;
}

void QueryBinder::SelectAllOf(Table table) {
  steps_.StartFrom(table.node);
  for (const NamedExpr& column : table.columns) items_.push_back({.name = column.name, .expr = column.expr});
  scope_.tables().push_back(std::move(table));
}

// By its place or, unless a column goes first, by its name.
SelectedColumn* QueryBinder::ItemNamedBy(const Term& term, bool before_columns) {
  if (term.kind == Term::Kind::kNumber) {
    const uint64_t place = ParseCount(term.text).value_or(0);
    if (place < 1 || place > items_.size())
      throw Refusal{fmt::format("the select list has {}", FormatCountOf(items_.size(), "column")), term.at};
    return &items_[place - 1];
  }
  if (term.kind != Term::Kind::kName || (!before_columns && FindColumn(term.text, scope_.tables()) != nullptr))
    return nullptr;
  SelectedColumn* found = nullptr;
  for (SelectedColumn& item : items_) {
    if (EqualsIgnoringCase(item.name, term.text) && (found == nullptr || (item.aliased && !found->aliased)))
      found = &item;
  }
  return found;
}

void QueryBinder::BindGroupKeys() {
  if (query_.group.empty()) return;
  if (IsAll(query_.group.front())) {
    for (const SelectedColumn& item : items_) {
      if (!item.expr->is_constant() && !steps_.UsesWindowOrAggregate(item.expr)) steps_.AddGroupKey(item.expr);
    }
    return;
  }
  steps_.SetGroupingSets(GroupingSetsOf(query_.group, [&](const Term& term) {
    SelectedColumn* const item = ItemNamedBy(term, false);
    if (item != nullptr && item->expr->is_constant() && HasGroupingSets(query_.group)) {  // Which some sets lack.
      Exprs column = {item->expr};
      steps_.StartFrom(plan_.Copy(steps_.node(), column));
      item->expr = column[0];
    }
    const Exprs keys = item != nullptr ? Exprs{item->expr} : stars_.BindEach(term);
    for (const Expr* key : keys) steps_.AddGroupKey(key);
    return keys;
  }));
}

const Expr* QueryBinder::BindAfterGrouping(const std::shared_ptr<const Term>& condition) {
  if (!condition) return nullptr;
  terms_.set_aliases_first(condition == query_.having);
  const Expr* const bound = terms_.BindCondition(*condition);
  terms_.set_aliases_first(false);
  return bound;
}

SortKeys QueryBinder::BindOrder(const std::vector<Ordering>& order) {
  SortKeys keys;
  for (const auto& [term, descending, nulls_first] : order) {
    Exprs values;
    if (IsAll(term)) {
      std::ranges::transform(items_, std::back_inserter(values), &SelectedColumn::expr);
    } else {
      const SelectedColumn* item = ItemNamedBy(term, true);
      values = item != nullptr ? Exprs{item->expr} : stars_.BindEach(term);
    }
    for (const Expr* value : values) keys.push_back({value, descending, nulls_first});
  }
  return keys;
}

void QueryBinder::ApplyDistinct(SortKeys& order) {
  Exprs values;
  for (const SelectedColumn& item : items_) values.push_back(item.expr);
  steps_.PlaceDistinct(values);
  for (size_t i = 0; i < values.size(); ++i) items_[i].expr = values[i];
  for (SortKey& key : order) key.expr = steps_.Place(key.expr, query_.order.front().term.at);
}

Table QueryBinder::SortAndLimit(SortKeys order) {
  Exprs results = ExprsOf(order);
  for (const SelectedColumn& item : items_) results.push_back(item.expr);
  const Node* const rows = plan_.Project(steps_.node(), results);
  Table table{.open = steps_.grouped() ? std::vector<Origin>() : stars_.open()};
  for (size_t i = 0; i < order.size(); ++i) order[i].expr = results[i];
  for (size_t i = 0; i < items_.size(); ++i) table.columns.push_back({items_[i].name, results[order.size() + i]});
  table.node = plan_.Sort(rows, order);
  if (query_.limit || query_.offset)
    table.node = plan_.Limit(table.node, BindCount(query_.offset, 0), BindCount(query_.limit, UINT64_MAX));
  return table;
}

uint64_t QueryBinder::BindCount(const std::shared_ptr<const Term>& term, uint64_t absent) {
  if (!term) return absent;
  const Expr* count = terms_.Bind(*term);
  if (count->is_null()) return absent;
  if (count->type == Type::kText) count = Typer(plan_).Cast(count, Type::kInt);
  if (!count->is_constant() || count->type != Type::kInt || count->as<Int>() < 0) {
    throw Refusal{"LIMIT and OFFSET take a whole number that is not negative", term->at};
  }
  return count->as<Int>();
}

}  // namespace

Exprs Table::exprs() const {
  Exprs all;
  std::ranges::transform(columns, std::back_inserter(all), &NamedExpr::expr);
  return all;
}

Table BindQuery(Scope scope) {
  try {
    return QueryBinder(scope).Bind();
  } catch (Refusal& refusal) {
    if (refusal.at == Refusal::kNoPlace) refusal.at = scope.query().at;
    throw;
  }
}

Table Bind(Plan& plan, Catalog& catalog, const Query& query) {
  size_t queries = 0;
  return BindQuery({plan, catalog, query, queries});
}

std::vector<std::string> FunctionNames() {
  std::vector<std::string> names = Typer::FunctionNames();
  for (const auto& more : {AggregateAndWindowNames(), TermBinder::FunctionNames()})
    names.insert(names.end(), more.begin(), more.end());
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

}  // namespace muster::sql

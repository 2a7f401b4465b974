#include "sql/bind/binder.h"

#include <fmt/core.h>

#include "base/units.h"
#include "sql/bind/from_binder.h"
#include "sql/parse/rewrite.h"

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
        from_(scope, steps_, terms_) {}

  Table Bind();

 private:
  void BindSelect();
  void BindUnion();
  void ListItems();
  SelectedColumn* ItemNamedBy(const Term& term, bool before_columns);
  void ApplyWhere(const FromTree& from);
  void BindGroupKeys();
  const Expr* BindHaving();
  SortKeys BindOrder();
  void ApplyDistinct(SortKeys& order);
  Table SortAndLimit(SortKeys order);
  uint64_t BindCount(const std::optional<Term>& term, uint64_t absent);

  Scope& scope_;
  Plan& plan_;
  const Query& query_;
  std::vector<SelectedColumn>& items_;
  DeferredSteps steps_;
  TermBinder terms_;
  FromBinder from_;
  std::vector<Origin> open_;  // Of the tables under a star.
};

Table QueryBinder::Bind() {
  query_.branches.empty() ? BindSelect() : BindUnion();
  const Expr* having = BindHaving();
  SortKeys order = BindOrder();
  if (!query_.group.empty() || steps_.has_aggregates() || having != nullptr) steps_.PlaceAggregates();
  if (having != nullptr) {
    if (steps_.UsesWindowOrUnnest(having))
      throw Refusal{"HAVING cannot hold a window function or UNNEST", query_.having->at};
    steps_.PlaceFilter(having, query_.having->at);
  }
  steps_.PlaceWindows();  // They count the rows that there are before UNNEST.
  for (SelectedColumn& item : items_)
    item.expr = steps_.Place(item.expr, item.term != nullptr ? item.term->at : query_.at);
  for (size_t i = 0; i < order.size(); ++i)
    order[i].expr = steps_.Place(order[i].expr, query_.order[std::min(i, query_.order.size() - 1)].term.at);
  if (query_.distinct) ApplyDistinct(order);
  return SortAndLimit(std::move(order));
}

void QueryBinder::BindSelect() {
  const FromTree from = query_.from ? from_.Bind(*query_.from) : FromTree{plan_.OneRow()};
  ListItems();
  for (SelectedColumn& item : items_) terms_.BindSelected(item);
  ApplyWhere(from);
  BindGroupKeys();
}

void QueryBinder::BindUnion() {
  std::vector<Table> branches;
  for (const Query& branch : query_.branches) {
    branches.push_back(BindQuery(scope_.Nested(branch)));
    if (branches.back().columns.size() == branches[0].columns.size()) continue;
    throw Refusal{fmt::format("this has {}, but the first has {}",
                              FormatCountOf(branches.back().columns.size(), "column"), branches[0].columns.size()),
                  branch.at};
  }
  std::vector<Exprs> columns(branches.size());
  for (size_t column = 0; column < branches[0].columns.size(); ++column) {
    Exprs values;
    for (const Table& branch : branches) values.push_back(branch.columns[column].expr);
    values = Typer(plan_).Unify(std::move(values), false);
    for (size_t i = 0; i < branches.size(); ++i) columns[i].push_back(values[i]);
  }
  std::vector<const Node*> inputs;
  std::ranges::transform(branches, std::back_inserter(inputs), &Table::node);
  Exprs results;
  steps_.StartFrom(plan_.UnionAll(std::move(inputs), std::move(columns), results));
  Table& table = scope_.tables().emplace_back();
  for (size_t i = 0; i < results.size(); ++i) {
    table.columns.push_back({branches[0].columns[i].name, results[i]});
    items_.push_back({.name = table.columns[i].name, .expr = results[i]});
  }
}

void QueryBinder::ListItems() {
  for (const auto& [term, alias] : query_.select) {
    if (term.kind != Term::Kind::kStar) {
      items_.push_back({alias.value_or(DefaultName(term)), &term, alias.has_value()});
      continue;
    }
    const size_t before = items_.size();
    for (const Table& table : scope_.tables()) {
      if (!term.text.empty() && !EqualsIgnoringCase(table.name, term.text)) continue;
      for (const NamedExpr& column : table.columns) {
        if (column.starred && (!column.hidden || !term.text.empty()))
          items_.push_back({.name = column.name, .expr = UseColumn(column, term.at)});
        if (const Origin* origin = column.expr->origin;
            origin != nullptr && !origin->source->is_json() && table.node == origin->scan)
          origin->source->NoteStar();
      }
      for (const Origin& records : table.open) open_.emplace_back(records).source->NoteStar();
    }
    if (items_.size() > before) continue;
    throw Refusal{!term.text.empty()
                      ? "there is no table " + Excerpt(term.text) + "; DESCRIBE lists the paths inside a column"
                  : scope_.tables().empty() ? "* needs a FROM"
                                            : "the input is empty, and so has no columns",
                  term.at};
  }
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

void QueryBinder::ApplyWhere(const FromTree& from) {
  const Expr* const always = plan_.exprs().Bool(true);
  const Expr* where = query_.where ? terms_.BindCondition(*query_.where) : always;
  steps_.Forbid(where, DeferredSteps::Kind::kUnnest, "WHERE");
  Exprs plain;
  Exprs with_subqueries;
  for (const Expr* condition : Conjuncts(where)) {
    if (condition != always) (from_.Sees(from, condition) ? plain : with_subqueries).push_back(condition);
  }
  steps_.StartFrom(from_.Build(from, std::move(plain)));
  for (const Expr* condition : with_subqueries) steps_.PlaceWhere(condition, query_.where->at);
}

void QueryBinder::BindGroupKeys() {
  for (const Term& term : query_.group) {
    if (!IsAll(term)) {
      const SelectedColumn* item = ItemNamedBy(term, false);
      steps_.AddGroupKey(item != nullptr ? item->expr : terms_.Bind(term));
      continue;
    }
    for (const SelectedColumn& item : items_) {
      if (!item.expr->is_constant() && !steps_.UsesWindowOrAggregate(item.expr)) steps_.AddGroupKey(item.expr);
    }
  }
}

const Expr* QueryBinder::BindHaving() {
  if (!query_.having) return nullptr;
  terms_.set_aliases_first(true);
  const Expr* having = terms_.BindCondition(*query_.having);
  terms_.set_aliases_first(false);
  return having;
}

SortKeys QueryBinder::BindOrder() {
  SortKeys order;
  for (const auto& [term, descending, nulls_first] : query_.order) {
    if (IsAll(term)) {
      for (const SelectedColumn& item : items_) order.push_back({item.expr, descending, nulls_first});
    } else {
      const SelectedColumn* item = ItemNamedBy(term, true);
      order.push_back({item != nullptr ? item->expr : terms_.Bind(term), descending, nulls_first});
    }
  }
  std::ranges::for_each(ExprsOf(order), WarnIfNumbersAreOrderedAsText);
  return order;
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
  Table table{.open = steps_.grouped() ? std::vector<Origin>() : open_};
  for (size_t i = 0; i < order.size(); ++i) order[i].expr = results[i];
  for (size_t i = 0; i < items_.size(); ++i) table.columns.push_back({items_[i].name, results[order.size() + i]});
  table.node = plan_.Sort(rows, order);
  if (query_.limit || query_.offset)
    table.node = plan_.Limit(table.node, BindCount(query_.offset, 0), BindCount(query_.limit, UINT64_MAX));
  return table;
}

uint64_t QueryBinder::BindCount(const std::optional<Term>& term, uint64_t absent) {
  if (!term) return absent;
  const Expr* count = terms_.Bind(*term);
  if (count->is_null()) return absent;
  if (!count->is_constant() || count->type != Type::kInt || count->as<Int>() < 0) {
    throw Refusal{"LIMIT and OFFSET take a whole number that is not negative", term->at};
  }
  return count->as<Int>();
}

}  // namespace

Table BindQuery(Scope scope) {
  try {
    return QueryBinder(scope).Bind();
  } catch (Refusal& refusal) {
    if (refusal.at == Refusal::kNoPlace) refusal.at = scope.query().at;
    throw;
  }
}

Table Bind(Plan& plan, Catalog& catalog, const Query& query) { return BindQuery({plan, catalog, query}); }

}  // namespace muster::sql

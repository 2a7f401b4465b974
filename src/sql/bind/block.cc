#include "sql/bind/block.h"

#include <fmt/core.h>

#include "base/units.h"
#include "sql/parse/rewrite.h"

namespace muster::sql {
namespace {

constexpr int kDeepestQuery = 200;

bool IsAll(const Term& term) { return term.kind == Term::Kind::kName && term.text == kAllMarker; }

}  // namespace

Exprs Conjuncts(const Expr* condition) {
  if (condition->kind != Expr::Kind::kAnd) return {condition};
  Exprs all;
  for (const Expr* arg : condition->args) {
    for (const Expr* part : Conjuncts(arg)) {
      if (!Has(all, part)) all.push_back(part);
    }
  }
  return all;
}

Table Bind(Plan& plan, Catalog& catalog, const Query& query) {
  return Block(plan, catalog, query, nullptr, 0, 0).Bind();
}

Block::Block(Plan& plan, Catalog& catalog, const Query& query, Block* outer, size_t visible_tables, int depth)
    : plan_(plan),
      exprs_(plan.exprs()),
      typer_(plan),
      catalog_(catalog),
      query_(query),
      outer_(outer),
      visible_tables_(visible_tables),
      depth_(depth) {
  if (depth_ > kDeepestQuery) throw Refusal{"queries are nested over 200 deep, the limit", query.at};
}

Table Block::BindNested(const Query& query) {
  return Block(plan_, catalog_, query, this, query_.with.size(), depth_ + 1).Bind();
}

Table Block::Bind() {
  try {
    query_.branches.empty() ? BindSelect() : BindUnion();
    const Expr* having = nullptr;
    if (query_.having) {
      aliases_first_ = true;
      having = typer_.Condition(BindTerm(*query_.having));
      aliases_first_ = false;
    }
    SortKeys order = BindOrder();
    if (!query_.group.empty() || !aggregates_.empty() || having != nullptr) PlaceAggregates();
    if (having != nullptr) {
      if (UsesWindowOrUnnest(having))
        throw Refusal{"HAVING cannot hold a window function or UNNEST", query_.having->at};
      having = Place(having, query_.having->at);
      node_ = plan_.Filter(node_, {having});
    }
    PlaceWindows();  // They count the rows that there are before UNNEST.
    for (Item& item : items_) item.expr = Place(item.expr, item.term != nullptr ? item.term->at : query_.at);
    for (size_t i = 0; i < order.size(); ++i)
      order[i].expr = Place(order[i].expr, query_.order[std::min(i, query_.order.size() - 1)].term.at);
    if (query_.distinct) ApplyDistinct(order);

    Exprs results = ExprsOf(order);
    for (const Item& item : items_) results.push_back(item.expr);
    node_ = plan_.Project(node_, results);
    Table table{.open = grouped_ ? std::vector<Origin>() : open_};
    for (size_t i = 0; i < order.size(); ++i) order[i].expr = results[i];
    for (size_t i = 0; i < items_.size(); ++i) table.columns.push_back({items_[i].name, results[order.size() + i]});
    table.node = plan_.Sort(node_, order);
    if (query_.limit || query_.offset)
      table.node = plan_.Limit(table.node, BindCount(query_.offset, 0), BindCount(query_.limit, UINT64_MAX));
    return table;
  } catch (Refusal& refusal) {
    if (refusal.at == Refusal::kNoPlace) refusal.at = query_.at;
    throw;
  }
}

void Block::BindSelect() {
  const FromTree from = query_.from ? BindFrom(*query_.from) : FromTree{plan_.OneRow()};
  ListItems();
  for (Item& item : items_) BindItem(item);
  ApplyWhere(from);
  BindGroupKeys();
}

void Block::BindUnion() {
  std::vector<Table> branches;
  for (const Query& branch : query_.branches) {
    branches.push_back(BindNested(branch));
    if (branches.back().columns.size() == branches[0].columns.size()) continue;
    throw Refusal{fmt::format("this has {}, but the first has {}",
                              FormatCountOf(branches.back().columns.size(), "column"), branches[0].columns.size()),
                  branch.at};
  }
  std::vector<Exprs> columns(branches.size());
  for (size_t column = 0; column < branches[0].columns.size(); ++column) {
    Exprs values;
    for (const Table& branch : branches) values.push_back(branch.columns[column].expr);
    values = typer_.Unify(std::move(values), false);
    for (size_t i = 0; i < branches.size(); ++i) columns[i].push_back(values[i]);
  }
  std::vector<const Node*> inputs;
  std::ranges::transform(branches, std::back_inserter(inputs), &Table::node);
  Exprs results;
  node_ = plan_.UnionAll(std::move(inputs), std::move(columns), results);
  Table& table = tables_.emplace_back();
  for (size_t i = 0; i < results.size(); ++i) {
    table.columns.push_back({branches[0].columns[i].name, results[i]});
    items_.push_back({.name = table.columns[i].name, .expr = results[i]});
  }
}

void Block::ListItems() {
  for (const auto& [term, alias] : query_.select) {
    if (term.kind != Term::Kind::kStar) {
      items_.push_back({alias.value_or(DefaultName(term)), &term, alias.has_value()});
      continue;
    }
    const size_t before = items_.size();
    for (const Table& table : tables_) {
      if (!term.text.empty() && !EqualsIgnoringCase(table.name, term.text)) continue;
      for (const NamedExpr& column : table.columns) {
        if (!column.hidden || !term.text.empty()) items_.push_back({.name = column.name, .expr = Use(column, term.at)});
        if (const Origin* origin = column.expr->origin;
            origin != nullptr && origin->source->is_csv() && table.node == origin->scan)
          origin->source->NoteStar();
      }
      for (const Origin& records : table.open) open_.emplace_back(records).source->NoteStar();
    }
    if (items_.size() > before) continue;
    throw Refusal{!term.text.empty()
                      ? "there is no table " + Excerpt(term.text) + "; DESCRIBE lists the paths inside a column"
                  : tables_.empty() ? "* needs a FROM"
                                    : "the input is empty, and so has no columns",
                  term.at};
  }
}

const Expr* Block::BindItem(Item& item) {
  if (item.expr != nullptr) return item.expr;
  item.binding = true;
  item.expr = BindTerm(*item.term);
  item.binding = false;
  // A bare column keeps the input's spelling of its name.
  const bool bare = item.term->kind == Term::Kind::kName || item.term->kind == Term::Kind::kField;
  if (const Origin* origin = item.expr->origin;
      bare && !item.aliased && origin != nullptr && EqualsIgnoringCase(origin->shape->name, item.name)) {
    item.name = origin->shape->name;
  }
  return item.expr;
}

// By its place or, unless a column goes first, by its name.
Block::Item* Block::ItemNamedBy(const Term& term, bool before_columns) {
  if (term.kind == Term::Kind::kNumber) {
    const uint64_t place = ParseCount(term.text).value_or(0);
    if (place < 1 || place > items_.size())
      throw Refusal{fmt::format("the select list has {}", FormatCountOf(items_.size(), "column")), term.at};
    return &items_[place - 1];
  }
  if (term.kind != Term::Kind::kName || (!before_columns && FindColumn(term.text, tables_) != nullptr)) return nullptr;
  Item* found = nullptr;
  for (Item& item : items_) {
    if (EqualsIgnoringCase(item.name, term.text) && (found == nullptr || (item.aliased && !found->aliased)))
      found = &item;
  }
  return found;
}

void Block::ApplyWhere(const FromTree& from) {
  const Expr* where = query_.where ? typer_.Condition(BindTerm(*query_.where)) : exprs_.Bool(true);
  Forbid(where, Deferred::Kind::kUnnest, "WHERE");
  Exprs plain;
  Exprs with_subqueries;
  for (const Expr* condition : Conjuncts(where)) {
    if (condition != exprs_.Bool(true)) (Sees(from, condition) ? plain : with_subqueries).push_back(condition);
  }
  node_ = Build(from, std::move(plain));
  for (const Expr* condition : with_subqueries) {
    const Deferred* in = condition->is_column() ? &deferred_.at(condition->slot) : nullptr;
    if (in != nullptr && in->tested != nullptr) {
      const Expr* equal = plan_.Equal(Place(in->tested, in->at), in->subquery.columns[0].expr);
      node_ = plan_.Join(JoinKind::kSemi, node_, in->subquery.node, {equal});
      placed_[condition] = exprs_.Bool(true);
    } else {
      condition = Place(condition, query_.where->at);
      node_ = plan_.Filter(node_, {condition});
    }
  }
}

void Block::BindGroupKeys() {
  const auto add = [&](const Expr* key) {
    Forbid(key, Deferred::Kind::kWindow, "GROUP BY");
    if (!Has(keys_, key)) keys_.push_back(key);
  };
  for (const Term& term : query_.group) {
    if (!IsAll(term)) {
      const Item* item = ItemNamedBy(term, false);
      add(item != nullptr ? item->expr : BindTerm(term));
      continue;
    }
    for (const Item& item : items_) {
      const auto is_derived = [&](const Expr* column) {
        return deferred_.contains(column->slot) && deferred_.at(column->slot).kind >= Deferred::Kind::kWindow;
      };
      if (!item.expr->is_constant() && std::ranges::none_of(item.expr->columns, is_derived)) add(item.expr);
    }
  }
}

SortKeys Block::BindOrder() {
  SortKeys order;
  for (const auto& [term, descending, nulls_first] : query_.order) {
    if (IsAll(term)) {
      for (const Item& item : items_) order.push_back({item.expr, descending, nulls_first});
    } else {
      const Item* item = ItemNamedBy(term, true);
      order.push_back({item != nullptr ? item->expr : BindTerm(term), descending, nulls_first});
    }
  }
  std::ranges::for_each(ExprsOf(order), WarnIfNumbersAreOrderedAsText);
  return order;
}

void Block::ApplyDistinct(SortKeys& order) {
  keys_.clear();
  for (const Item& item : items_) {
    if (!Has(keys_, item.expr)) keys_.push_back(item.expr);
  }
  aggregates_.clear();
  deferred_.clear();
  placed_.clear();
  grouped_ = false;
  PlaceAggregates();
  for (Item& item : items_) item.expr = placed_.at(item.expr);
  for (SortKey& key : order) key.expr = Place(key.expr, query_.order.front().term.at);
}

uint64_t Block::BindCount(const std::optional<Term>& term, uint64_t absent) {
  if (!term) return absent;
  const Expr* count = BindTerm(*term);
  if (count->is_null()) return absent;
  if (!count->is_constant() || count->type != Type::kInt || count->as<Int>() < 0) {
    throw Refusal{"LIMIT and OFFSET take a whole number that is not negative", term->at};
  }
  return count->as<Int>();
}

}  // namespace muster::sql

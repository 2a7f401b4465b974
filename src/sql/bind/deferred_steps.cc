#include "sql/bind/deferred_steps.h"

#include <fmt/core.h>

#include "sql/parse/refusal.h"

namespace muster::sql {

const Expr* DeferredSteps::AddSubquery(Subquery subquery, size_t at) {
  using enum Subquery::Form;
  const Expr* const column =
      subquery.form == kValue
          ? exprs_.CopyOf(subquery.values, "subquery")
          : exprs_.Column(subquery.form == kArray ? Type::ListOf(subquery.values[0]->type) : Type::kBool, "subquery");
  deferred_[column->slot] = {.at = at, .subquery = std::move(subquery)};
  return column;
}

void DeferredSteps::AddUnnest(const UnnestStep& step, size_t at) {
  deferred_[step.item->slot] = {.kind = Kind::kUnnest, .at = at, .unnest = step};
}

void DeferredSteps::AddWindow(WindowStep step, const Expr* result, size_t at) {
  step.ChangeInputs([&](const Expr* input) {
    if (UsesWindowOrUnnest(input)) throw Refusal{"a window function cannot hold another, or UNNEST"};
    return input;
  });
  deferred_[result->slot] = {.kind = Kind::kWindow, .at = at, .window = std::move(step)};
}

const Expr* DeferredSteps::AddAggregate(AggregateCall call, size_t at) {
  for (const Expr* input : call.inputs()) Forbid(input, Kind::kUnnest, "an aggregate");
  const Expr* const own_result = call.result;
  for (const AggregateCall& known : aggregates_) {
    call.result = known.result;
    if (call == known) return known.result;
  }
  call.result = own_result;
  deferred_[own_result->slot] = {Kind::kAggregate, at};
  aggregates_.push_back(std::move(call));
  return own_result;
}

void DeferredSteps::AddGroupKey(const Expr* key) {
  Forbid(key, Kind::kWindow, "GROUP BY");
  if (!IsGroupKey(key)) keys_.push_back(key);
}

const Expr* DeferredSteps::AddGrouping(Exprs keys, size_t at) {
  const Expr* const column = exprs_.Column(Type::kInt, "grouping");
  deferred_[column->slot] = {Kind::kAggregate, at};
  groupings_.emplace_back(column, std::move(keys));
  return column;
}

const DeferredSteps::Deferred* DeferredSteps::Find(const Expr* expr, const std::vector<Kind>& kinds) const {
  for (const Expr* column : expr->columns) {
    const auto found = deferred_.find(column->slot);
    if (found == deferred_.end()) continue;
    const Deferred& deferred = found->second;
    if (std::ranges::count(kinds, deferred.kind) > 0) return &deferred;
    if (deferred.kind != Kind::kSubquery) continue;
    for (const Expr* input : Joined(deferred.subquery.tested, deferred.subquery.rows->free)) {
      if (const Deferred* inner = Find(input, kinds)) return inner;
    }
  }
  return nullptr;
}

void DeferredSteps::Forbid(const Expr* expr, Kind least, std::string_view where) const {
  constexpr std::array kNames = {"a subquery", "UNNEST", "a window function", "an aggregate"};
  for (auto kind = static_cast<size_t>(least); kind < kNames.size(); ++kind) {
    if (const Deferred* found = Find(expr, {static_cast<Kind>(kind)}))
      throw Refusal{fmt::format("{} cannot hold {}", where, kNames[kind]), found->at};
  }
}

const Expr* DeferredSteps::Place(const Expr* expr, size_t at) {
  if (expr->columns.empty()) return expr;
  if (const auto found = placed_.find(expr); found != placed_.end()) return found->second;
  if (expr->is_column()) {
    const Expr* placed = PlaceColumn(expr, at);
    return placed_[expr] = placed;
  }
  Exprs args;
  for (const Expr* arg : expr->args) args.push_back(Place(arg, at));
  return placed_[expr] = exprs_.WithArgs(expr, std::move(args));
}

void DeferredSteps::PlaceFilter(const Expr* condition, size_t at) {
  Exprs conditions = Conjuncts(condition);
  const auto with_subqueries =
      std::ranges::stable_partition(conditions, [&](const Expr* one) { return !UsesSubquery(one); });
  const Expr* const plain = Place(exprs_.AllOf({conditions.begin(), with_subqueries.begin()}), at);
  node_ = plan_.Filter(node_, {plain});
  for (const Expr* one : with_subqueries) {
    if (TryAsSemiJoin(one)) continue;
    one = Place(one, at);
    node_ = plan_.Filter(node_, {one});
  }
}

const Expr* DeferredSteps::PlaceColumn(const Expr* column, size_t at) {
  if (const auto found = deferred_.find(column->slot); found != deferred_.end()) {
    const Deferred& deferred = found->second;
    if (deferred.kind == Kind::kSubquery) return PlaceSubquery(deferred);
    if (deferred.kind == Kind::kUnnest) {
      UnnestStep step = deferred.unnest;
      step.list = Place(step.list, deferred.at);
      node_ = plan_.Unnest(node_, step);
    }
    return column;
  }
  // The column of an outer query has one value for all the rows here.
  if (!grouped() || !plan_.Provides(ungrouped_, column)) return column;
  if (column->same_as != nullptr) return Place(column->same_as, at);
  throw Refusal{fmt::format("{} must be {}", column->name,
                            query_.distinct && aggregates_.empty() && query_.group.empty()
                                ? "in the select list, to order by it after DISTINCT"
                                : "in GROUP BY, or inside an aggregate"),
                at};
}

}  // namespace muster::sql

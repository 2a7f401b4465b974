// GROUP BY, DISTINCT and windows.
#include <fmt/core.h>

#include "sql/bind/deferred_steps.h"
#include "sql/parse/refusal.h"

namespace muster::sql {

void DeferredSteps::PlaceAggregates() {
  Exprs keys = keys_;
  for (const Expr*& key : keys) key = Place(key, query_.at);
  std::vector<AggregateCall> calls = aggregates_;
  for (AggregateCall& call : calls) call.ChangeInputs([&](const Expr* input) { return Place(input, query_.at); });
  for (const auto& [column, own] : groupings_) {
    if (!std::ranges::all_of(own, [&](const Expr* key) { return IsGroupKey(key); }))
      throw Refusal{"GROUPING takes keys of GROUP BY", deferred_.at(column->slot).at};
  }
  const Node* const rows = node_;
  placed_.clear();
  if (sets_.size() > 1) {
    PlaceGroupingSets(keys, calls);
  } else {
    // GROUP BY ALL of constants alone, with no aggregate, still needs a key.
    if (keys.empty() && calls.empty() && !query_.having && sets_.empty()) keys.push_back(exprs_.Bool(true));
    node_ = plan_.Aggregate(node_, keys, std::move(calls));
    for (size_t i = 0; i < keys_.size(); ++i) placed_[keys_[i]] = keys[i];
    for (const auto& [column, own] : groupings_) placed_[column] = exprs_.Whole(0);
  }
  ungrouped_ = rows;
}

// An aggregate for each set, all fed by one pass over the rows.
void DeferredSteps::PlaceGroupingSets(const Exprs& placed_keys, const std::vector<AggregateCall>& calls) {
  Exprs keys = placed_keys;
  const Node* const rows = plan_.Project(node_, keys);
  Nodes branches;
  std::vector<Exprs> columns;
  for (const Exprs& set : sets_) {
    Exprs own_keys;
    for (size_t i = 0; i < keys.size(); ++i) {
      if (Has(set, keys_[i])) own_keys.push_back(keys[i]);
    }
    std::vector<AggregateCall> own_calls = calls;
    Exprs& values = columns.emplace_back();
    for (AggregateCall& call : own_calls)
      values.push_back(call.result = exprs_.CopyOf({call.result}, call.result->name));
    branches.push_back(plan_.Aggregate(rows, own_keys, std::move(own_calls)));
    for (size_t i = 0, next = 0; i < keys.size(); ++i)
      values.push_back(Has(set, keys_[i]) ? own_keys[next++] : exprs_.Null(keys[i]->type));
    for (const auto& [column, tested] : groupings_) {
      Int bits = 0;
      for (const Expr* key : tested) bits = 2 * bits + (Has(set, key) ? 0 : 1);
      values.push_back(exprs_.Whole(bits));
    }
  }
  Exprs results;
  node_ = plan_.UnionAll(std::move(branches), std::move(columns), results);
  auto result = results.begin();
  for (const AggregateCall& call : calls) placed_[call.result] = *result++;
  for (const Expr* key : keys_) placed_[key] = *result++;
  for (const auto& [column, tested] : groupings_) placed_[column] = *result++;
}

void DeferredSteps::PlaceDistinct(Exprs& values) {
  keys_.clear();
  sets_.clear();
  aggregates_.clear();
  groupings_.clear();
  deferred_.clear();
  placed_.clear();
  ungrouped_ = nullptr;
  for (const Expr* value : values) AddGroupKey(value);
  PlaceAggregates();
  for (const Expr*& value : values) value = placed_.at(value);
}

// An aggregate that must see all its rows at once is worked out by itself, and joined back. In a sliding frame, each
// row goes to the group of every row whose frame has it.
void DeferredSteps::PlaceGroupedWindow(WindowStep window) {
  AggregateCall& call = window.aggregates[0];
  if (!call.distinct) call.order = Followed(call.order, window.order);
  Exprs own_keys = {plan_.Packed(Ascending(window.partition))};
  Exprs keys = own_keys;
  const Node* rows = node_;
  if (window.frame) {
    rows = node_ = plan_.NumberRows(node_, window.partition, window.order, own_keys.emplace_back());
    const auto before = [&](Int offset) { return typer_.Call("-", {own_keys[1], exprs_.Whole(offset)}); };
    UnnestStep step{};
    const Expr* const owners =
        typer_.Call("generate_series", {before(window.frame->last.offset), before(window.frame->first.offset)});
    keys.push_back(typer_.Unnest(owners, step, query_.at));
    rows = plan_.Unnest(rows, step);
  }
  const Node* const groups = plan_.Aggregate(rows, keys, {call});
  for (size_t i = 0; i < keys.size(); ++i) keys[i] = plan_.Equal(own_keys[i], keys[i]);
  node_ = plan_.Join(node_, groups, {JoinStep::Kind::kLeft, keys});
  if (call.kind == AggregateCall::Kind::kCount)
    placed_[call.result] = typer_.Call("coalesce", {call.result, exprs_.Whole(0)});
}

void DeferredSteps::PlaceWindows() {
  std::vector<WindowStep> steps;
  for (const auto& [slot, deferred] : deferred_) {
    if (deferred.kind != Kind::kWindow) continue;
    WindowStep window = deferred.window;
    window.ChangeInputs([&, at = deferred.at](const Expr* input) { return Place(input, at); });
    if (!window.aggregates.empty() && (window.aggregates[0].needs_sorting() || window.aggregates[0].distinct)) {
      PlaceGroupedWindow(std::move(window));
      continue;
    }
    const auto alike = std::ranges::find_if(steps, [&](const WindowStep& step) { return step.SortsLike(window); });
    if (alike == steps.end()) {
      steps.push_back(std::move(window));
      continue;
    }
    std::ranges::copy(window.rankings, std::back_inserter(alike->rankings));
    std::ranges::copy(window.lags, std::back_inserter(alike->lags));
    std::ranges::copy(window.aggregates, std::back_inserter(alike->aggregates));
  }
  for (WindowStep& step : steps) node_ = plan_.Window(node_, std::move(step));
}

}  // namespace muster::sql

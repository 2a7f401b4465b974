#include "sql/bind/deferred_steps.h"

#include <fmt/core.h>

#include "sql/parse/script.h"

namespace muster::sql {

const Expr* DeferredSteps::AddSubquery(Table subquery, const Expr* tested, size_t at) {
  const Expr* column = tested != nullptr ? exprs_.Column(Type::kBool, "subquery")
                                         : exprs_.CopyOf({subquery.columns[0].expr}, "subquery");
  deferred_[column->slot] = {.at = at, .subquery = std::move(subquery), .tested = tested};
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

bool DeferredSteps::UsesWindowOrAggregate(const Expr* expr) const {
  return std::ranges::any_of(expr->columns, [&](const Expr* column) {
    return deferred_.contains(column->slot) && deferred_.at(column->slot).kind >= Kind::kWindow;
  });
}

void DeferredSteps::Forbid(const Expr* expr, Kind least, std::string_view where) const {
  constexpr std::array kNames = {"a subquery", "UNNEST", "a window function", "an aggregate"};
  for (const Expr* column : expr->columns) {
    const auto found = deferred_.find(column->slot);
    if (found == deferred_.end()) continue;
    const Step& deferred = found->second;
    if (deferred.kind >= least)
      throw Refusal{fmt::format("{} cannot hold {}", where, kNames[static_cast<size_t>(deferred.kind)]), deferred.at};
    if (deferred.tested != nullptr) Forbid(deferred.tested, least, where);
  }
}

bool DeferredSteps::UsesWindowOrUnnest(const Expr* expr) const {
  return std::ranges::any_of(expr->columns, [&](const Expr* column) {
    const auto found = deferred_.find(column->slot);
    if (found == deferred_.end()) return false;
    const Step& deferred = found->second;
    return deferred.kind == Kind::kWindow || deferred.kind == Kind::kUnnest ||
           (deferred.tested != nullptr && UsesWindowOrUnnest(deferred.tested));
  });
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
  condition = Place(condition, at);
  node_ = plan_.Filter(node_, {condition});
}

void DeferredSteps::PlaceWhere(const Expr* condition, size_t at) {
  const Step* in = condition->is_column() ? &deferred_.at(condition->slot) : nullptr;
  if (in == nullptr || in->tested == nullptr) return PlaceFilter(condition, at);
  const Expr* equal = plan_.Equal(Place(in->tested, in->at), in->subquery.columns[0].expr);
  node_ = plan_.Join(JoinKind::kSemi, node_, in->subquery.node, {equal});
  placed_[condition] = exprs_.Bool(true);
}

const Expr* DeferredSteps::PlaceColumn(const Expr* column, size_t at) {
  if (const auto found = deferred_.find(column->slot); found != deferred_.end()) {
    const Step& deferred = found->second;
    if (deferred.kind == Kind::kSubquery) return PlaceSubquery(deferred);
    if (deferred.kind == Kind::kUnnest) {
      UnnestStep step = deferred.unnest;
      step.list = Place(step.list, deferred.at);
      node_ = plan_.Unnest(node_, step);
    }
    return column;
  }
  if (!grouped_) return column;
  if (column->same_as != nullptr) return Place(column->same_as, at);
  throw Refusal{fmt::format("{} must be {}", column->name,
                            query_.distinct && aggregates_.empty() && query_.group.empty()
                                ? "in the select list, to order by it after DISTINCT"
                                : "in GROUP BY, or inside an aggregate"),
                at};
}

const Expr* DeferredSteps::PlaceSubquery(const Step& deferred) {
  using enum AggregateCall::Kind;
  const Node* const rows = deferred.subquery.node;
  const Expr* const value = deferred.subquery.columns[0].expr;
  const Expr* const count = exprs_.Column(Type::kInt, "count(*)");
  Exprs no_keys;
  if (deferred.tested == nullptr) {
    const Expr* const only = exprs_.CopyOf({value}, value->name);
    const Node* one = plan_.Aggregate(
        rows, no_keys, {{.kind = kCount, .result = count}, {.kind = kMax, .arg = value, .result = only}});
    const Kernel check = Lift([](Int found) {
      if (found > 1) throw BadValue{"a subquery that stands for one value has given more than one row"};
      return true;
    });
    one = plan_.Filter(one, {exprs_.Make(Expr::Kind::kCall, Type::kBool, "at_most_one", {count}, check)});
    node_ = plan_.Join(JoinKind::kLeft, node_, one, {});
    return only;
  }

  // IN is true where there is a match; otherwise null if either side has a null, unless the subquery is empty.
  const Expr* const tested = Place(deferred.tested, deferred.at);
  const Expr* const values = exprs_.Column(Type::kInt, "count(value)");
  Exprs match = {value};
  const Node* const distinct = plan_.Aggregate(rows, match, {});
  node_ = plan_.Join(JoinKind::kLeft, node_, distinct, {plan_.Equal(tested, match[0])});
  const Node* const counts = plan_.Aggregate(
      rows, no_keys, {{.kind = kCount, .result = count}, {.kind = kCount, .arg = value, .result = values}});
  node_ = plan_.Join(JoinKind::kLeft, node_, counts, {});
  const Expr* const doubt = typer_.Call("or", {typer_.Call("is null", {tested}), typer_.Call("<", {values, count})});
  return typer_.Call("case", {typer_.Call("not", {typer_.Call("is null", {match[0]})}), exprs_.Bool(true),
                              typer_.Call("and", {doubt, count}), exprs_.Null(), exprs_.Bool(false)});
}

void DeferredSteps::PlaceAggregates() {
  Exprs keys = keys_;
  for (const Expr*& key : keys) key = Place(key, query_.at);
  std::vector<AggregateCall> calls = aggregates_;
  for (AggregateCall& call : calls) call.ChangeInputs([&](const Expr* input) { return Place(input, query_.at); });
  // GROUP BY ALL of constants alone, with no aggregate, still needs a key.
  if (keys.empty() && calls.empty() && !query_.having) keys.push_back(exprs_.Bool(true));
  node_ = plan_.Aggregate(node_, keys, std::move(calls));
  placed_.clear();
  for (size_t i = 0; i < keys_.size(); ++i) placed_[keys_[i]] = keys[i];
  grouped_ = true;
}

void DeferredSteps::PlaceDistinct(Exprs& values) {
  keys_.clear();
  aggregates_.clear();
  deferred_.clear();
  placed_.clear();
  grouped_ = false;
  for (const Expr* value : values) AddGroupKey(value);
  PlaceAggregates();
  for (const Expr*& value : values) value = placed_.at(value);
}

// An aggregate that must see its whole group at once is worked out by itself, and joined back.
void DeferredSteps::PlaceGroupedWindow(WindowStep window) {
  Exprs keys = {plan_.Packed(Ascending(window.partition))};
  const Expr* const own_key = keys[0];
  for (AggregateCall& call : window.aggregates) {
    if (!call.distinct) call.order.insert(call.order.end(), window.order.begin(), window.order.end());
  }
  const Node* const groups = plan_.Aggregate(node_, keys, std::move(window.aggregates));
  node_ = plan_.Join(JoinKind::kLeft, node_, groups, {plan_.Equal(own_key, keys[0])});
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

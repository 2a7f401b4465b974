// Any subquery can be run once for all the distinct values of its parameters, which its steps then group and join by:
// see Neumann and Kemper, "Unnesting Arbitrary Queries", BTW 2015. The usual ones need less: their conditions on the
// parameters move up into the join.
#include <ranges>

#include "sql/optimise/passes.h"
#include "sql/plan/conditions.h"
#include "sql/typing/typer.h"

namespace muster::sql {
namespace {

// A count of no rows is 0, but a left join gives null. Makes the calls count into new columns, and returns the step
// that gives the old ones from those.
ComputeStep TakeCounts(Plan& plan, std::vector<AggregateCall>& calls) {
  ComputeStep counts;
  for (AggregateCall& call : calls) {
    if (call.kind != AggregateCall::Kind::kCount) continue;
    counts.results.push_back(std::exchange(call.result, plan.exprs().Column(Type::kInt, call.result->name)));
    counts.values.push_back(Typer(plan).Call("coalesce", {call.result, plan.exprs().Whole(0)}));
  }
  return counts;
}

ComputeStep Substituted(ExprPool& exprs, ComputeStep step, const Exprs& from, const Exprs& to) {
  for (const Expr*& value : step.values) value = exprs.Substituted(value, from, to);
  if (step.filter != nullptr) step.filter = exprs.Substituted(step.filter, from, to);
  return step;
}

// The general method.
class DomainPusher {
 public:
  DomainPusher(Plan& plan, const Node* left, JoinStep step)
      : plan_(plan), exprs_(plan.exprs()), step_(std::move(step)) {
    left_ = plan.Project(left, step_.arguments);
  }

  const Node* Join(const Node* right) {
    for (const Node* node : NodesBelow({right}, [](const Node* one) { return one->free.empty(); })) {
      if (!node->free.empty()) pushed_[node] = Push(node);
    }
    const auto [rows, values] = Pushed(right);
    return plan_.Join(left_, rows,
                      {step_.kind, Joined(step_.conditions, AllSame(step_.arguments, values)), step_.mark});
  }

 private:
  // A node's rows for all values of the parameters.
  struct Extended {
    const Node* node = nullptr;
    Exprs values;  // The columns that tell for which.
  };

  Extended Domain() {
    Exprs values = step_.arguments;
    const Node* const distinct = plan_.Aggregate(left_, values, {}, true);
    return {distinct, values};
  }

  Extended Pushed(const Node* node) {
    if (!node->free.empty()) return pushed_.at(node);
    const Extended domain = Domain();
    return {plan_.Join(node, domain.node, {}), domain.values};
  }

  Exprs AllSame(const Exprs& a, const Exprs& b) {
    Exprs conditions;
    for (size_t i = 0; i < a.size(); ++i) conditions.push_back(plan_.Same(a[i], b[i]));
    return conditions;
  }

  Extended Replace(const Node* node, Step step, Nodes inputs, const Exprs& values) {
    return {plan_.Add(std::move(step), std::move(inputs), Followed(Ascending(values), node->order)), values};
  }

  Extended Push(const Node* node) {
    if (const auto* join = node->As<JoinStep>()) return PushJoin(node, *join);
    if (const auto* united = node->As<UnionStep>()) return PushUnion(node, *united);
    const auto [input, values] = Pushed(node->inputs[0]);
    if (const auto* aggregate = node->As<AggregateStep>()) return PushAggregate(*aggregate, {input, values});
    if (const auto* limit = node->As<LimitStep>()) {
      const Expr* number = nullptr;
      const Node* const numbered = plan_.NumberRows(input, values, node->order, number);
      const auto compare = [&](const char* name, uint64_t bound) {
        return Typer(plan_).Call(name, {number, exprs_.Whole(static_cast<Int>(std::min<uint64_t>(bound, INT64_MAX)))});
      };
      return {plan_.Filter(numbered, {compare(">", limit->offset), compare("<=", limit->end)}), values};
    }
    Step step = node->step;
    if (auto* compute = std::get_if<ComputeStep>(&step))
      *compute = Substituted(exprs_, *compute, step_.parameters, values);
    if (auto* window = std::get_if<WindowStep>(&step)) window->partition = Joined(values, window->partition);
    return Replace(node, std::move(step), {input}, values);
  }

  Extended PushAggregate(AggregateStep step, const Extended& input) {
    const bool gives_one_row = step.keys.empty();
    const ComputeStep counts = gives_one_row ? TakeCounts(plan_, step.calls) : ComputeStep();
    Exprs values = input.values;
    for (const Expr*& value : values) {
      step.keys.push_back(value);
      value = step.key_results.emplace_back(plan_.Detached(value));
    }
    const Node* const groups = plan_.Add(step, {input.node}, Ascending(step.key_results));
    if (!gives_one_row) return {groups, values};
    const Extended domain = Domain();
    const Node* const all = plan_.Join(domain.node, groups, {JoinStep::Kind::kLeft, AllSame(domain.values, values)});
    return {plan_.Add(counts, {all}, domain.node->order), domain.values};
  }

  Extended PushUnion(const Node* node, UnionStep step) {
    Nodes inputs;
    for (size_t i = 0; i < node->inputs.size(); ++i) {
      const auto [input, values] = Pushed(node->inputs[i]);
      inputs.push_back(input);
      step.columns[i] = Joined(step.columns[i], values);
    }
    Exprs values;
    for (const Expr* parameter : step_.parameters)
      values.push_back(step.results.emplace_back(plan_.Detached(parameter)));
    return Replace(node, std::move(step), std::move(inputs), values);
  }

  Extended PushJoin(const Node* node, JoinStep step) {
    const Node* left = node->inputs[0];
    const Node* right = node->inputs[1];
    const bool only_right = step.kind == JoinStep::Kind::kInner && left->free.empty() && !right->free.empty();
    auto [pushed, values] = Pushed(only_right ? right : left);
    (only_right ? right : left) = pushed;
    for (const Expr*& condition : step.conditions) condition = exprs_.Substituted(condition, step_.parameters, values);
    if (only_right || (right->free.empty() && step.kind != JoinStep::Kind::kFull))
      return Replace(node, step, {left, right}, values);

    auto [other, other_values] = Pushed(right);
    right = plan_.Copy(other, other_values);
    step.conditions = Joined(step.conditions, AllSame(values, other_values));
    Extended joined =
        Replace(node, step, {left, right}, step.kind == JoinStep::Kind::kFull ? Joined(values, other_values) : values);
    if (step.kind != JoinStep::Kind::kFull) return joined;
    for (size_t i = 0; i < values.size(); ++i) values[i] = Typer(plan_).Call("coalesce", {values[i], other_values[i]});
    const Node* const projected = plan_.Project(joined.node, values);
    return {projected, values};
  }

  Plan& plan_;
  ExprPool& exprs_;
  JoinStep step_;
  const Node* left_;
  std::map<const Node*, Extended> pushed_;
};

// For a subquery that uses its parameters only in the conditions of its WHERE.
class ConditionLifter {
 public:
  ConditionLifter(Plan& plan, Estimates& estimates, const Node* left, const JoinStep& step)
      : plan_(plan), estimates_(estimates), left_(left), step_(step) {}

  // Null if the subquery is of another kind.
  const Node* Join(const Node* right) {
    Nodes above;
    const Node* const base = Below(right, above);
    if (base->free.empty()) {
      const Node* const rows = Lift(base, above);
      return rows == nullptr
                 ? nullptr
                 : plan_.Join(left_, rows, {step_.kind, Joined(step_.conditions, WithArguments(lifted_)), step_.mark});
    }
    const auto* const aggregate = base->As<AggregateStep>();
    const bool is_scalar =
        aggregate != nullptr && aggregate->keys.empty() && step_.kind <= JoinStep::Kind::kLeft &&
        step_.conditions.empty() &&
        std::ranges::none_of(above, [](const Node* node) { return node->As<ComputeStep>()->filter; });
    const Node* joined = is_scalar ? JoinGroups(base->inputs[0], aggregate->calls) : nullptr;
    for (size_t i = above.size(); joined != nullptr && i-- > 0;) {
      joined = plan_.Add(Substituted(plan_.exprs(), *above[i]->As<ComputeStep>(), step_.parameters, step_.arguments),
                         {joined}, joined->order);
    }
    return joined;
  }

 private:
  static const Node* Below(const Node* node, Nodes& passed) {
    for (; !node->free.empty() && node->As<ComputeStep>() != nullptr; node = node->inputs[0]) passed.push_back(node);
    return node;
  }

  Exprs WithArguments(Exprs exprs) const {
    for (const Expr*& expr : exprs) expr = plan_.exprs().Substituted(expr, step_.parameters, step_.arguments);
    return exprs;
  }

  // Puts `steps` back on `rows`, less the conditions on parameters. Null if they have another use for those.
  const Node* Lift(const Node* rows, const Nodes& steps) {
    for (const Node* node : std::views::reverse(steps)) {
      const ComputeStep& step = *node->As<ComputeStep>();
      const auto is_own = [&](const Expr* expr) { return plan_.Provides(rows, expr); };
      if (step.filter == nullptr) {
        // A condition may be what guards a cast in the select list.
        const auto may_stay = [&](const Expr* value) { return is_own(value) && (lifted_.empty() || IsSafe(value)); };
        if (!std::ranges::all_of(step.values, may_stay)) return nullptr;
        rows = plan_.WithInputs(node, {rows});
        continue;
      }
      Exprs own;
      for (const Expr* condition : FactoredConjuncts(plan_.exprs(), step.filter))
        (is_own(condition) ? own : lifted_).push_back(condition);
      rows = plan_.Filter(rows, own);
    }
    return rows;
  }

  // With equalities alone, the subquery's aggregates are those of groups.
  const Node* JoinGroups(const Node* input, std::vector<AggregateCall> calls) {
    Nodes steps;
    const Node* rows = Below(input, steps);
    rows = rows->free.empty() ? Lift(rows, steps) : nullptr;
    if (rows == nullptr) return nullptr;
    Exprs keys;
    Exprs values;
    for (const Expr* condition : lifted_) {
      const std::optional<Comparison> equality = AsComparison(
          condition, [&](const Expr* expr) { return Union(expr->columns, step_.parameters) == step_.parameters; },
          [&](const Expr* expr) { return plan_.Provides(rows, expr); });
      if (!equality || equality->name != "=") return nullptr;
      values.push_back(equality->left);
      keys.push_back(equality->right);
    }
    constexpr double kWorthReducing = 8;
    if (left_->free.empty() && estimates_.Rows(left_) * kWorthReducing < estimates_.Rows(rows) &&
        std::ranges::all_of(WithArguments(values), [&](const Expr* value) { return plan_.Provides(left_, value); }))
      rows = plan_.Join(rows, left_, {JoinStep::Kind::kSemi, WithArguments(lifted_)});
    const ComputeStep counts = TakeCounts(plan_, calls);
    const Node* const groups = plan_.Aggregate(rows, keys, std::move(calls), true);
    values = WithArguments(values);
    for (size_t i = 0; i < keys.size(); ++i) values[i] = plan_.exprs().WithArgs(lifted_[i], {values[i], keys[i]});
    const Node* const joined = plan_.Join(left_, groups, {JoinStep::Kind::kLeft, values});
    return plan_.Add(counts, {joined}, left_->order);
  }

  Plan& plan_;
  Estimates& estimates_;
  const Node* const left_;
  const JoinStep& step_;
  Exprs lifted_;
};

}  // namespace

Nodes Decorrelate(Plan& plan, const Nodes& roots, Estimates* estimates) {
  return Rewrite(roots, [&](const Node* node, Nodes inputs) {
    const auto* const join = node->As<JoinStep>();
    if (join == nullptr || join->parameters.empty()) return plan.WithInputs(node, std::move(inputs));
    const Node* const lifted =
        estimates != nullptr ? ConditionLifter(plan, *estimates, inputs[0], *join).Join(inputs[1]) : nullptr;
    return lifted != nullptr ? lifted : DomainPusher(plan, inputs[0], *join).Join(inputs[1]);
  });
}

}  // namespace muster::sql

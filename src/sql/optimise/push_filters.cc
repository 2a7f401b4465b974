// A condition that is not safe moves only among the joins of its own FROM, and never past another filter or the end of
// a subquery: those may be what guards it.
#include <ranges>

#include "sql/optimise/passes.h"
#include "sql/plan/conditions.h"

namespace muster::sql {
namespace {

constexpr Int kMostTopRows = 64;

class FilterPusher {
 public:
  FilterPusher(Plan& plan, const Nodes& roots) : plan_(plan), roots_(roots), uses_(CountUses(roots)) {}

  Nodes Run() {
    const Nodes nodes = NodesBelow(roots_);
    for (const Node* node : std::views::reverse(nodes)) Visit(node);
    return Rewrite(roots_, [&](const Node* node, Nodes inputs) {
      Outcome& outcome = outcomes_[node];
      for (const auto& [input, conditions] : outcome.before) inputs[input] = plan_.Filter(inputs[input], conditions);
      const auto* const compute = node->As<ComputeStep>();
      const Node* const rebuilt = compute != nullptr && compute->filter != nullptr ? inputs[0]
                                  : outcome.step ? plan_.Add(*std::move(outcome.step), std::move(inputs), node->order)
                                                 : plan_.WithInputs(node, std::move(inputs));
      return plan_.Filter(rebuilt, outcome.after);
    });
  }

 private:
  struct Condition {
    const Expr* expr;
    bool is_implied = false;  // By one that is tested later, so it is only worth testing on a single table.
  };
  using Conditions = std::vector<Condition>;

  struct Outcome {
    Conditions arriving;
    std::map<size_t, Exprs> before;  // By input, for those that others read too.
    std::optional<Step> step;
    Exprs after;
  };

  void Send(const Node* node, size_t input, Condition condition) {
    if (uses_[node->inputs[input]] > 1) return outcomes_[node].before[input].push_back(condition.expr);
    Conditions& arriving = outcomes_[node->inputs[input]].arriving;
    if (std::ranges::count(arriving, condition.expr, &Condition::expr) == 0) arriving.push_back(condition);
  }

  void Visit(const Node* node) {
    Outcome& outcome = outcomes_[node];
    if (const auto* join = node->As<JoinStep>()) return VisitJoin(node, *join, outcome);
    if (const auto* compute = node->As<ComputeStep>(); compute != nullptr && compute->filter != nullptr) {
      for (const Expr* own : FactoredConjuncts(plan_.exprs(), compute->filter)) Send(node, 0, {own});
    }
    for (const Condition& condition : outcome.arriving) {
      if (!TryToPass(node, condition)) outcome.after.push_back(condition.expr);
    }
    if (const auto* window = node->As<WindowStep>()) KeepTopRows(*window, outcome);
  }

  bool TryToPass(const Node* node, Condition condition) {
    const Expr* const expr = condition.expr;
    const auto reads_only = [&](const Exprs& columns) {
      return std::ranges::all_of(expr->columns, [&](const Expr* column) { return Has(columns, column); });
    };
    const bool reads_results =
        std::ranges::any_of(expr->columns, [&](const Expr* one) { return InSet(node->results, one); });
    bool passes = node->As<UnnestStep>() != nullptr && !reads_results;
    if (!passes && (!IsSafe(expr) || MayOverflow(expr))) return false;
    if (const auto* united = node->As<UnionStep>(); united != nullptr && reads_only(united->results)) {
      for (size_t i = 0; i < node->inputs.size(); ++i)
        Send(node, i, {plan_.exprs().Substituted(expr, united->results, united->columns[i]), condition.is_implied});
      return true;
    }
    // A group does not keep the sign of a zero.
    const bool has_doubles = std::ranges::count(expr->columns, Type::kDouble, &Expr::type) > 0;
    if (const auto* aggregate = node->As<AggregateStep>()) {
      passes = !aggregate->keys.empty() && reads_only(aggregate->key_results) && !has_doubles;
      if (passes) condition.expr = plan_.exprs().Substituted(expr, aggregate->key_results, aggregate->keys);
    } else if (const auto* window = node->As<WindowStep>()) {
      passes = reads_only(window->partition) && !has_doubles;
    } else if (node->As<ComputeStep>() != nullptr) {
      passes = !reads_results;
    }
    if (passes) Send(node, 0, condition);
    return passes;
  }

  static void KeepTopRows(WindowStep step, Outcome& outcome) {
    if (!step.lags.empty() || !step.aggregates.empty()) return;
    for (const auto& [ranking, result] : step.rankings) {
      const std::optional<Int> most = UpperBoundOn(result, outcome.after);
      if (!most || *most < 1 || *most > kMostTopRows) continue;
      step.top = {ranking, *most};
      outcome.step = step;
      return;
    }
  }

  void VisitJoin(const Node* node, JoinStep step, Outcome& outcome) {
    using enum JoinStep::Kind;
    const JoinStep::Kind stated = step.kind;
    const auto rejects_nulls = [&](const Condition& one) { return RejectsNullsOf(plan_, node->inputs[1], one.expr); };
    if (stated == kLeft && std::ranges::any_of(outcome.arriving, rejects_nulls)) step.kind = kInner;

    // ON may always thin out a side whose rows count only where they match.
    const Exprs own = FactoredConjuncts(plan_.exprs(), plan_.exprs().AllOf(std::exchange(step.conditions, {})));
    for (const Expr* condition : own) {
      if (condition == plan_.exprs().Bool(true)) continue;
      const bool to_left = step.kind == kInner || step.kind == kSemi;
      if (!SendToSides(node, {condition}, to_left && (stated == kInner || IsSafe(condition)), step.kind != kFull))
        step.conditions.push_back(condition);
    }
    for (const Condition& condition : outcome.arriving) {
      const bool is_safe = IsSafe(condition.expr);
      const bool reads_mark = step.mark != nullptr && Has(condition.expr->columns, step.mark);
      const bool to_left = step.kind != kFull && !reads_mark && (stated <= kLeft || is_safe);
      const bool joins = step.kind == kInner && (stated == kInner || is_safe);
      if (SendToSides(node, condition, to_left, joins) || condition.is_implied) continue;
      (joins ? step.conditions : outcome.after).push_back(condition.expr);
    }
    outcome.step = std::move(step);
  }

  // False if it needs both sides. They then get what it implies.
  bool SendToSides(const Node* node, Condition condition, bool to_left, bool to_right) {
    const std::array allowed = {to_left, to_right};
    for (const size_t side : {0, 1}) {
      if (allowed[side] && plan_.Provides(node->inputs[side], condition.expr)) return Send(node, side, condition), true;
    }
    for (const size_t side : {0, 1}) {
      const Expr* const implied = allowed[side] ? ImpliedOn(plan_, node->inputs[side], condition.expr) : nullptr;
      for (const Expr* part : implied != nullptr ? FactoredConjuncts(plan_.exprs(), implied) : Exprs())
        Send(node, side, {part, true});
    }
    return false;
  }

  Plan& plan_;
  const Nodes& roots_;
  std::map<const Node*, size_t> uses_;
  std::map<const Node*, Outcome> outcomes_;
};

}  // namespace

Nodes PushFilters(Plan& plan, const Nodes& roots) { return FilterPusher(plan, roots).Run(); }

}  // namespace muster::sql

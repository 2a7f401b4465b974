// The rows of both sides go through one window, in the order of their times. There each left row learns the identity of
// the latest right row, by which it is then joined.
#include "sql/bind/tables/asof_join.h"

#include "sql/parse/refusal.h"
#include "sql/plan/conditions.h"
#include "sql/typing/typer.h"

namespace muster::sql {

const Node* AsofJoin(Plan& plan, JoinStep::Kind kind, const Node* left, const Node* right, const Exprs& conditions) {
  ExprPool& exprs = plan.exprs();
  Typer typer(plan);
  std::vector<Exprs> columns(2);
  std::vector<Comparison> inequalities;
  Exprs of_right;
  const Refusal misshapen{
      "ASOF JOIN takes one inequality between its sides, such as a.time >= b.time, and any equalities"};
  for (const Expr* condition : conditions) {
    const std::optional<Comparison> comparison = AsComparison(plan, condition, left, right);
    if (!comparison) {
      if (!plan.Provides(right, condition)) throw misshapen;
      of_right.push_back(condition);
      continue;
    }
    if (comparison->name != kSame) of_right.push_back(typer.Call("not", {typer.Call("is null", {comparison->right})}));
    if (!comparison->is_key()) {
      inequalities.push_back(*comparison);
      continue;
    }
    columns[0].push_back(comparison->left);
    columns[1].push_back(comparison->right);
  }
  if (inequalities.size() != 1 || inequalities[0].name == "<>") throw misshapen;
  const auto& [name, left_time, right_time] = inequalities[0];
  const bool descending = name.starts_with('<');
  const bool takes_ties = name.ends_with('=');

  Exprs identity = {plan.Packed(Followed({{right_time, descending}}, right->order))};
  right = plan.Project(plan.Filter(right, of_right), identity);
  columns[0] = Joined(columns[0], {left_time, exprs.Bool(takes_ties), exprs.Null(Type::kText)});
  columns[1] = Joined(columns[1], {right_time, exprs.Bool(!takes_ties), identity[0]});
  Exprs united;
  const Node* rows = plan.UnionAll({left, right}, std::move(columns), united, 1);
  const auto time = united.end() - 3;
  const Expr* const latest = exprs.Column(Type::kText, "latest");
  rows = plan.Window(rows, {.partition = {united.begin(), time},
                            .order = {{time[0], descending, true}, {time[1]}},
                            .peers = SIZE_MAX,
                            .aggregates = {{.kind = AggregateCall::Kind::kMax, .arg = time[2], .result = latest}}});
  rows = plan.Add(ComputeStep{}, {plan.Filter(rows, {typer.Call("is null", {time[2]})})}, left->order);
  return plan.Join(rows, right, {kind, {plan.Equal(latest, identity[0])}});
}

}  // namespace muster::sql

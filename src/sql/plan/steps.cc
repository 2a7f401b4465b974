#include "sql/plan/steps.h"

#include <set>

namespace muster::sql {
namespace {

struct ResultLister {
  Exprs operator()(const ScanStep& step) const { return Joined(step.path_columns, {step.position}); }
  Exprs operator()(const SeriesStep& step) const { return {step.position}; }
  Exprs operator()(const StoredStep& step) const { return step.columns; }
  Exprs operator()(const JoinStep& step) const { return step.mark != nullptr ? Exprs{step.mark} : Exprs(); }
  Exprs operator()(const HashJoinStep& /*step*/) const { return {}; }
  Exprs operator()(const UnnestStep& step) const { return {step.item, step.ordinal}; }
  Exprs operator()(const LimitStep& /*step*/) const { return {}; }
  Exprs operator()(const AggregateStep& step) const {
    Exprs results = step.key_results;
    for (const AggregateCall& call : step.calls) results.push_back(call.result);
    return results;
  }
  Exprs operator()(const WindowStep& step) const {
    Exprs results;
    for (const auto& [ranking, result] : step.rankings) results.push_back(result);
    for (const WindowStep::Lag& lag : step.lags) results.push_back(lag.result);
    for (const AggregateCall& call : step.aggregates) results.push_back(call.result);
    return results;
  }
  Exprs operator()(const auto& step) const { return step.results; }
};

}  // namespace

SortKeys Ascending(const Exprs& exprs) {
  SortKeys keys;
  for (const Expr* expr : exprs) keys.push_back({expr});
  return keys;
}

SortKeys Reversed(SortKeys keys) {
  for (SortKey& key : keys) key = {key.expr, !key.descending, !key.nulls_first};
  return keys;
}

Exprs ExprsOf(const SortKeys& keys) {
  Exprs exprs;
  for (const SortKey& key : keys) exprs.push_back(key.expr);
  return exprs;
}

SortKeys Followed(SortKeys first, const SortKeys& second) {
  for (const SortKey& key : second) {
    if (std::ranges::find(first, key.expr, &SortKey::expr) == first.end()) first.push_back(key);
  }
  return first;
}

Exprs AggregateCall::inputs() const {
  Exprs all;
  AggregateCall(*this).ChangeInputs([&](const Expr* input) { return all.emplace_back(input); });
  return all;
}

void AggregateCall::ChangeInputs(ChangeExpr change) {
  if (arg != nullptr) arg = change(arg);
  if (guard != nullptr) guard = change(guard);
  for (SortKey& key : order) key.expr = change(key.expr);
  for (const Expr*& term : terms) term = change(term);
}

void WindowStep::ChangeInputs(ChangeExpr change) {
  for (const Expr*& key : partition) key = change(key);
  for (SortKey& key : order) key.expr = change(key.expr);
  for (Lag& lag : lags) lag.arg = change(lag.arg);
  for (AggregateCall& call : aggregates) call.ChangeInputs(change);
  if (!frame) return;
  for (const Expr** value : {&frame->place, &frame->first.value, &frame->last.value}) {
    if (*value != nullptr) *value = change(*value);
  }
}

Exprs ResultsOf(const Step& step) { return std::visit(ResultLister(), step); }

Nodes NodesBelow(const Nodes& roots, const std::function<bool(const Node*)>& is_leaf) {
  Nodes nodes;
  std::set<const Node*> listed;
  const auto add = [&](const Node* node) {
    if (listed.insert(node).second) nodes.push_back(node);
  };
  std::ranges::for_each(roots, add);
  for (size_t done = 0; done < nodes.size(); ++done) {
    if (!is_leaf || !is_leaf(nodes[done])) std::ranges::for_each(nodes[done]->inputs, add);
  }
  std::ranges::sort(nodes, {}, &Node::number);
  return nodes;
}

}  // namespace muster::sql

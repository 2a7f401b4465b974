#include <fmt/ranges.h>

#include "sql/plan/plan.h"

namespace muster::sql {
namespace {

std::string List(const Exprs& exprs) {
  std::vector<std::string> described;
  for (const Expr* expr : exprs) described.push_back(Describe(expr));
  return fmt::format("{}", fmt::join(described, ", "));
}

std::string List(const SortKeys& keys) {
  std::vector<std::string> described;
  for (const SortKey& key : keys) described.push_back(Describe(key.expr) + (key.descending ? " DESC" : ""));
  return fmt::format("{}", fmt::join(described, ", "));
}

struct Explainer {
  std::string operator()(const ScanStep& step) const {
    std::vector<std::string> fields;
    for (const auto& [column, field] : step.fields) {
      if (Has(needs, column)) fields.push_back(fmt::format("{} {}", column->name, NameOf(column->type)));
    }
    return fmt::format("scan {} as {}: {}", step.source->spec().path(), step.source->format().title,
                       fields.empty() ? "no fields" : fmt::format("{}", fmt::join(fields, ", ")));
  }
  std::string operator()(const OneRowStep& /*step*/) const { return "one row"; }
  std::string operator()(const ComputeStep& step) const {
    if (step.filter != nullptr) return "filter " + Describe(step.filter);
    return step.values.empty() ? "order by " + List(node->order) : "compute " + List(step.values);
  }
  std::string operator()(const AggregateStep& step) const {
    Exprs results;
    for (const AggregateCall& call : step.calls) results.push_back(call.result);
    return (results.empty() ? "distinct" : "aggregate " + List(results)) +
           (step.keys.empty() ? "" : " by " + List(step.keys));
  }
  std::string operator()(const JoinStep& step) const {
    constexpr std::array kKinds = {"inner", "left", "semi"};
    return fmt::format("{} join on {} = {}", kKinds[static_cast<size_t>(step.kind)], List(step.left_keys),
                       List(step.right_keys));
  }
  std::string operator()(const UnnestStep& step) const { return "unnest " + Describe(step.list); }
  std::string operator()(const WindowStep& step) const {
    return fmt::format("window over ({}) in the order {}", List(step.partition), List(step.order));
  }
  std::string operator()(const LimitStep& step) const {
    return fmt::format("keep rows {} to {}", step.offset + 1,
                       step.end == UINT64_MAX ? "the end" : std::to_string(step.end));
  }
  std::string operator()(const UnionStep& /*step*/) const { return "union all"; }

  const Node* node;
  const Exprs& needs;
};

void ExplainTo(const Plan& plan, const Node* node, const Exprs& needs, size_t depth, std::string& out) {
  constexpr size_t kLongestExplanation = size_t{1} << 20;
  if (out.size() > kLongestExplanation) return;
  out += std::string(2 * depth, ' ') + std::visit(Explainer{node, needs}, node->step) + '\n';
  for (size_t i = 0; i < node->inputs.size(); ++i)
    ExplainTo(plan, node->inputs[i], plan.NeedsOfInput(node, i, needs), depth + 1, out);
}

}  // namespace

std::string Explain(const Plan& plan, const Node* node, const Exprs& results) {
  std::string out = "output " + List(results) + '\n';
  ExplainTo(plan, node, ColumnsOf(results), 1, out);
  return out;
}

}  // namespace muster::sql

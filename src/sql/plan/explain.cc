#include "sql/plan/explain.h"

#include <ranges>

#include <fmt/ranges.h>

#include "base/units.h"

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
  std::string operator()(const SeriesStep& step) const {
    return step.count == 1 ? "one row" : FormatCountOf(step.count, "row");
  }
  std::string operator()(const StoredStep& /*step*/) const { return "stored rows"; }
  std::string operator()(const RecursiveStep& /*step*/) const {
    return "the first, then the second until it adds no rows";
  }
  std::string operator()(const JoinStep& step) const { return "join on " + List(step.conditions); }
  std::string operator()(const ComputeStep& step) const {
    if (step.filter != nullptr) return "filter " + Describe(step.filter);
    Exprs needed;
    for (size_t i = 0; i < step.values.size(); ++i) {
      if (InSet(needs, step.results[i])) needed.push_back(step.values[i]);
    }
    if (!needed.empty()) return "compute " + List(needed);
    const SortKeys& before = node->inputs[0]->order;
    const bool sorts =
        step.values.empty() && !node->order.empty() && node->order != before && node->order[0].expr->name != "position";
    return sorts ? "order by " + List(node->order) : "";
  }
  std::string operator()(const AggregateStep& step) const {
    Exprs results;
    for (const AggregateCall& call : step.calls) results.push_back(call.result);
    return (results.empty() ? "distinct" : "aggregate " + List(results)) +
           (step.keys.empty() ? "" : " by " + List(step.keys));
  }
  std::string operator()(const HashJoinStep& step) const {
    if (step.left_keys[0]->name == "true") return step.kind == JoinKind::kInner ? "cross join" : "join to one row";
    constexpr std::array kKinds = {"inner", "left", "semi"};
    return fmt::format("{} join on {} = {}", kKinds[static_cast<size_t>(step.kind)], List(step.left_keys),
                       List(step.right_keys));
  }
  std::string operator()(const UnnestStep& step) const { return "unnest " + Describe(step.list); }
  std::string operator()(const WindowStep& step) const {
    return fmt::format("{}window over ({}) in the order {}{}", step.frame ? "sliding " : "", List(step.partition),
                       List(step.order), step.top ? fmt::format(", for the top {}", step.top->second) : "");
  }
  std::string operator()(const LimitStep& step) const {
    return fmt::format("keep rows {} to {}", step.offset + 1,
                       step.end == UINT64_MAX ? "the end" : std::to_string(step.end));
  }
  std::string operator()(const UnionStep& /*step*/) const { return "union all"; }

  const Node* node;
  const Exprs& needs;
};

}  // namespace

std::vector<ExplainedStep> Explain(const Plan& plan, const Node* node, const Exprs& results) {
  std::map<const Node*, Exprs> needs = {{node, ColumnsOf(results)}};
  const Nodes nodes = NodesBelow({node});
  for (const Node* one : std::views::reverse(nodes)) {
    for (size_t i = 0; i < one->inputs.size(); ++i)
      needs[one->inputs[i]] = Union(needs[one->inputs[i]], plan.NeedsOfInput(one, i, needs[one]));
  }
  std::vector<ExplainedStep> lines = {{nullptr, 0, "output " + List(results)}};
  std::set<const Node*> explained;
  for (std::vector<std::pair<const Node*, size_t>> open = {{node, 1}}; !open.empty();) {
    auto [next, depth] = open.back();
    open.pop_back();
    if (std::string text = std::visit(Explainer{next, needs[next]}, next->step); !text.empty()) {
      const bool is_new = explained.insert(next).second;
      lines.push_back({next, depth++, is_new ? text : text + " (as above)", !is_new});
      if (!is_new) continue;
    }
    for (const Node* input : std::views::reverse(next->inputs)) open.emplace_back(input, depth);
  }
  return lines;
}

}  // namespace muster::sql

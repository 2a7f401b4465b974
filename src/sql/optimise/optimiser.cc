#include "sql/optimise/optimiser.h"

#include "sql/optimise/passes.h"

namespace muster::sql {

Nodes Rewrite(const Nodes& roots, FunctionRef<const Node*(const Node* node, Nodes inputs)> replace) {
  std::map<const Node*, const Node*> replaced;
  const auto replacements = [&](Nodes nodes) {
    for (const Node*& node : nodes) node = replaced.at(node);
    return nodes;
  };
  for (const Node* node : NodesBelow(roots)) replaced[node] = replace(node, replacements(node->inputs));
  return replacements(roots);
}

std::map<const Node*, size_t> CountUses(const Nodes& roots) {
  std::map<const Node*, size_t> uses;
  for (const Node* root : roots) ++uses[root];
  for (const Node* node : NodesBelow(roots)) {
    for (const Node* input : node->inputs) ++uses[input];
  }
  return uses;
}

void Optimise(Job& job, Plan& plan, Nodes& roots, bool optimises) {
  if (!optimises) {
    roots = PlanJoins(job, plan, Decorrelate(plan, roots, nullptr), nullptr);
    return;
  }
  Estimates estimates(plan, roots);
  roots = Decorrelate(plan, roots, &estimates);
  roots = PushFilters(plan, roots);
  roots = OrderJoins(plan, roots, estimates);
  roots = PlanJoins(job, plan, roots, &estimates);
}

}  // namespace muster::sql

// Greedy operator ordering (Fegaras, DEXA 1998): of the parts that a condition connects, join the two with the
// smallest result, until one is left.
#include <set>

#include "sql/optimise/passes.h"
#include "sql/plan/conditions.h"

namespace muster::sql {
namespace {

bool IsFreeToMove(const Node* node) {
  const auto* const join = node->As<JoinStep>();
  return join != nullptr && (join->kind == JoinStep::Kind::kInner ||
                             (join->kind == JoinStep::Kind::kSemi && std::ranges::all_of(join->conditions, IsSafe)));
}

// Inner joins that are next to each other, and the semi joins among them.
class JoinGraph {
 public:
  JoinGraph(Plan& plan, Estimates& estimates, const Node* root, const std::set<const Node*>& inner_nodes)
      : plan_(plan), estimates_(estimates), root_(root) {
    const auto is_table = [&](const Node* node) { return node != root && !inner_nodes.contains(node); };
    for (Nodes open = {root}; !open.empty();) {
      const Node* const node = open.back();
      open.pop_back();
      if (is_table(node)) {
        parts_.push_back(node);
        continue;
      }
      const JoinStep& step = *node->As<JoinStep>();
      if (step.kind == JoinStep::Kind::kSemi) {
        semi_joins_.insert(semi_joins_.begin(), node);
      } else {
        conditions_ = Joined(step.conditions, conditions_);
        has_cross_product_ |= std::ranges::none_of(
            step.conditions, [&](const Expr* one) { return IsKey(one, node->inputs[0], node->inputs[1]); });
        open.push_back(node->inputs[1]);
      }
      open.push_back(node->inputs[0]);
    }
  }

  const Node* Order() {
    // The joins before a cast may be what guards it.
    if (parts_.size() == 1 || (!has_cross_product_ && !std::ranges::all_of(conditions_, IsSafe))) return root_;
    std::erase_if(semi_joins_, [&](const Node* semi) { return TryOnTable(semi); });
    while (parts_.size() > 1) {
      const auto [a, b] = BestPair();
      const Node* const pair = plan_.Join(parts_[a], parts_[b], {});
      const auto rest =
          std::ranges::stable_partition(conditions_, [&](const Expr* one) { return !plan_.Provides(pair, one); });
      parts_[a] = plan_.Join(parts_[a], parts_[b], {.conditions = {rest.begin(), rest.end()}});
      conditions_.erase(rest.begin(), rest.end());
      parts_.erase(parts_.begin() + static_cast<ptrdiff_t>(b));
    }
    const Node* all = parts_[0];
    for (const Node* semi : semi_joins_) all = plan_.Join(all, semi->inputs[1], *semi->As<JoinStep>());
    return all;
  }

 private:
  bool IsKey(const Expr* condition, const Node* a, const Node* b) const {
    const std::optional<Comparison> comparison = AsComparison(plan_, condition, a, b);
    return comparison && comparison->is_key();
  }

  // A semi join goes where it has the fewest rows to test.
  bool TryOnTable(const Node* semi) {
    Exprs tested = ColumnsOf(semi->As<JoinStep>()->conditions);
    std::erase_if(tested, [&](const Expr* column) { return !plan_.Provides(semi->inputs[0], column); });
    for (const Node*& table : parts_) {
      if (!std::ranges::all_of(tested, [&](const Expr* column) { return plan_.Provides(table, column); })) continue;
      if (estimates_.Rows(table) > estimates_.Rows(semi->inputs[0])) return false;
      table = plan_.Join(table, semi->inputs[1], *semi->As<JoinStep>());
      return true;
    }
    return false;
  }

  std::pair<size_t, size_t> BestPair() {
    std::map<const Node*, size_t> part_of;  // By the producer of a column.
    for (size_t part = 0; part < parts_.size(); ++part) {
      for (const Node* producer : parts_[part]->visible) part_of[producer] = part;
    }
    std::map<std::pair<size_t, size_t>, Exprs> edges;
    for (const Expr* condition : conditions_) {
      std::set<size_t> parts;
      for (const Expr* column : condition->columns) parts.insert(part_of.at(plan_.ProducerOf(column)));
      if (parts.size() == 2) edges[{*parts.begin(), *parts.rbegin()}].push_back(condition);
    }
    std::optional<std::pair<double, std::pair<size_t, size_t>>> best;
    for (const auto& [ends, conditions] : edges) {
      const Node* const a = parts_[ends.first];
      const Node* const b = parts_[ends.second];
      // Without a key, every pair of rows is tried.
      const bool has_key = std::ranges::any_of(conditions, [&](const Expr* one) { return IsKey(one, a, b); });
      const double rows = estimates_.Rows(a) * estimates_.Rows(b) * (has_key ? estimates_.Selectivity(conditions) : 1);
      if (!best || rows < best->first) best = {rows, ends};
    }
    if (best) return best->second;
    std::set<std::pair<double, size_t>> by_size;
    for (size_t part = 0; part < parts_.size(); ++part) by_size.emplace(estimates_.Rows(parts_[part]), part);
    return std::minmax(by_size.begin()->second, std::next(by_size.begin())->second);
  }

  Plan& plan_;
  Estimates& estimates_;
  const Node* const root_;
  Nodes parts_;
  Exprs conditions_;
  Nodes semi_joins_;
  bool has_cross_product_ = false;
};

}  // namespace

Nodes OrderJoins(Plan& plan, const Nodes& roots, Estimates& estimates) {
  const std::map<const Node*, size_t> uses = CountUses(roots);
  std::set<const Node*> inside;  // The joins that belong to the graph of the one that reads them.
  for (const Node* node : NodesBelow(roots)) {
    if (!IsFreeToMove(node)) continue;
    for (size_t i = 0; i < (node->As<JoinStep>()->kind == JoinStep::Kind::kInner ? 2 : 1); ++i) {
      if (IsFreeToMove(node->inputs[i]) && uses.at(node->inputs[i]) == 1) inside.insert(node->inputs[i]);
    }
  }
  std::set<const Node*> rebuilt_inside;
  return Rewrite(roots, [&](const Node* node, Nodes inputs) {
    const Node* const rebuilt = plan.WithInputs(node, std::move(inputs));
    if (inside.contains(node)) return *rebuilt_inside.insert(rebuilt).first;
    return IsFreeToMove(node) ? JoinGraph(plan, estimates, rebuilt, rebuilt_inside).Order() : rebuilt;
  });
}

}  // namespace muster::sql

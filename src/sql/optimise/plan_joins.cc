// The engine has inner, left and semi joins on equal keys. Every other join is made of those, and so is as parallel as
// they are, and spills as they do.
#include <fmt/core.h>

#include "base/units.h"
#include "sql/optimise/passes.h"
#include "sql/plan/conditions.h"
#include "sql/typing/typer.h"

namespace muster::sql {
namespace {

using JoinType = JoinStep::Kind;

struct JoinSide {
  const Node* node;
  double rows = 1;
  Exprs keys;
  double matched = 1;  // The share of its rows that have a match.
};

class JoinPlanner {
 public:
  JoinPlanner(Plan& plan, JoinSide left, JoinSide right, const Exprs& conditions, bool optimises)
      : plan_(plan),
        exprs_(plan.exprs()),
        typer_(plan),
        left_(std::move(left)),
        right_(std::move(right)),
        optimises_(optimises) {
    for (const Expr* condition : conditions) {
      const std::optional<Comparison> key = AsComparison(plan, condition, left_.node, right_.node);
      if (!key || !key->is_key()) {
        others_.push_back(condition);
        continue;
      }
      // A null key matches nothing, but a packed null is no null.
      left_.keys.push_back(key->name == kSame ? plan.Packed({{key->left}}) : key->left);
      right_.keys.push_back(key->name == kSame ? plan.Packed({{key->right}}) : key->right);
    }
  }

  // Whether it tried every row of one side against every row of the other.
  bool made_cross_product() const { return made_cross_product_; }

  const Node* Join(JoinType type, const Expr* mark) {
    if (type == JoinType::kInner) return Matches();
    if (type == JoinType::kFull) {
      JoinPlanner mirrored = *this;
      std::swap(mirrored.left_, mirrored.right_);
      const Nodes halves = {Join(JoinType::kLeft, nullptr), mirrored.Join(JoinType::kAnti, nullptr)};
      return plan_.Add(UnionStep{{}, {{}, {}}, 2}, halves, Followed(left_.node->order, right_.node->order));
    }
    if (optimises_) ReduceRightSide();
    const Expr* found = type != JoinType::kLeft && optimises_ ? JoinExtremes() : nullptr;
    if (found == nullptr) {
      // A row may have very many matches, which only a left join has to keep.
      const bool by_identity = !others_.empty();
      if (by_identity) JoinByIdentity();
      if (type == JoinType::kLeft) return HashJoin(JoinKind::kLeft, left_, right_);
      if (type == JoinType::kSemi && !left_.keys.empty() && !by_identity)
        return HashJoin(JoinKind::kSemi, left_, right_);
      const Expr* const count = exprs_.Column(Type::kInt, "count(*)");
      JoinGroups({{.result = count}});
      found = typer_.Call(">", {count, exprs_.Whole(0)});
    }
    found = typer_.Call("coalesce", {found, exprs_.Bool(false)});
    if (type == JoinType::kMark) return plan_.Add(ComputeStep{{mark}, {found}}, {left_.node}, left_.node->order);
    return plan_.Filter(left_.node, {type == JoinType::kSemi ? found : typer_.Call("not", {found})});
  }

 private:
  const Node* HashJoin(JoinKind kind, JoinSide left, JoinSide right) {
    SortKeys order = kind == JoinKind::kSemi ? left.node->order : Followed(left.node->order, right.node->order);
    if (kind == JoinKind::kInner && left.rows < right.rows) std::swap(left, right);
    if (left.keys.empty()) {
      made_cross_product_ |= !right.node->has_one_row_at_most();
      left.keys = right.keys = {exprs_.Bool(true)};
    }
    const Nodes inputs = {plan_.Project(left.node, left.keys), plan_.Project(right.node, right.keys)};
    return plan_.Add(HashJoinStep{kind, left.keys, right.keys}, inputs, std::move(order));
  }

  const Node* Matches() { return plan_.Filter(HashJoin(JoinKind::kInner, left_, right_), others_); }

  // It is the right side that is indexed. If that is far larger, it first streams past an index of the left's keys.
  void ReduceRightSide() {
    constexpr double kWorthReducing = 8;
    constexpr double kCheapToIndex = 50'000;
    if (left_.keys.empty() || right_.rows < std::max(kWorthReducing * left_.rows, kCheapToIndex)) return;
    if (right_.node->As<AggregateStep>() != nullptr || right_.matched > 0.5) return;
    right_.node = HashJoin(JoinKind::kSemi, right_, left_);
  }

  // Makes the matches the right side, keyed by the left row that each has. The left's order tells its rows apart.
  void JoinByIdentity() {
    const JoinSide all = left_;
    const auto of_left = std::ranges::stable_partition(
        others_, [&](const Expr* one) { return !optimises_ || !plan_.Provides(left_.node, one) || !IsSafe(one); });
    left_.node = plan_.Filter(left_.node, {of_left.begin(), of_left.end()});
    others_.erase(of_left.begin(), of_left.end());
    const Exprs identity = {plan_.Packed(all.node->order)};
    right_ = {Matches(), 1, identity};
    left_ = {all.node, all.rows, identity};
  }

  void JoinGroups(std::vector<AggregateCall> calls) {
    right_.node = plan_.Aggregate(right_.node, right_.keys, std::move(calls), true);
    left_.node = HashJoin(JoinKind::kLeft, left_, right_);
  }

  // With one inequality, a row has a match if the least or the greatest value of its key is one. Returns whether it
  // has, or null for other conditions.
  const Expr* JoinExtremes() {
    const std::optional<Comparison> test =
        others_.size() == 1 ? AsComparison(plan_, others_[0], left_.node, right_.node) : std::nullopt;
    if (!test || !IsSafe(others_[0])) return nullptr;
    std::vector<AggregateCall> calls;
    Exprs tests;
    for (const auto kind : {AggregateCall::Kind::kMin, AggregateCall::Kind::kMax}) {
      const bool is_least = kind == AggregateCall::Kind::kMin;
      if (test->name != "<>" && test->name.starts_with('<') == is_least) continue;
      const std::string name = fmt::format("{}({})", is_least ? "min" : "max", Describe(test->right));
      calls.push_back({.kind = kind, .arg = test->right, .result = exprs_.CopyOf({test->right}, name)});
      const bool is_mirrored = others_[0]->args[0] != test->left;
      tests.push_back(exprs_.WithArgs(
          others_[0], is_mirrored ? Exprs{calls.back().result, test->left} : Exprs{test->left, calls.back().result}));
    }
    JoinGroups(std::move(calls));
    return exprs_.AnyOf(tests);
  }

  Plan& plan_;
  ExprPool& exprs_;
  Typer typer_;
  JoinSide left_;
  JoinSide right_;
  Exprs others_;  // The conditions that are no keys.
  const bool optimises_;
  bool made_cross_product_ = false;
};

void WarnOfCrossProduct(Job& job, double left, double right) {
  constexpr double kManyPairs = 1e7;
  constexpr double kFewRows = 100;
  if (left * right < kManyPairs || std::min(left, right) <= kFewRows) return;
  const auto rounded = [](double rows) {
    const double unit = std::pow(10, std::floor(std::log10(rows = std::min(rows, 1e18))) - 1);
    return FormatCount(static_cast<uint64_t>(std::round(rows / unit) * unit));
  };
  job.Warn(
      fmt::format("a join has no equality between its sides, so it is a cross product of about {} rows by {}; is a "
                  "condition missing? EXPLAIN shows the plan",
                  rounded(left), rounded(right)));
}

}  // namespace

Nodes PlanJoins(Job& job, Plan& plan, const Nodes& roots, Estimates* estimates) {
  return Rewrite(roots, [&](const Node* node, Nodes inputs) {
    const auto* const join = node->As<JoinStep>();
    if (join == nullptr) return plan.WithInputs(node, std::move(inputs));
    const double left = estimates != nullptr ? estimates->Rows(node->inputs[0]) : 1;
    const double right = estimates != nullptr ? estimates->Rows(node->inputs[1]) : 1;
    const double matched = estimates != nullptr ? left * estimates->Selectivity(join->conditions) : 1;
    JoinPlanner planner(plan, {inputs[0], left}, {inputs[1], right, {}, matched}, join->conditions,
                        estimates != nullptr);
    const Node* const joined = planner.Join(join->kind, join->mark);
    const auto of_left = [&](const Expr* one) { return plan.Provides(node->inputs[0], one); };
    Exprs thinning;
    std::ranges::copy_if(join->conditions, std::back_inserter(thinning), of_left);
    if (planner.made_cross_product() && estimates != nullptr)
      WarnOfCrossProduct(job, left * estimates->Selectivity(thinning), right);
    return joined;
  });
}

}  // namespace muster::sql

#include "sql/plan/conditions.h"

#include <set>

namespace muster::sql {
namespace {

// Arithmetic can overflow, but joins would be slow if it could not be moved among them.
bool IsSafeCall(const Expr* call) {
  static const std::set<std::string_view> kSafe = {
      "=",         "<>",       "<",           "<=",        ">",        ">=",     kSame,
      "+",         "-",        "*",           "/",         "//",       "%",      "not",
      "is_null",   "abs",      "round",       "floor",     "ceil",     "like",   "lower",
      "upper",     "contains", "starts_with", "ends_with", "substr",   "left",   "right",
      "substring", "length",   "||",          "year",      "month",    "day",    "hour",
      "instant",   "local",    "btrim",       "canonical", "sort_key", "offset", "regexp_matches"};
  const std::string& name = call->name;
  if (call->kind >= Expr::Kind::kCase || kSafe.contains(name)) return true;
  if (name.starts_with("as_")) return call->args[0]->type <= Type::kTimestamp && call->type != Type::kInt;
  return name.starts_with("in ") || name.starts_with("try_") || name.starts_with("packed_") ||
         name.starts_with("date_trunc");
}

bool AllCallsAre(const Expr* expr, bool (*test)(const Expr*), std::set<const Expr*>& seen) {
  if (expr->args.empty() || !seen.insert(expr).second) return true;
  return test(expr) && std::ranges::all_of(expr->args, [&](const Expr* arg) { return AllCallsAre(arg, test, seen); });
}

bool IsNullWith(const Plan& plan, const Node* side, const Expr* expr, int depth) {
  if (expr->is_column()) return plan.Provides(side, expr);
  const auto is_null = [&](const Expr* arg) { return IsNullWith(plan, side, arg, depth - 1); };
  return expr->kind == Expr::Kind::kCall && depth > 0 && std::ranges::any_of(expr->args, is_null);
}

Exprs Disjuncts(const Expr* condition) {
  if (condition->kind != Expr::Kind::kOr) return {condition};
  Exprs all;
  for (const Expr* arg : condition->args) all = Joined(std::move(all), Disjuncts(arg));
  return all;
}

}  // namespace

bool IsSafe(const Expr* expr) {
  std::set<const Expr*> seen;
  return AllCallsAre(expr, IsSafeCall, seen);
}

bool MayOverflow(const Expr* expr) {
  const auto cannot = [](const Expr* call) {
    const std::string& name = call->name;
    return call->type == Type::kDouble || (name != "+" && name != "-" && name != "*" && name != "//" && name != "abs");
  };
  std::set<const Expr*> seen;
  return !AllCallsAre(expr, cannot, seen);
}

bool RejectsNullsOf(const Plan& plan, const Node* side, const Expr* condition) {
  constexpr int kDeepestLook = 8;
  const auto rejects = [&](const Expr* part) { return RejectsNullsOf(plan, side, part); };
  if (condition->kind == Expr::Kind::kAnd) return std::ranges::any_of(condition->args, rejects);
  if (condition->kind == Expr::Kind::kOr) return std::ranges::all_of(condition->args, rejects);
  if (condition->name == "not" && !condition->args.empty() && condition->args[0]->name == "is_null" &&
      !condition->args[0]->args.empty())
    condition = condition->args[0]->args[0];
  return IsNullWith(plan, side, condition, kDeepestLook);
}

Exprs FactoredConjuncts(ExprPool& exprs, const Expr* condition) {
  Exprs all;
  for (const Expr* part : Conjuncts(condition)) {
    std::vector<Exprs> branches;
    for (const Expr* branch : Disjuncts(part)) branches.push_back(Conjuncts(branch));
    Exprs common = branches.size() > 1 ? branches[0] : Exprs();
    std::erase_if(common, [&](const Expr* one) {
      return !IsSafe(one) || !std::ranges::all_of(branches, [&](const Exprs& branch) { return Has(branch, one); });
    });
    all = Joined(std::move(all), common);
    Exprs rest;
    for (Exprs& branch : branches) {
      std::erase_if(branch, [&](const Expr* one) { return Has(common, one); });
      if (!common.empty()) rest.push_back(exprs.AllOf(branch));
    }
    if (!Has(rest, exprs.Bool(true))) all.push_back(common.empty() ? part : exprs.AnyOf(rest));
  }
  return all;
}

const Expr* ImpliedOn(Plan& plan, const Node* side, const Expr* condition) {
  if (condition->kind != Expr::Kind::kOr) return nullptr;
  Exprs implied;
  for (const Expr* branch : Disjuncts(condition)) {
    Exprs own = Conjuncts(branch);
    std::erase_if(own, [&](const Expr* one) { return !plan.Provides(side, one) || !IsSafe(one); });
    if (own.empty()) return nullptr;
    if (const Expr* const all = plan.exprs().AllOf(own); !Has(implied, all)) implied.push_back(all);
  }
  return plan.exprs().AnyOf(implied);
}

std::optional<Comparison> AsComparison(const Expr* condition, IsOfSide is_left, IsOfSide is_right) {
  static const std::map<std::string_view, std::string_view> kMirrored = {
      {"=", "="}, {"<>", "<>"}, {"<", ">"}, {">", "<"}, {"<=", ">="}, {">=", "<="}, {kSame, kSame}};
  const auto mirrored = kMirrored.find(condition->name);
  if (condition->args.size() != 2 || mirrored == kMirrored.end()) return std::nullopt;
  const Expr* const a = condition->args[0];
  const Expr* const b = condition->args[1];
  if (a->columns.empty() || b->columns.empty()) return std::nullopt;
  if (is_left(a) && is_right(b)) return Comparison{condition->name, a, b};
  if (is_left(b) && is_right(a)) return Comparison{std::string(mirrored->second), b, a};
  return std::nullopt;
}

std::optional<Comparison> AsComparison(const Plan& plan, const Expr* condition, const Node* left, const Node* right) {
  return AsComparison(
      condition, [&](const Expr* expr) { return plan.Provides(left, expr); },
      [&](const Expr* expr) { return plan.Provides(right, expr); });
}

}  // namespace muster::sql

// What conditions say of the values of a column, so that a source can pass over those that lie outside.
#include "sql/functions/functions.h"
#include "sql/plan/plan.h"

namespace muster::sql {
namespace {

using Range = ScanRequest::Range;

// Through casts that keep the order.
const Expr* ColumnUnder(const Expr* expr) {
  if (expr->is_column()) return expr;
  if (expr->kind != Expr::Kind::kCall || !expr->name.starts_with("as_")) return nullptr;
  const Type from = expr->args[0]->type;
  const bool keeps_order = (IsNumber(from) && IsNumber(expr->type)) || (IsTime(from) && IsTime(expr->type));
  return keeps_order && expr->args[0]->is_column() ? expr->args[0] : nullptr;
}

Range::Bound BoundAt(const Expr* constant, bool excluded = false) {
  return {Scalar::At(constant->value(), 0, constant->type), excluded};
}

// Makes `bound` take in `other` too.
void Loosen(Range::Bound& bound, const Range::Bound& other, Type type, bool is_low) {
  if (bound.value.is_null() || other.value.is_null()) {
    bound = {};
    return;
  }
  const bool other_is_less =
      WithCell(type, [&]<class T>(T /*cell*/) { return IsLess(other.value.as<T>(), bound.value.as<T>()); });
  bound = {other_is_less == is_low ? other.value : bound.value};
}

}  // namespace

const Expr* Plan::Among(const Expr* value, std::string name, Column constants) {
  const Type type = constants.type();
  const auto extremes = WithCell(type, [&]<class T>(T /*cell*/) {
    const auto [least, most] = std::ranges::minmax(std::span(constants.cells<T>(), constants.size()), IsLess<T>);
    return std::pair(exprs_.Constant(type, least), exprs_.Constant(type, most));
  });
  const Expr* const among =
      exprs_.Make(Expr::Kind::kCall, Type::kBool, std::move(name), {value}, MembershipKernel(std::move(constants)));
  if (!among->is_constant()) extremes_[among] = extremes;
  return among;
}

std::optional<std::pair<const Expr*, Range>> Plan::RangeOf(const Expr* condition) const {
  const Exprs& args = condition->args;
  if (condition->kind == Expr::Kind::kOr) {
    auto all = RangeOf(args[0]);
    for (const Expr* arg : args) {
      const auto one = RangeOf(arg);
      if (!all || !one || one->first != all->first || one->second.type != all->second.type) return std::nullopt;
      Loosen(all->second.low, one->second.low, one->second.type, true);
      Loosen(all->second.high, one->second.high, one->second.type, false);
    }
    return all;
  }
  if (const auto among = extremes_.find(condition); among != extremes_.end() && ColumnUnder(args[0]) != nullptr) {
    return {{ColumnUnder(args[0]), {0, args[0]->type, BoundAt(among->second.first), BoundAt(among->second.second)}}};
  }
  const std::string& name = condition->name;
  if (condition->kind != Expr::Kind::kCall ||
      (name != "=" && name != "<" && name != "<=" && name != ">" && name != ">="))
    return std::nullopt;
  const size_t side = args[0]->is_constant() ? 1 : 0;
  const Expr* const column = ColumnUnder(args[side]);
  const Expr* const constant = args[1 - side];
  if (column == nullptr || !constant->is_constant() || constant->is_null()) return std::nullopt;
  Range range{.type = constant->type};
  const bool is_upper = (name[0] == '<') == (side == 0);
  if (name == "=" || is_upper) range.high = BoundAt(constant, !name.ends_with('='));
  if (name == "=" || !is_upper) range.low = BoundAt(constant, !name.ends_with('='));
  return {{column, range}};
}

}  // namespace muster::sql

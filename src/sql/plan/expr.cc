#include "sql/plan/expr.h"

#include "formats/values/value_text.h"
#include "sql/plan/program.h"
#include "sql/plan/steps.h"

namespace muster::sql {
namespace {

constexpr int kDeepestExpression = 1000;
constexpr size_t kLongestDescription = 200;

bool BySlot(const Expr* a, const Expr* b) { return a->slot < b->slot; }

std::vector<const Origin*> OriginsOfTimes(const Exprs& values) {
  std::vector<const Origin*> origins;
  for (const Expr* value : values) {
    if (!IsTime(value->type)) continue;
    for (const Origin* origin : value->origin != nullptr ? std::vector{value->origin} : value->copied_from) {
      if (std::ranges::find(origins, origin) == origins.end()) origins.push_back(origin);
    }
  }
  return origins;
}

// Of the calls that only say what clock their argument is of.
constexpr std::array<std::string_view, 3> kClockNames = {"local", "offset", "instant"};

void InheritTraits(Expr& call) {
  const auto is_plain_number = [](const Expr* arg) {
    return arg->type < Type::kDouble && (arg->type != Type::kDecimal || arg->from_literals);
  };
  const bool is_cast = call.name.starts_with("to_") || call.name.starts_with("try_");
  call.from_literals = call.type == Type::kDecimal && !is_cast && std::ranges::all_of(call.args, is_plain_number);
  if (const auto* named = std::ranges::find(kClockNames, call.name); named != kClockNames.end()) {
    call.clock = static_cast<Clock>(named - kClockNames.begin());
  } else if (call.type == Type::kTimestamp || IsNested(call.type)) {
    for (const Expr* arg : call.args) call.clock = std::max(call.clock, ClockOf(arg));
  }
}

void DescribeTo(const Expr* expr, Buffer& out) {
  if (out.size() > kLongestDescription) return;
  if (expr->is_column()) return out.Append(expr->name);
  if (expr->is_null()) return out.Append("NULL");
  if (expr->is_constant()) {
    const std::string_view quote = expr->type > Type::kDouble ? "'" : "";
    out.Append(quote);
    AppendValue(out, expr->type, expr->value(), 0);
    return out.Append(quote);
  }
  const bool infix = expr->kind >= Expr::Kind::kAnd || (expr->args.size() == 2 && expr->name.size() <= 2);
  if (!infix) out.Append(expr->name);
  out.Put('(');
  for (size_t i = 0; i < expr->args.size(); ++i) {
    if (i > 0) out.Append(infix ? " " + expr->name + " " : ", ");
    DescribeTo(expr->args[i], out);
  }
  out.Put(')');
}

}  // namespace

Exprs Union(const Exprs& a, const Exprs& b) {
  Exprs both;
  std::ranges::set_union(a, b, std::back_inserter(both), BySlot);
  return both;
}

Exprs ColumnsOf(const Exprs& exprs) {
  Exprs columns;
  for (const Expr* expr : exprs) columns.insert(columns.end(), expr->columns.begin(), expr->columns.end());
  std::ranges::sort(columns, BySlot);
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  return columns;
}

bool Has(const Exprs& exprs, const Expr* expr) { return std::ranges::find(exprs, expr) != exprs.end(); }

bool InSet(const Exprs& set, const Expr* column) { return std::ranges::binary_search(set, column, BySlot); }

Exprs Joined(Exprs first, const Exprs& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Clock ClockOf(const Expr* expr) {
  if (IsTime(expr->type) && expr->type.is_narrowed()) return Clock::kUtc;
  return expr->origin != nullptr && expr->origin->shape->has_zones() ? Clock::kUtcByOffsets : expr->clock;
}

Exprs Conjuncts(const Expr* condition) {
  if (condition->kind != Expr::Kind::kAnd) return {condition};
  Exprs all;
  for (const Expr* arg : condition->args) {
    for (const Expr* part : Conjuncts(arg)) {
      if (!Has(all, part)) all.push_back(part);
    }
  }
  return all;
}

std::optional<Int> UpperBoundOn(const Expr* column, const Exprs& conditions) {
  std::optional<Int> bound;
  const auto lower_to = [&](Int most) { bound = std::min(bound.value_or(most), most); };
  for (const Expr* condition : conditions) {
    if (condition->kind != Expr::Kind::kCall || condition->args.size() != 2 || !Has(condition->args, column)) continue;
    const bool is_left = condition->args[0] == column;
    const Expr* const other = condition->args[is_left ? 1 : 0];
    if (!other->is_constant() || other->is_null() || other->type != Type::kInt) continue;
    if (condition->name == "=" || condition->name == (is_left ? "<=" : ">=")) lower_to(other->as<Int>());
    if (condition->name == (is_left ? "<" : ">")) lower_to(std::max(other->as<Int>(), INT64_MIN + 1) - 1);
  }
  return bound;
}

std::string Describe(const Expr* expr) {
  Buffer out;
  DescribeTo(expr, out);
  return std::string(out.view().substr(0, kLongestDescription)) + (out.size() > kLongestDescription ? "..." : "");
}

Expr* ExprPool::Column(Type type, std::string name) {
  Expr& column = exprs_.emplace_back(Expr{.type = type, .name = std::move(name), .slot = slots_++});
  column.columns = {&column};
  return &column;
}

Expr* ExprPool::CopyOf(const Exprs& values, std::string name) {
  Expr* const column = Column(values[0]->type, std::move(name));
  column->copied_from = OriginsOfTimes(values);
  column->from_literals = std::ranges::all_of(values, &Expr::from_literals);
  column->most_digits = values.size() == 1 ? values[0]->most_digits : 0;
  for (const Expr* value : values) column->clock = std::max(column->clock, ClockOf(value));
  return column;
}

const Expr* ExprPool::Constant(Type type, Vector value, Clock clock) {
  Expr constant{.kind = Expr::Kind::kConstant, .type = type, .from_literals = true, .clock = clock};
  constant.present = value.present != nullptr ? *value.present : 0;
  WithCell(type, [&]<class T>(T cell) {
    if (constant.present != 0) cell = *value.as<T>();
    if constexpr (std::is_same_v<T, Text>) {
      constant.text.Append(cell);
      cell = constant.text.view();
    }
    constant.cell.Put(cell);
  });
  const std::string bytes((CellOf(type) == Cell::kText ? constant.text : constant.cell).view());
  const Expr*& known = known_[{constant.kind, type, constant.present != 0 ? static_cast<char>(clock) + bytes : "", {}}];
  if (known == nullptr) known = &exprs_.emplace_back(std::move(constant));
  return known;
}

const Expr* ExprPool::Make(Expr::Kind kind, Type type, std::string name, Exprs args, Kernel kernel,
                           const Origin* origin) {
  const Expr*& known = known_[{kind, type, name, args}];
  if (known != nullptr) return known;
  Expr& expr = exprs_.emplace_back(Expr{kind, type, std::move(name), std::move(args), std::move(kernel)});
  expr.columns = ColumnsOf(expr.args);
  expr.origin = origin;
  InheritTraits(expr);
  if (kind == Expr::Kind::kCase || kind == Expr::Kind::kCoalesce) expr.copied_from = OriginsOfTimes(expr.args);
  for (const Expr* arg : expr.args) expr.depth = std::max(expr.depth, arg->depth + 1);
  if (expr.depth > kDeepestExpression) throw Error("an expression is nested over 1,000 deep, the limit");
  known = &expr;
  if (origin != nullptr || !std::ranges::all_of(expr.args, &Expr::is_constant)) return known;
  try {
    Program program({&expr}, 0);
    Chunk one_row(0);
    one_row.rows = 1;
    program.Run(one_row, 0, nullptr);
    known = Constant(type, program.result(0), expr.clock);
  } catch (const BadValue&) {  // NOLINT(bugprone-empty-catch): it may be in a branch that is never taken.
  }
  return known;
}

const Expr* ExprPool::Substituted(const Expr* expr, std::map<const Expr*, const Expr*>& changed) {
  if (const auto found = changed.find(expr); found != changed.end()) return found->second;
  Exprs args = expr->args;
  for (const Expr*& arg : args) arg = Substituted(arg, changed);
  return changed[expr] = args == expr->args ? expr : WithArgs(expr, std::move(args));
}

const Expr* ExprPool::Substituted(const Expr* expr, const Exprs& from, const Exprs& to) {
  std::map<const Expr*, const Expr*> changed;
  for (size_t i = 0; i < from.size(); ++i) changed.emplace(from[i], to[i]);
  return Substituted(expr, changed);
}

const Expr* ExprPool::AllOf(const Exprs& conditions) {
  if (conditions.size() < 2) return conditions.empty() ? Bool(true) : conditions[0];
  return Make(Expr::Kind::kAnd, Type::kBool, "AND", conditions);
}

const Expr* ExprPool::AnyOf(const Exprs& conditions) {
  if (conditions.size() < 2) return conditions.empty() ? Bool(false) : conditions[0];
  return Make(Expr::Kind::kOr, Type::kBool, "OR", conditions);
}

const Expr* ExprPool::WithClock(const Expr* time, Clock clock) {
  if (ClockOf(time) == clock) return time;
  return Make(Expr::Kind::kCall, time->type.plain(), std::string(kClockNames[static_cast<size_t>(clock)]), {time},
              Lift([](Int same) { return same; }));
}

}  // namespace muster::sql

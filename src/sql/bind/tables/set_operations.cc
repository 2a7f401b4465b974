#include "sql/bind/tables/set_operations.h"

#include <fmt/core.h>

#include "base/units.h"

namespace muster::sql {
namespace {

void RequireSameWidth(const Table& first, const Table& other, size_t at) {
  if (other.columns.size() == first.columns.size()) return;
  throw Refusal{fmt::format("this has {}, but the first has {}", FormatCountOf(other.columns.size(), "column"),
                            first.columns.size()),
                at};
}

// Gives each branch the columns of all, in the order in which they first come.
void AlignByName(ExprPool& exprs, std::vector<Table>& branches) {
  Table all;
  for (const Table& branch : branches) {
    for (const NamedExpr& column : branch.columns) {
      if (std::ranges::count(branch.columns, column.name, &NamedExpr::name) > 1)
        throw Refusal{fmt::format("BY NAME cannot match two columns named {}", Excerpt(column.name))};
      if (FindColumn(column.name, {&all, 1}) == nullptr) all.columns.push_back({column.name, exprs.Null()});
    }
  }
  for (Table& branch : branches) {
    Table aligned = all;
    for (const NamedExpr& column : branch.columns) FindColumn(column.name, {&aligned, 1})->expr = column.expr;
    branch.columns = std::move(aligned.columns);
  }
}

// Adds to `values` a column that tells their repeats apart. Which gets which number cannot matter.
const Node* NumberRepeats(Plan& plan, const Node* rows, Exprs& values) {
  Exprs keys;
  for (const Expr* value : values) keys.push_back(plan.Canonical(value));
  return plan.NumberRows(rows, keys, {}, values.emplace_back());
}

// Groups the rows of both sides, and keeps the groups that have the right sides in them.
const Node* IntersectOrExcept(Plan& plan, const Query& query, Nodes sides, std::vector<Exprs> columns, Exprs& results) {
  ExprPool& exprs = plan.exprs();
  for (const Int side : {0, 1}) {
    if (query.keeps_repeats) sides[side] = NumberRepeats(plan, sides[side], columns[side]);
    columns[side].push_back(exprs.Whole(side));
  }
  const Node* const both = plan.UnionAll(std::move(sides), std::move(columns), results);
  const Expr* const side = results.back();
  results.pop_back();
  const Expr* const first = exprs.Column(Type::kInt, "min(side)");
  const Expr* const last = exprs.Column(Type::kInt, "max(side)");
  const Node* const groups = plan.Aggregate(both, results,
                                            {{.kind = AggregateCall::Kind::kMin, .arg = side, .result = first},
                                             {.kind = AggregateCall::Kind::kMax, .arg = side, .result = last}});
  const Int wanted_last = query.operation == Query::SetOperation::kIntersect ? 1 : 0;
  return plan.Filter(groups, {plan.Equal(first, exprs.Whole(0)), plan.Equal(last, exprs.Whole(wanted_last))});
}

// A row of the recursion has its iteration, its values and, for UNION ALL, which repeat of those it is.
class RecursionBinder {
 public:
  RecursionBinder(Scope& scope, Table first, const Alias& alias)
      : scope_(scope), plan_(scope.plan()), exprs_(plan_.exprs()), query_(scope.query()), first_(std::move(first)) {
    Rename(first_, alias, query_.at);
    for (const NamedExpr& column : first_.columns) types_.push_back(column.expr->type.plain());
  }

  std::optional<Table> Bind() {
    size_t uses = 0;
    scope_.set_working_table({first_.name, [&] { return ++uses, Read(state_->latest); }});
    Table next;
    do {
      next = BindQuery(scope_.Nested(*query_.branches.back()));
      if (uses == 0) return std::nullopt;
      RequireSameWidth(first_, next, query_.branches.back()->at);
    } while (Widen(next));
    if (!query_.order.empty() || query_.limit || query_.offset)
      throw Refusal{"a recursion cannot have ORDER BY or LIMIT; put them in the query that reads it", query_.at};
    if (!first_.node->free.empty() || !next.node->free.empty())
      throw Unsupported("a recursion that uses the columns of an outer query", query_.at);
    const auto reads_state = [&](const Node* node) {
      return node->As<StoredStep>() != nullptr && node->As<StoredStep>()->rows.get() == &state_->latest;
    };
    for (const Node* node : NodesBelow({next.node})) {
      if (node->As<RecursiveStep>() != nullptr && std::ranges::any_of(NodesBelow({node}), reads_state))
        throw Unsupported("a recursion that reads the rows of one around it", query_.at);
    }
    RecursiveStep step{NewColumns(), std::vector<Exprs>(2), state_};
    const Nodes inputs = {Prepare(first_, false, step.columns[0]), Prepare(next, true, step.columns[1])};
    return TableOf(step.results, plan_.Add(step, inputs, Ascending(step.results)));
  }

 private:
  Exprs NewColumns() const {
    Exprs columns = {exprs_.Column(Type::kInt, "iteration")};
    for (const NamedExpr& column : first_.columns) {
      Expr* const own = exprs_.Column(types_[columns.size() - 1], column.name);
      own->from_literals = column.expr->from_literals;
      own->clock = ClockOf(column.expr);
      columns.push_back(own);
    }
    if (query_.keeps_repeats) columns.push_back(exprs_.Column(Type::kInt, "repeat"));
    return columns;
  }

  Table TableOf(const Exprs& columns, const Node* node) const {
    Table table{.name = first_.name, .node = node};
    for (const NamedExpr& column : first_.columns)
      table.columns.push_back({column.name, columns[table.columns.size() + 1]});
    return table;
  }

  Table Read(StoredRows& rows) const {
    const Exprs columns = NewColumns();
    return TableOf(columns, plan_.Add(StoredStep{{state_, &rows}, columns}, {}, Ascending(columns)));
  }

  // A sum that starts at 0 may go on with doubles. Digits that each iteration adds to make a DOUBLE too.
  bool Widen(const Table& next) {
    constexpr int kMostWidenings = 4;
    const std::vector<Type> before = types_;
    for (size_t i = 0; i < types_.size(); ++i) {
      Type wider = Typer(plan_).Unify({exprs_.Column(types_[i], ""), next.columns[i].expr}, false)[0]->type.plain();
      if (wider == Type::kDecimal) {
        const bool grows = types_[i] == Type::kDecimal && widenings_ > 0 && wider.scale() > types_[i].scale();
        wider = grows ? Type::kDouble : Type::Decimal(Type::kMostDigits, wider.scale());
      }
      if (types_[i] == Type::kDecimal && types_[i].precision() == Type::kMostDigits && wider == Type::kDouble &&
          next.columns[i].expr->type == Type::kDecimal)
        continue;
      types_[i] = wider;
    }
    return types_ != before && ++widenings_ <= kMostWidenings;
  }

  const Node* Prepare(const Table& table, bool is_later, Exprs& values) {
    for (const NamedExpr& column : table.columns)
      values.push_back(Typer(plan_).Cast(column.expr, types_[values.size()]));
    const Node* rows = plan_.Project(table.node, values);
    rows = query_.keeps_repeats ? NumberRepeats(plan_, rows, values) : plan_.Aggregate(rows, values, {});
    if (is_later && !query_.keeps_repeats) {
      const Table known = Read(state_->all);
      Exprs conditions;
      for (size_t i = 0; i < values.size(); ++i)
        conditions.push_back(plan_.Same(plan_.Canonical(values[i]), plan_.Canonical(known.columns[i].expr)));
      rows = plan_.Join(rows, known.node, {JoinStep::Kind::kAnti, conditions});
    }
    const Kernel count = [state = state_.get()](const Call& call) {
      std::fill_n(static_cast<Int*>(call.cells), call.rows, state->iteration);
    };
    values.insert(values.begin(), exprs_.Make(Expr::Kind::kLenientCall, Type::kInt, "iteration", {values[0]}, count));
    return plan_.Project(rows, values);
  }

  Scope& scope_;
  Plan& plan_;
  ExprPool& exprs_;
  const Query& query_;
  Table first_;
  std::vector<Type> types_;
  int widenings_ = 0;
  const std::shared_ptr<RecursiveStep::State> state_ = std::make_shared<RecursiveStep::State>();
};

}  // namespace

Table BindSetOperation(Scope& scope, const Query& query) {
  Plan& plan = scope.plan();
  std::vector<Table> branches;
  for (const auto& branch : query.branches) {
    branches.push_back(BindQuery(scope.Nested(*branch)));
    if (!query.by_name) RequireSameWidth(branches[0], branches.back(), branch->at);
  }
  if (branches.size() == 1) return branches[0];
  if (query.by_name) AlignByName(plan.exprs(), branches);
  std::vector<Exprs> columns(branches.size());
  for (size_t column = 0; column < branches[0].columns.size(); ++column) {
    Exprs values;
    for (const Table& branch : branches) values.push_back(branch.columns[column].expr);
    values = Typer(plan).Unify(std::move(values), false);
    for (size_t i = 0; i < branches.size(); ++i) columns[i].push_back(values[i]);
  }
  Nodes inputs;
  std::ranges::transform(branches, std::back_inserter(inputs), &Table::node);
  Exprs results;
  Table table;
  if (query.operation != Query::SetOperation::kUnion) {
    table.node = IntersectOrExcept(plan, query, std::move(inputs), std::move(columns), results);
  } else {
    table.node = plan.UnionAll(std::move(inputs), std::move(columns), results);
    if (!query.keeps_repeats) table.node = plan.Aggregate(table.node, results, {});
  }
  for (const NamedExpr& column : branches[0].columns)
    table.columns.push_back({column.name, results[table.columns.size()]});
  return table;
}

std::optional<Table> BindRecursion(Scope scope, const Alias& alias) {
  Query start = scope.query();
  if (start.branches.size() < 2 || start.operation != Query::SetOperation::kUnion || start.by_name) return std::nullopt;
  start.branches.pop_back();
  return RecursionBinder(scope, BindSetOperation(scope, start), alias).Bind();
}

}  // namespace muster::sql

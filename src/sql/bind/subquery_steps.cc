// Every subquery becomes a join. One that is correlated keeps its parameters, until the optimiser takes them out.
#include "sql/bind/deferred_steps.h"

namespace muster::sql {

// Returns the mark, if it is of that kind.
const Expr* DeferredSteps::JoinSubquery(JoinStep::Kind kind, const Node* rows, Exprs conditions, size_t at) {
  JoinStep step{.kind = kind, .conditions = std::move(conditions), .parameters = rows->free};
  for (const Expr*& condition : step.conditions) condition = Place(condition, at);
  for (const Expr* parameter : step.parameters) step.arguments.push_back(Place(parameter, at));
  if (kind == JoinStep::Kind::kMark) step.mark = exprs_.Column(Type::kBool, "found");
  node_ = plan_.Join(node_, rows, step);
  return step.mark;
}

// NOT IN is not among these, since a null on either side makes it null.
bool DeferredSteps::TryAsSemiJoin(const Expr* condition) {
  const bool negated = !condition->is_column() && condition->name == "not";
  const Expr* const column = negated ? condition->args[0] : condition;
  if (!column->is_column() || placed_.contains(column)) return false;
  const Deferred& deferred = deferred_.at(column->slot);
  const Subquery& subquery = deferred.subquery;
  if (subquery.form != Subquery::Form::kExists && (negated || subquery.form != Subquery::Form::kAny)) return false;
  JoinSubquery(negated ? JoinStep::Kind::kAnti : JoinStep::Kind::kSemi, subquery.rows, {subquery.match}, deferred.at);
  placed_[column] = exprs_.Bool(!negated);
  return true;
}

const Expr* DeferredSteps::PlaceSubquery(const Deferred& deferred) {
  using enum AggregateCall::Kind;
  const auto& [form, rows, values, tested, match] = deferred.subquery;
  if (form == Subquery::Form::kExists) return JoinSubquery(JoinStep::Kind::kMark, rows, {}, deferred.at);
  if (form == Subquery::Form::kAny) return PlaceAny(deferred);
  const auto join_aggregates = [&, all = rows](std::vector<AggregateCall> calls) {
    Exprs no_keys;
    JoinSubquery(JoinStep::Kind::kLeft, plan_.Aggregate(all, no_keys, std::move(calls)), {}, deferred.at);
  };
  if (form == Subquery::Form::kArray) {
    const Expr* const list = exprs_.Column(Type::ListOf(values[0]->type), "list");
    join_aggregates({{.kind = kList, .arg = values[0], .guard = exprs_.Bool(true), .result = list}});
    return typer_.Call("coalesce", {list, typer_.Call(std::string(kListFunction), {})});
  }
  if (rows->has_one_row_at_most()) return JoinSubquery(JoinStep::Kind::kLeft, rows, {}, deferred.at), values[0];

  const Expr* const count = exprs_.Column(Type::kInt, "count(*)");
  const Expr* const only = exprs_.CopyOf(values, values[0]->name);
  join_aggregates({{.kind = kCount, .result = count}, {.kind = kMax, .arg = values[0], .result = only}});
  const Kernel check = Lift([](Int found) {
    if (found > 1) throw BadValue{"a subquery that stands for one value has given more than one row"};
    return true;
  });
  return typer_.Call("case",
                     {exprs_.Make(Expr::Kind::kCall, Type::kBool, "at_most_one", {count}, check), only, exprs_.Null()});
}

// True where there is a match; otherwise null if any comparison is.
const Expr* DeferredSteps::PlaceAny(const Deferred& deferred) {
  const auto& [form, rows, values, tested, match] = deferred.subquery;
  const auto any_null = [&](Exprs all) {
    for (const Expr*& one : all) one = typer_.Call("is null", {one});
    return exprs_.AnyOf(all);
  };
  const Expr* const found = JoinSubquery(JoinStep::Kind::kMark, rows, {match}, deferred.at);
  const Expr* doubt = nullptr;
  if (values.size() == 1) {
    const Expr* const count = exprs_.Column(Type::kInt, "count(*)");
    const Expr* const present = exprs_.Column(Type::kInt, "count(value)");
    Exprs no_keys;
    const Node* const counts =
        plan_.Aggregate(rows, no_keys, {{.result = count}, {.arg = values[0], .result = present}});
    JoinSubquery(JoinStep::Kind::kLeft, counts, {}, deferred.at);
    doubt = exprs_.AnyOf({Place(any_null(tested), deferred.at), typer_.Call("<", {present, count})});
    doubt = typer_.Call("and", {doubt, count});
  } else {
    // Only the rows that have a null need to meet every row of the other side.
    Exprs marks;
    for (const Exprs& side : {values, tested}) {
      Exprs copies = values;
      const Node* const distinct = plan_.Aggregate(rows, copies, {}, true);
      const auto of_copy = [&, all = values](const Expr* expr) { return exprs_.Substituted(expr, all, copies); };
      marks.push_back(JoinSubquery(JoinStep::Kind::kMark, distinct,
                                   {of_copy(any_null(side)), of_copy(typer_.Call("is null", {match}))}, deferred.at));
    }
    doubt = exprs_.AnyOf(marks);
  }
  return typer_.Call("case", {found, exprs_.Bool(true), doubt, exprs_.Null(), exprs_.Bool(false)});
}

}  // namespace muster::sql

#include "sql/bind/window_binder.h"

#include <fmt/core.h>

#include "formats/values/interval.h"

namespace muster::sql {
namespace {

constexpr Int kFurthestLag = 100'000;
constexpr Int kWidestSortedFrame = 10'000;

// `named` are the windows that it may build on.
WindowClause Resolved(const WindowClause& window, std::span<const std::pair<std::string, WindowClause>> named) {
  if (window.base.empty()) return window;
  const auto base =
      std::ranges::find_if(named, [&](const auto& one) { return EqualsIgnoringCase(one.first, window.base); });
  if (base == named.end()) throw Refusal{"there is no window " + Excerpt(window.base), window.at};
  WindowClause clause = Resolved(base->second, {named.begin(), base});
  if (!window.partition.empty()) clause.partition = window.partition;
  if (!window.order.empty()) clause.order = window.order;
  if (window.frame) clause.frame = window.frame;
  return clause;
}

std::optional<Int> WholeConstant(Typer& typer, const Expr* expr) {
  if (expr->type == Type::kText) expr = typer.Cast(expr, Type::kInt);
  return expr->is_constant() && !expr->is_null() && expr->type == Type::kInt ? std::optional(expr->as<Int>())
                                                                             : std::nullopt;
}

}  // namespace

SortKeys BindSortKeys(TermBinder& terms, const std::vector<Ordering>& order) {
  SortKeys keys;
  for (const auto& [term, descending, nulls_first] : order)
    keys.push_back({terms.typer().Ordered(terms.Bind(term)), descending, nulls_first});
  return keys;
}

WindowBinder::WindowBinder(Plan& plan, DeferredSteps& steps, TermBinder& terms, const Term& call)
    : plan_(plan), exprs_(plan.exprs()), typer_(plan), steps_(steps), terms_(terms), call_(call) {
  if (!call.over) throw Refusal{call.text + " needs OVER (...)"};
  clause_ = Resolved(*call.over, terms.query().windows);
}

WindowStep WindowBinder::BindWindow() {
  WindowStep step;
  for (const Term& key : clause_.partition) step.partition.push_back(plan_.Canonical(terms_.Bind(key)));
  step.order = BindSortKeys(terms_, clause_.order);
  step.peers = step.order.size();
  return step;
}

const Expr* WindowBinder::AddRanking(WindowStep::Ranking ranking) {
  WindowStep step = BindWindow();
  const Expr* const result = exprs_.Column(Type::kInt, std::string(kWindowFunctions[static_cast<size_t>(ranking)]));
  step.rankings = {{ranking, result}};
  steps_.AddWindow(std::move(step), result, call_.at);
  return result;
}

// Of the partition's rows, or of those up to the last peer.
const Expr* WindowBinder::AddCount(bool of_partition) {
  WindowStep step = BindWindow();
  if (of_partition) step.peers = 0;
  const Expr* const result = exprs_.Column(Type::kInt, "count(*) OVER");
  step.aggregates = {{.result = result}};
  steps_.AddWindow(std::move(step), result, call_.at);
  return result;
}

const Expr* WindowBinder::BindFunction() {
  const std::string& name = call_.text;
  if (call_.distinct || !call_.order.empty() || call_.filter) throw Refusal{name + " is not an aggregate"};
  if (call_.ignores_nulls)
    throw Refusal{name + " cannot IGNORE NULLS; last_value can, over the rows up to 1 PRECEDING"};
  if (name == "lag" || name == "lead") return BindLag();
  if (name == "ntile") return BindTile();
  if (!call_.args.empty()) throw Refusal{name + " takes no arguments"};
  if (name == "cume_dist") return typer_.Call("/", {AddCount(false), AddCount(true)});
  if (name != "percent_rank")
    return AddRanking(
        static_cast<WindowStep::Ranking>(std::ranges::find(kWindowFunctions, name) - kWindowFunctions.begin()));
  const Expr* const one = exprs_.Whole(1);
  const Expr* const before = typer_.Call("-", {AddRanking(WindowStep::Ranking::kRank), one});
  return typer_.Call("/", {before, typer_.Call("greatest", {typer_.Call("-", {AddCount(true), one}), one})});
}

const Expr* WindowBinder::BindTile() {
  if (call_.args.size() != 1) throw Refusal{"ntile takes the number of tiles"};
  const Expr* const tiles = terms_.Bind(call_.args[0]);
  return typer_.Call("tile of", {AddRanking(WindowStep::Ranking::kRowNumber), AddCount(true), tiles});
}

const Expr* WindowBinder::BindLag() {
  const Terms& args = call_.args;
  if (args.empty() || args.size() > 3)
    throw Refusal{call_.text + " takes a value, and perhaps a distance and a default"};
  const Int distance = args.size() > 1 ? WholeConstant(typer_, terms_.Bind(args[1])).value_or(INT64_MAX) : 1;
  if (distance > kFurthestLag || distance < -kFurthestLag)
    throw Refusal{call_.text + " takes a fixed distance of up to 100,000 rows"};
  const auto lagged = [&](const Expr* value) {
    const Expr* result = exprs_.CopyOf({value}, fmt::format("{}({})", call_.text, Describe(value)));
    WindowStep step = BindWindow();
    step.backwards = (call_.text == "lead") != (distance < 0);
    step.lags = {{value, static_cast<size_t>(std::abs(distance)), result}};
    steps_.AddWindow(std::move(step), result, call_.at);
    return result;
  };
  const Expr* value = lagged(terms_.Bind(args[0]));
  return args.size() < 3 ? value : typer_.Call("case", {lagged(exprs_.Bool(true)), value, terms_.Bind(args[2])});
}

void WindowBinder::SetSlidingFrame(WindowStep& step, const FrameClause& frame) {
  const bool by_value = frame.unit == FrameClause::Unit::kRange && (frame.first.offset || frame.last.offset);
  if (by_value && step.order.size() != 1) throw Refusal{"a RANGE with a distance needs ORDER BY of one value"};
  WindowStep::SlidingFrame& sliding = step.frame.emplace(WindowStep::SlidingFrame{});
  Exprs values;
  for (const auto& [given, bound] : {std::tie(frame.first, sliding.first), std::tie(frame.last, sliding.last)}) {
    bound.unbounded = given.direction != 0 && !given.offset;
    if (by_value) values.push_back(step.order[0].expr);
    if (!given.offset) continue;
    const Expr* distance = terms_.Bind(*given.offset);
    const Refusal bad_distance{
        "the distance in a frame is a constant that is not negative; for ROWS and GROUPS, a whole number",
        given.offset->at};
    if (!by_value) {
      const Int rows = WholeConstant(typer_, distance).value_or(-1);
      if (rows < 0) throw bad_distance;
      bound.offset = std::min(rows, INT64_MAX / 4) * given.direction;
      continue;
    }
    const Type type = values.back()->type;
    if (distance->type == Type::kText) distance = typer_.Cast(distance, IsTime(type) ? Type::kInterval : Type::kDouble);
    if (typer_.Call(">=", {distance, typer_.Call("-", {distance})}) != exprs_.Bool(true)) throw bad_distance;
    // The last days of a month would come out of order.
    if (type != Type::kDate && distance->type == Type::kInterval && IntervalOf(distance->as<Huge>()).months != 0)
      throw Refusal{"a RANGE of months needs ORDER BY of a DATE; cast to that, or give the distance in days",
                    given.offset->at};
    values.back() =
        typer_.Call((given.direction < 0) != step.order[0].descending ? "-" : "+", {values.back(), distance});
  }
  if (!by_value) return;
  values = typer_.Unify(Joined(values, {step.order[0].expr}), false);
  std::tie(sliding.first.value, sliding.last.value, sliding.place) = std::tie(values[0], values[1], values[2]);
}

void WindowBinder::AddAggregate(const AggregateCall& call) {
  WindowStep step = BindWindow();
  step.aggregates = {call};
  const FrameClause frame = clause_.frame.value_or(FrameClause());
  if (frame.unit == FrameClause::Unit::kRows) step.peers = SIZE_MAX;
  if (frame.first.direction >= 0 || frame.first.offset || frame.last.offset) {
    SetSlidingFrame(step, frame);
  } else if (frame.last.direction > 0) {
    step.peers = 0;
  }
  const bool is_narrow = step.frame && frame.unit == FrameClause::Unit::kRows && !step.frame->first.unbounded &&
                         !step.frame->last.unbounded &&
                         step.frame->last.offset - step.frame->first.offset < kWidestSortedFrame;
  if ((call.needs_sorting() || call.distinct) && (step.peers > 0 || step.frame) && !is_narrow) {
    throw Refusal{fmt::format("a running {}{} is not supported; its frame is the whole partition, or up to 10,000 ROWS",
                              call_.text, call_.distinct ? "(DISTINCT ...)" : "")};
  }
  steps_.AddWindow(std::move(step), call.result, call_.at);
}

}  // namespace muster::sql

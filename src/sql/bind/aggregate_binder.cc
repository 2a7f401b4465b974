#include "sql/bind/aggregate_binder.h"

#include <fmt/core.h>

namespace muster::sql {
namespace {

using Fold = AggregateCall::Kind;

constexpr Int kFurthestLag = 100'000;

struct AggregateForm {
  std::string_view name;
  size_t least_args;
  size_t most_args;
};

// By each name that it has.
std::optional<AggregateForm> FindAggregate(const std::string& name) {
  static constexpr std::array<std::pair<std::string_view, AggregateForm>, 21> kForms = {{
      {" count ", {"count", 0, 1}},
      {" count_if countif ", {"count_if", 1, 1}},
      {" sum fsum ", {"sum", 1, 1}},
      {" avg mean ", {"avg", 1, 1}},
      {" min ", {"min", 1, 1}},
      {" max ", {"max", 1, 1}},
      {" bool_and ", {"bool_and", 1, 1}},
      {" bool_or ", {"bool_or", 1, 1}},
      {" stddev stddev_samp ", {"stddev_samp", 1, 1}},
      {" stddev_pop ", {"stddev_pop", 1, 1}},
      {" variance var_samp ", {"var_samp", 1, 1}},
      {" var_pop ", {"var_pop", 1, 1}},
      {" arg_min argmin min_by ", {"arg_min", 2, 2}},
      {" arg_max argmax max_by ", {"arg_max", 2, 2}},
      {" any_value ", {"any_value", 1, 1}},
      {" first ", {"first", 1, 1}},
      {" first_value ", {"first", 1, 1}},
      {" median ", {"median", 1, 1}},
      {" quantile_cont ", {"quantile_cont", 2, 2}},
      {" string_agg listagg ", {"string_agg", 1, 2}},
      {" group_concat ", {"string_agg", 1, 2}},
  }};
  for (const auto& [names, form] : kForms) {
    if (name.find(' ') == std::string::npos && names.find(" " + name + " ") != std::string_view::npos) return form;
  }
  return std::nullopt;
}

class AggregateBinder {
 public:
  AggregateBinder(Plan& plan, DeferredSteps& steps, TermBinder& terms)
      : plan_(plan), exprs_(plan.exprs()), typer_(plan), steps_(steps), terms_(terms) {}

  // These give null for another function.
  const Expr* BindAggregate(const Term& term);
  const Expr* BindRanking(const Term& term);

 private:
  const Expr* BindPlainAggregate(const Term& term, std::string_view name, const Exprs& args);
  const Expr* BindOrderedAggregate(const Term& term, std::string_view name, const Exprs& args, const Expr* filter);
  const Expr* AddAggregate(const Term& term, AggregateCall call, Type type);
  const Expr* AddWindow(const Term& term, WindowStep step, const Expr* result);
  SortKeys BindKeys(const std::vector<Ordering>& order);

  Plan& plan_;
  ExprPool& exprs_;
  Typer typer_;
  DeferredSteps& steps_;
  TermBinder& terms_;
};

SortKeys AggregateBinder::BindKeys(const std::vector<Ordering>& order) {
  SortKeys keys;
  for (const auto& [term, descending, nulls_first] : order)
    keys.push_back({terms_.Bind(term), descending, nulls_first});
  std::ranges::for_each(ExprsOf(keys), WarnIfNumbersAreOrderedAsText);
  return keys;
}

const Expr* AggregateBinder::BindAggregate(const Term& term) {
  const std::optional<AggregateForm> form = FindAggregate(term.text);
  if (!form) return nullptr;
  if (term.args.size() < form->least_args || term.args.size() > form->most_args) {
    throw Refusal{fmt::format("{} takes {}", term.text, form->most_args == 1 ? "one argument" : "two arguments")};
  }
  const bool aliases_first = terms_.aliases_first();
  terms_.set_aliases_first(aliases_first && term.over);
  Exprs args;
  for (const Term& arg : term.args) args.push_back(terms_.Bind(arg));
  const Expr* filter = term.filter ? terms_.BindCondition(*term.filter) : exprs_.Bool(true);
  if (term.filter) {
    if (args.empty()) args.push_back(exprs_.Bool(true));
    args[0] = typer_.Call("case", {filter, args[0], exprs_.Null()});
  }
  const Expr* result = BindPlainAggregate(term, form->name, args);
  if (result == nullptr) result = BindOrderedAggregate(term, form->name, args, filter);
  terms_.set_aliases_first(aliases_first);
  return result;
}

const Expr* AggregateBinder::BindPlainAggregate(const Term& term, std::string_view name, const Exprs& args) {
  using enum Type::Id;
  const auto fold = [&](Fold kind, const Expr* arg, Type type) {
    return AddAggregate(term, {.kind = kind, .arg = arg, .distinct = term.distinct}, type);
  };
  if (name == "count")
    return fold(Fold::kCount, args.empty() ? nullptr : term.distinct ? plan_.Canonical(args[0]) : args[0], kInt);
  if (name == "count_if") return fold(Fold::kSum, typer_.Cast(typer_.Condition(args[0]), kInt), kHuge);
  if (name.ends_with("min") || name.ends_with("max")) WarnIfNumbersAreOrderedAsText(args.back());
  if (name == "min" || name == "max") return fold(name == "min" ? Fold::kMin : Fold::kMax, args[0], args[0]->type);
  if (name.starts_with("bool"))
    return fold(name == "bool_and" ? Fold::kMin : Fold::kMax, typer_.Condition(args[0]), kBool);
  if (name == "sum" || name == "avg") {
    const Type type = args[0]->type;
    const Expr* number = type == kBool    ? typer_.Cast(args[0], kInt)
                         : IsNumber(type) ? args[0]
                                          : typer_.Require(args[0], {kInt, kHuge, kDouble}, term.text);
    const Expr* sum = fold(Fold::kSum, number,
                           type == kDecimal ? Type::Decimal(Type::kMostDigits, type.scale())
                                            : Type(number->type == kDouble ? kDouble : kHuge));
    return name == "sum" ? sum : typer_.Call("/", {sum, fold(Fold::kCount, number, kInt)});
  }
  if (!name.starts_with("stddev") && !name.starts_with("var")) return nullptr;
  const Expr* variance = fold(name.ends_with("pop") ? Fold::kVariance : Fold::kSampleVariance,
                              typer_.Require(args[0], {kDouble}, term.text), kDouble);
  return name.starts_with("var") ? variance : typer_.Call("sqrt", {variance});
}

const Expr* AggregateBinder::BindOrderedAggregate(const Term& term, std::string_view name, const Exprs& args,
                                                  const Expr* filter) {
  AggregateCall call{.kind = Fold::kFirst, .arg = args[0], .guard = args[0], .order = BindKeys(term.order)};
  if (name == "first") call.guard = typer_.Call("case", {filter, exprs_.Bool(true), exprs_.Null()});
  if (name.starts_with("arg")) {
    call.guard = typer_.Call("case", {typer_.Call("is null", {args[0]}), exprs_.Null(), args[1]});
    call.order.insert(call.order.begin(), {args[1], name == "arg_max"});
  } else if (name == "string_agg") {
    if (args.size() > 1 && (!args[1]->is_constant() || args[1]->type != Type::kText))
      throw Refusal{"the separator must be a string"};
    if (term.distinct && (call.order.size() > 1 || (call.order.size() == 1 && call.order[0].expr != args[0]))) {
      throw Refusal{"with DISTINCT, an aggregate can be ordered only by its argument"};
    }
    if (term.distinct && call.order.empty()) call.order = {{args[0]}};
    if (term.distinct) call.order[0].expr = plan_.Canonical(args[0]);
    call = {Fold::kStringAgg,
            typer_.Cast(args[0], Type::kText),
            nullptr,
            call.order,
            term.distinct,
            0,
            std::string(args.size() > 1 ? args[1]->as<Text>() : ",")};
  } else if (name == "median" || name == "quantile_cont") {
    const Expr* fraction =
        args.size() > 1 ? typer_.Require(args[1], {Type::kDouble}, term.text) : exprs_.Constant(Type::kDouble, 0.5);
    if (!fraction->is_constant() || fraction->is_null() ||
        !(fraction->as<double>() >= 0 && fraction->as<double>() <= 1)) {
      throw Refusal{"a quantile is a number from 0 to 1"};
    }
    if (term.distinct || !term.order.empty()) throw Unsupported("DISTINCT or ORDER BY in a quantile");
    call = {.kind = Fold::kQuantile,
            .arg = typer_.Require(args[0], {Type::kDouble}, term.text),
            .fraction = fraction->as<double>()};
  }
  const Type type = call.arg->type;
  return AddAggregate(term, std::move(call), type);
}

const Expr* AggregateBinder::AddAggregate(const Term& term, AggregateCall call, Type type) {
  constexpr std::array kNames = {"count",    "sum",     "min",      "max",       "first",
                                 "var_samp", "var_pop", "quantile", "string_agg"};
  const std::string name =
      fmt::format("{}({}{}){}", kNames[static_cast<size_t>(call.kind)], call.distinct ? "DISTINCT " : "",
                  call.arg == nullptr ? "*" : Describe(call.arg), term.over ? " OVER" : "");
  if (call.kind == Fold::kMin || call.kind == Fold::kMax) call.distinct = false;
  const bool picks_a_value = call.kind == Fold::kMin || call.kind == Fold::kMax || call.kind == Fold::kFirst;
  call.result = picks_a_value ? exprs_.CopyOf({call.arg}, name) : exprs_.Column(type, name);
  return term.over ? AddWindow(term, {.aggregates = {call}}, call.result)
                   : steps_.AddAggregate(std::move(call), term.at);
}

const Expr* AggregateBinder::BindRanking(const Term& term) {
  constexpr std::array<std::string_view, 5> kNames = {"row_number", "rank", "dense_rank", "lag", "lead"};
  const size_t index = std::ranges::find(kNames, term.text) - kNames.begin();
  if (index == kNames.size()) return nullptr;
  if (!term.over) throw Refusal{term.text + " needs OVER (...)"};
  if (term.distinct || !term.order.empty() || term.filter) throw Refusal{term.text + " is not an aggregate"};
  if (index < 3) {
    if (!term.args.empty()) throw Refusal{term.text + " takes no arguments"};
    const Expr* result = exprs_.Column(Type::kInt, term.text);
    return AddWindow(term, {.rankings = {{static_cast<WindowStep::Ranking>(index), result}}}, result);
  }
  if (term.args.empty() || term.args.size() > 3)
    throw Refusal{term.text + " takes a value, and perhaps a distance and a default"};
  const Expr* distance = term.args.size() > 1 ? terms_.Bind(term.args[1]) : exprs_.Constant(Type::kInt, Int{1});
  if (!distance->is_constant() || distance->is_null() || distance->type != Type::kInt ||
      distance->as<Int>() > kFurthestLag || distance->as<Int>() < -kFurthestLag) {
    throw Refusal{term.text + " takes a fixed distance of up to 100,000 rows"};
  }
  const auto lagged = [&](const Expr* value) {
    const Expr* result = exprs_.CopyOf({value}, fmt::format("{}({})", term.text, Describe(value)));
    return AddWindow(term,
                     {.backwards = (term.text == "lead") != (distance->as<Int>() < 0),
                      .lags = {{value, static_cast<size_t>(std::abs(distance->as<Int>())), result}}},
                     result);
  };
  const Expr* value = lagged(terms_.Bind(term.args[0]));
  return term.args.size() < 3 ? value
                              : typer_.Call("case", {lagged(exprs_.Bool(true)), value, terms_.Bind(term.args[2])});
}

const Expr* AggregateBinder::AddWindow(const Term& term, WindowStep step, const Expr* result) {
  for (const Term& key : term.over->partition) step.partition.push_back(plan_.Canonical(terms_.Bind(key)));
  step.order = BindKeys(term.over->order);
  const WindowClause::Frame frame = step.aggregates.empty() ? WindowClause::Frame::kUpToPeers : term.over->frame;
  step.peers = frame == WindowClause::Frame::kUpToRow     ? SIZE_MAX
               : frame == WindowClause::Frame::kPartition ? 0
                                                          : step.order.size();
  const bool needs_group =
      !step.aggregates.empty() && (step.aggregates[0].needs_sorting() || step.aggregates[0].distinct);
  if (needs_group && step.peers > 0)
    throw Unsupported(fmt::format("a running {}{}", term.text, term.distinct ? "(DISTINCT ...)" : ""));
  steps_.AddWindow(std::move(step), result, term.at);
  return result;
}

}  // namespace

const Expr* BindAggregateOrWindow(Plan& plan, DeferredSteps& steps, TermBinder& terms, const Term& call) {
  AggregateBinder binder(plan, steps, terms);
  const Expr* ranking = binder.BindRanking(call);
  return ranking != nullptr ? ranking : binder.BindAggregate(call);
}

}  // namespace muster::sql

// Many aggregates are made of a few that the engine has: avg is a sum over a count.
#include "sql/bind/aggregate_binder.h"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "sql/bind/window_binder.h"

namespace muster::sql {
namespace {

using Fold = AggregateCall::Kind;

class AggregateBinder;
struct AggregateForm {
  std::string name;  // The first of its names.
  size_t least_args = 0;
  size_t most_args = 0;
  const Expr* (AggregateBinder::*bind)() = nullptr;
};
const std::map<std::string, AggregateForm>& AggregateForms();

class AggregateBinder {
 public:
  AggregateBinder(Plan& plan, DeferredSteps& steps, TermBinder& terms, const Term& term)
      : plan_(plan), exprs_(plan.exprs()), typer_(plan), steps_(steps), terms_(terms), term_(term) {}

  const Expr* Bind(const AggregateForm& form) {
    if (term_.args.size() < form.least_args || term_.args.size() > form.most_args) {
      constexpr std::array kCounts = {"", "one argument", "two arguments", "two or three arguments"};
      throw Refusal{fmt::format("{} takes {}", term_.text, kCounts[form.most_args])};
    }
    name_ = form.name;
    const bool aliases_first = terms_.aliases_first();
    terms_.set_aliases_first(aliases_first && term_.over);
    for (const Term& arg : term_.args) args_.push_back(terms_.Bind(arg));
    RefuseOuterAggregate();
    filter_ = term_.filter ? terms_.BindCondition(*term_.filter) : exprs_.Bool(true);
    if (term_.filter) {
      if (args_.empty()) args_.push_back(exprs_.Bool(true));
      args_[0] = typer_.Call("case", {filter_, args_[0], exprs_.Null()});
    }
    const Expr* const result = (this->*form.bind)();
    terms_.set_aliases_first(aliases_first);
    return result;
  }

  const Expr* Count() {
    if (name_ == "count_if") return Add(Fold::kSum, typer_.Cast(typer_.Condition(args_[0]), Type::kInt), Type::kHuge);
    const bool distinct = term_.distinct || name_ == "approx_count_distinct";
    return Add({.arg = args_.empty() ? nullptr
                       : distinct    ? plan_.Canonical(args_[0])
                                     : args_[0],
                .distinct = distinct},
               Type::kInt);
  }

  const Expr* Sum() {
    // Of 10^12 rows, and of 10^8.
    constexpr int kDigitsOfCount = 12;
    constexpr int kMostDigitsOfTerm = Type::kMostDigits - 8;
    const Expr* number = args_[0];
    const Type type = number->type;
    if (type == Type::kBool) number = typer_.Cast(number, Type::kInt);
    if (type == Type::kDecimal && number->from_literals && DecimalTypeOf(number).precision() > kMostDigitsOfTerm)
      number = typer_.Cast(number, Type::kDouble);
    if (!IsNumber(number->type) && type != Type::kInterval)
      number = typer_.Require(number, {Type::kInt, Type::kHuge, Type::kDouble}, term_.text);
    const Type wide = number->type == Type::kDecimal ? Type::Decimal(Type::kMostDigits, type.scale())
                      : IsWhole(number->type)        ? Type::kHuge
                                                     : number->type.plain();
    Expr* const result = NewResult(Fold::kSum, number, term_.distinct, wide);
    result->from_literals = number->from_literals;
    if (wide < Type::kDouble)
      result->most_digits = std::min(DecimalTypeOf(number).precision() + kDigitsOfCount, Type::kMostDigits);
    const Expr* const sum = Register({.kind = Fold::kSum, .arg = number, .distinct = term_.distinct, .result = result});
    return name_ == "sum" ? sum : typer_.Call("/", {sum, Add(Fold::kCount, number, Type::kInt)});
  }

  const Expr* Extreme() {
    const bool is_least = name_ == "min" || name_ == "bool_and";
    const Expr* const value = name_.starts_with("bool") ? typer_.Condition(args_[0]) : args_[0];
    const SortKey order{typer_.Ordered(value), !is_least};
    if (args_.size() == 1 && order.expr != value)
      return Add({.kind = Fold::kFirst, .arg = value, .guard = value, .order = {order}}, value->type);
    if (args_.size() == 1) return Add({.kind = is_least ? Fold::kMin : Fold::kMax, .arg = value}, value->type);
    return Add(
        {.kind = Fold::kList, .arg = value, .order = {order}, .distinct = term_.distinct, .most_items = ItemCount()},
        Type::ListOf(value->type));
  }

  const Expr* Spread() {
    const Expr* variance =
        Add(name_.ends_with("pop") ? Fold::kVariance : Fold::kSampleVariance, Double(0), Type::kDouble);
    return name_.starts_with("var") ? variance : typer_.Call("sqrt", {variance});
  }

  // Of the rows in which both values are there. The first is y.
  const Expr* Regression() {
    if (term_.distinct) throw Unsupported("DISTINCT in " + term_.text);
    const Expr* const y = typer_.Call("case", {typer_.Call("is null", {Double(1)}), exprs_.Null(), Double(0)});
    const Expr* const x = typer_.Call("case", {typer_.Call("is null", {Double(0)}), exprs_.Null(), Double(1)});
    const Expr* const n = Add(Fold::kCount, x, Type::kInt);
    const auto over = [&](const Expr* a, const Expr* b) { return typer_.Call("/", {a, b}); };
    const auto times = [&](const Expr* a, const Expr* b) { return typer_.Call("*", {a, b}); };
    const auto unless_0 = [&](const Expr* a) { return typer_.Call("nullif", {a, exprs_.Whole(0)}); };
    const auto mean = [&](const Expr* a) { return over(Add(Fold::kSum, a, Type::kDouble), n); };
    const auto moment = [&](const Expr* a, const Expr* b) {
      return Add({.kind = Fold::kCovariance, .arg = a, .terms = {b, times(a, b), typer_.Call("product error", {a, b})}},
                 Type::kDouble);
    };
    const auto per_pair = [&](const Expr* count) {
      return over(moment(x, y), times(typer_.Cast(n, Type::kDouble), count));
    };
    if (name_ == "regr_count") return n;
    if (name_.starts_with("regr_avg")) return mean(name_.ends_with('x') ? x : y);
    if (name_ == "covar_pop") return per_pair(n);
    if (name_ == "covar_samp") return per_pair(unless_0(typer_.Call("-", {n, exprs_.Whole(1)})));
    if (name_ == "regr_slope") return over(moment(x, y), moment(x, x));
    if (name_ == "regr_intercept")
      return typer_.Call("-", {mean(y), times(over(moment(x, y), unless_0(moment(x, x))), mean(x))});
    if (name_.starts_with("regr_s")) return over(moment(name_ == "regr_syy" ? y : x, name_ == "regr_sxx" ? x : y), n);
    const Expr* const r = typer_.Call("correlation of", {moment(x, y), moment(x, x), moment(y, y)});
    if (name_ == "corr") return r;
    return typer_.Call("case", {typer_.Call("not", {moment(x, x)}), exprs_.Null(), typer_.Call("not", {moment(y, y)}),
                                exprs_.Whole(1), times(r, r)});
  }

  // The value of one row.
  const Expr* Pick() {
    const bool is_last = name_ == "last";
    AggregateCall call{.kind = Fold::kFirst,
                       .arg = args_[0],
                       .guard = args_[0],
                       .order = BindSortKeys(terms_, term_.order),
                       .ties_go_to_last = is_last};
    if (is_last) call.order = Reversed(call.order);
    if ((name_ == "first" || is_last) && !term_.ignores_nulls) call.guard = PassesFilter();
    if (name_.starts_with("arg")) {
      call.guard = typer_.Call("case", {typer_.Call("is null", {args_[0]}), exprs_.Null(), args_[1]});
      call.order.insert(call.order.begin(), {typer_.Ordered(args_[1]), name_ == "arg_max"});
    }
    if (args_.size() < 3) return Add(std::move(call), args_[0]->type);
    call.kind = Fold::kList;
    call.most_items = ItemCount();
    return Add(std::move(call), Type::ListOf(args_[0]->type));
  }

  const Expr* Collect() {
    SortKeys order = BindSortKeys(terms_, term_.order);
    if (term_.distinct) {
      const Expr* const unfiltered = term_.filter && !args_[0]->args.empty() ? args_[0]->args[1] : args_[0];
      if (order.size() > 1 || (order.size() == 1 && order[0].expr != typer_.Ordered(unfiltered)))
        throw Refusal{"with DISTINCT, an aggregate can be ordered only by its argument"};
      order.resize(1);
      order[0].expr = plan_.Canonical(args_[0]);
    }
    if (name_ != "string_agg") {
      const Expr* const list = Add(
          {.kind = Fold::kList, .arg = args_[0], .guard = PassesFilter(), .order = order, .distinct = term_.distinct},
          Type::ListOf(args_[0]->type));
      return name_ == "list" ? list : typer_.Call("to_json", {list});
    }
    if (args_.size() > 1 && (!args_[1]->is_constant() || args_[1]->type != Type::kText))
      throw Refusal{"the separator must be a string"};
    return Add({.kind = Fold::kStringAgg,
                .arg = typer_.Cast(args_[0], Type::kText),
                .order = order,
                .distinct = term_.distinct,
                .separator = std::string(args_.size() > 1 ? args_[1]->as<Text>() : ",")},
               Type::kText);
  }

  const Expr* Mode() {
    if (term_.distinct || !term_.order.empty()) throw Unsupported("DISTINCT or ORDER BY in mode");
    return Add({.kind = Fold::kMode, .arg = args_[0], .order = {{plan_.Canonical(args_[0])}}}, args_[0]->type);
  }

  const Expr* Quantile() {
    if (term_.distinct || !term_.order.empty()) throw Unsupported("DISTINCT or ORDER BY in a quantile");
    if (args_.size() == 1) return QuantileAt(exprs_.Constant(Type::kDouble, 0.5));
    if (!term_.args[1].Calls(kListFunction)) return QuantileAt(args_[1]);
    Exprs all;
    for (const Term& fraction : term_.args[1].args) all.push_back(QuantileAt(terms_.Bind(fraction)));
    return typer_.Call(std::string(kListFunction), all);
  }

 private:
  const Expr* Double(size_t arg) { return typer_.Require(args_[arg], {Type::kDouble}, term_.text); }
  const Expr* PassesFilter() { return typer_.Call("case", {filter_, exprs_.Bool(true), exprs_.Null()}); }

  uint64_t ItemCount() {
    const Expr* const count = typer_.Require(args_.back(), {Type::kInt}, term_.text);
    if (!count->is_constant() || count->is_null() || count->as<Int>() < 1)
      throw Refusal{term_.text + " takes a fixed count of values, above 0"};
    return count->as<Int>();
  }

  const Expr* QuantileAt(const Expr* fraction) {
    fraction = typer_.Require(fraction, {Type::kDouble}, term_.text);
    if (!fraction->is_constant() || fraction->is_null() ||
        !(fraction->as<double>() >= 0 && fraction->as<double>() <= 1))
      throw Refusal{"a quantile is a number from 0 to 1"};
    AggregateCall call{.kind = Fold::kQuantile, .fraction = fraction->as<double>()};
    if (name_ == "quantile_disc") {
      WarnIfNumbersAreOrderedAsText(args_[0]);
      call.kind = Fold::kDiscreteQuantile;
      call.arg = args_[0];
      return Add(call, call.arg->type);
    }
    const bool is_time = IsTime(args_[0]->type);
    call.arg = is_time ? typer_.Cast(typer_.Call("epoch_us", {args_[0]}), Type::kDouble) : Double(0);
    const Expr* const quantile = Add(call, Type::kDouble);
    if (!is_time) return quantile;
    const Expr* const microseconds = typer_.Cast(quantile, Type::kInt, Typer::CastMode::kExplicit);
    return exprs_.WithClock(typer_.Call("make_timestamp", {microseconds}), ClockOf(args_[0]));
  }

  // By the standard it would belong to the outer query.
  void RefuseOuterAggregate() const {
    const Exprs columns = ColumnsOf(args_);
    if (term_.over || columns.empty() ||
        !std::ranges::all_of(columns, [&](const Expr* one) { return terms_.IsOuter(one); }))
      return;
    throw Refusal{"this aggregate has only columns of an outer query; work it out there, in a subquery of FROM"};
  }

  Expr* NewResult(Fold kind, const Expr* arg, bool distinct, Type type) {
    constexpr std::array kNames = {"count",      "sum",      "min",        "max",  "first", "var_samp",     "var_pop",
                                   "covariance", "quantile", "string_agg", "list", "mode",  "quantile_disc"};
    const std::string name = fmt::format("{}({}{}){}", kNames[static_cast<size_t>(kind)], distinct ? "DISTINCT " : "",
                                         arg == nullptr ? "*" : Describe(arg), term_.over ? " OVER" : "");
    const bool picks_a_value = (kind >= Fold::kMin && kind <= Fold::kFirst) || kind >= Fold::kMode;
    Expr* const result = picks_a_value ? exprs_.CopyOf({arg}, name) : exprs_.Column(type, name);
    if (kind == Fold::kList) result->clock = ClockOf(arg);
    return result;
  }

  const Expr* Register(AggregateCall call) {
    if (!term_.over) return steps_.AddAggregate(std::move(call), term_.at);
    WindowBinder(plan_, steps_, terms_, term_).AddAggregate(call);
    return call.result;
  }
  const Expr* Add(AggregateCall call, Type type) {
    call.result = NewResult(call.kind, call.arg, call.distinct, type);
    return Register(std::move(call));
  }
  const Expr* Add(Fold kind, const Expr* arg, Type type) {
    return Add({.kind = kind, .arg = arg, .distinct = term_.distinct}, type);
  }

  Plan& plan_;
  ExprPool& exprs_;
  Typer typer_;
  DeferredSteps& steps_;
  TermBinder& terms_;
  const Term& term_;
  std::string name_;
  Exprs args_;  // The first is null where the filter fails.
  const Expr* filter_ = nullptr;
};

const std::map<std::string, AggregateForm>& AggregateForms() {
  static const auto kForms = [] {
    std::map<std::string, AggregateForm> forms;
    // Spaces part the functions, and commas the names of one.
    const auto add = [&](const char* functions, size_t least, size_t most, const Expr* (AggregateBinder::*bind)()) {
      for (const auto function : absl::StrSplit(functions, ' ')) {
        const std::vector<std::string> names = absl::StrSplit(function, ',');
        for (const std::string& name : names) forms[name] = {names[0], least, most, bind};
      }
    };
    add("count", 0, 1, &AggregateBinder::Count);
    add("count_if,countif approx_count_distinct", 1, 1, &AggregateBinder::Count);
    add("sum,fsum avg,mean", 1, 1, &AggregateBinder::Sum);
    add("min max", 1, 2, &AggregateBinder::Extreme);
    add("bool_and bool_or", 1, 1, &AggregateBinder::Extreme);
    add("stddev_samp,stddev stddev_pop var_samp,variance var_pop", 1, 1, &AggregateBinder::Spread);
    add("corr covar_pop covar_samp regr_count regr_avgx regr_avgy regr_slope regr_intercept regr_r2 regr_sxx regr_syy "
        "regr_sxy",
        2, 2, &AggregateBinder::Regression);
    add("first,first_value,arbitrary last,last_value any_value", 1, 1, &AggregateBinder::Pick);
    add("arg_min,argmin,min_by arg_max,argmax,max_by", 2, 3, &AggregateBinder::Pick);
    add("list,array_agg json_group_array", 1, 1, &AggregateBinder::Collect);
    add("string_agg,listagg,group_concat", 1, 2, &AggregateBinder::Collect);
    add("mode", 1, 1, &AggregateBinder::Mode);
    add("median", 1, 1, &AggregateBinder::Quantile);
    add("quantile_cont quantile_disc,quantile,approx_quantile", 2, 2, &AggregateBinder::Quantile);
    return forms;
  }();
  return kForms;
}

}  // namespace

bool IsAggregate(const std::string& name) { return AggregateForms().contains(name); }

std::vector<std::string> AggregateAndWindowNames() {
  std::vector<std::string> names(kWindowFunctions.begin(), kWindowFunctions.end());
  for (const auto& [name, form] : AggregateForms()) names.push_back(name);
  return names;
}

const Expr* BindAggregateOrWindow(Plan& plan, DeferredSteps& steps, TermBinder& terms, const Term& call) {
  if (std::ranges::count(kWindowFunctions, call.text) > 0) return WindowBinder(plan, steps, terms, call).BindFunction();
  if (!IsAggregate(call.text)) return nullptr;
  return AggregateBinder(plan, steps, terms, call).Bind(AggregateForms().at(call.text));
}

}  // namespace muster::sql

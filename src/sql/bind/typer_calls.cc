// Functions and operators: those of functions.h, and the forms that are built from them.
#include <fmt/ranges.h>

#include "formats/json/json_token.h"
#include "formats/values/characters.h"
#include "formats/values/value_text.h"
#include "sql/bind/typer.h"
#include "sql/functions/functions.h"
#include "sql/functions/time_format.h"
#include "sql/parse/literal_list.h"
#include "sql/parse/script.h"

namespace muster::sql {
namespace {

bool IsAmong(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) > 0;
}

void RequireArguments(const std::string& name, const Exprs& args, size_t least, size_t most) {
  if (args.size() >= least && args.size() <= most) return;
  throw Refusal{fmt::format("{} takes {}{} arguments", name, least == most ? "" : "at least ", least)};
}

[[noreturn]] void RefuseUnknown(const std::string& name) {
  std::vector<std::string> known = {"count",   "sum",        "avg",       "min",           "max",        "arg_min",
                                    "arg_max", "stddev",     "median",    "quantile_cont", "string_agg", "coalesce",
                                    "concat",  "date_trunc", "date_diff", "date_part"};
  for (const auto& [other, overloads] : Functions::All().by_name) {
    if (other.find(' ') == std::string::npos) known.push_back(other);
  }
  const bool is_function = name[0] >= 'a' && name[0] <= 'z';
  throw Refusal{fmt::format("the {} {} is not supported{}", is_function ? "function" : "operator", name,
                            is_function ? SuggestNames(name, known, false) : "")};
}

[[noreturn]] void RefuseArguments(const std::string& name, const Exprs& args, const std::vector<Overload>& overloads) {
  std::vector<std::string> types;
  std::string advice;
  for (size_t i = 0; i < args.size(); ++i) {
    types.push_back(NameOf(args[i]->type));
    const auto wants_number = [&](const Overload& one) {
      return one.parameters.size() == args.size() && IsNumber(one.parameters[i]);
    };
    if (advice.empty() && !args[i]->is_constant() && std::ranges::any_of(overloads, wants_number))
      advice = AdviceOn(args[i]);
  }
  if (advice.empty() && (name == "+" || name == "-") && std::ranges::count(args, Type::kTimestamp, &Expr::type) == 1) {
    advice = "; give the unit, as in INTERVAL 1 DAY";
  } else if (advice.empty()) {
    std::vector<std::string> wanted;
    std::ranges::transform(overloads.front().parameters, std::back_inserter(wanted), NameOf);
    advice = fmt::format("; it takes, for one, ({})", fmt::join(wanted, ", "));
  }
  throw Refusal{fmt::format("{} does not take ({}){}", name, fmt::join(types, ", "), advice)};
}

// A format that is wrong for every row is refused before any is read, or skipped.
void CheckTimeFormat(const std::string& name, const Exprs& args) {
  if (!IsAmong(name, {"strftime", "strptime", "try_strptime"})) return;
  const Expr* format = args[args[1]->type == Type::kText ? 1 : 0];
  if (!format->is_constant() || format->is_null()) return;
  try {
    const TimeFormat checked(format->as<Text>(), name == "strftime" ? TimeFormat::Use::kWrite : TimeFormat::Use::kRead);
  } catch (BadValue& bad) {
    throw Refusal{std::move(bad.cause)};
  }
}

void IsNullKernel(const Call& call) {
  for (size_t row = 0; row < call.rows; ++row) static_cast<Int*>(call.cells)[row] = call.args[0].present[row] ^ 1;
}

// The first argument is the separator. Nulls among the others are left out.
void JoinTextsKernel(const Call& call) {
  for (size_t row = 0; row < call.rows; ++row) {
    call.present[row] &= call.args[0].present[row];
    if (call.present[row] == 0) continue;
    Buffer& out = call.arena.Begin();
    bool first = true;
    for (const Vector& part : call.args.subspan(1)) {
      if (part.present[row] == 0) continue;
      if (!std::exchange(first, false)) out.Append(call.args[0].as<Text>()[row]);
      call.arena.RequireRoomFor(out.size() + part.as<Text>()[row].size());
      out.Append(part.as<Text>()[row]);
    }
    static_cast<Text*>(call.cells)[row] = call.arena.End();
  }
}

}  // namespace

const Expr* Typer::Call(const std::string& name, Exprs args) {
  if (IsAmong(name, {"=", "<>", "<", "<=", ">", ">="}) && args.size() == 2) return Compare(name, std::move(args));
  if (IsAmong(name, {"and", "or", "not", "between", "in", "case", "case of", "if"}))
    return CallLogic(name, std::move(args));
  if (IsAmong(name, {"is null", "is not distinct from", "coalesce", "ifnull", "nullif", "greatest", "least", "concat",
                     "concat_ws"})) {
    return CallWithNulls(name, std::move(args));
  }
  if (IsAmong(name, {"extract", "date_part", "datepart", "date_trunc", "datetrunc", "date_diff", "datediff"})) {
    return CallWithPart(name, std::move(args));
  }
  if (const Expr* call = CallOnDecimals(name, args)) return call;
  if (const Expr* call = CallOnNested(name, args)) return call;
  if (name == "ilike") {
    for (const Expr*& arg : args) arg = Call("lower", {arg});
    return Call("like", std::move(args));
  }
  if (name == "||") {
    if (std::ranges::all_of(args, [](const Expr* arg) { return arg->type == Type::kJson; })) {
      throw Refusal{"|| does not join JSON arrays; to join their text, cast them to VARCHAR"};
    }
    for (const Expr*& arg : args) arg = IsNested(arg->type) ? arg : Cast(arg, Type::kText);
  }
  const Expr* call = CallOverload(name, args);
  const bool splits = name.find("split") != std::string::npos || name == "string_to_array";
  if (splits && call->type == Type::kList && (!args[1]->is_constant() || args[1]->is_null())) {
    return Call("coalesce", {call, Call("list of", {args[0]})});  // A null separator is found nowhere.
  }
  return call;
}

const Expr* Typer::CallOverload(const std::string& name, Exprs args) {
  const auto found = Functions::All().by_name.find(name);
  if (found == Functions::All().by_name.end()) RefuseUnknown(name);
  constexpr int kImpossible = 1000;
  const Overload* best = nullptr;
  int least_cost = kImpossible;
  for (const Overload& overload : found->second) {
    int cost = overload.parameters.size() == args.size() ? 0 : kImpossible;
    for (size_t i = 0; i < args.size() && cost < kImpossible; ++i) {
      // Text is not taken for a time by + and -, where it is more likely a column of numbers with a stray word.
      const bool stray = name.size() == 1 && args[i]->type == Type::kText && !args[i]->is_constant() && name != "~" &&
                         std::ranges::count(args, Type::kInterval, &Expr::type) == 0;
      cost += stray ? kImpossible : CostOfCast(args[i], overload.parameters[i]).value_or(kImpossible);
    }
    if (cost < least_cost) std::tie(best, least_cost) = std::pair(&overload, cost);
  }
  if (best == nullptr) RefuseArguments(name, args, found->second);
  for (size_t i = 0; i < args.size(); ++i) args[i] = Cast(args[i], best->parameters[i]);
  CheckTimeFormat(name, args);
  return exprs_.Make(Expr::Kind::kCall, best->result, name, std::move(args), best->kernel);
}

// The array or object that a string literal spells, if it does.
const Expr* Typer::SpeltJson(const Expr* expr) {
  if (expr->type != Type::kText || !expr->is_constant() || expr->is_null()) return nullptr;
  const Text text = TrimSpace(expr->as<Text>());
  if (text.empty() || !IsOpeningBracket(text.front())) return nullptr;
  const Expr* json = Cast(expr, Type::kJson, CastMode::kTry);
  return json->is_null() ? nullptr : json;
}

const Expr* Typer::Compare(const std::string& name, Exprs args) {
  const bool orders = name != "=" && name != "<>";
  for (const size_t side : {0, 1}) {
    if (orders || args[side]->type != Type::kJson || SpeltJson(args[1 - side]) == nullptr) continue;
    const Expr* equal = In({args[side], args[1 - side]});
    return name == "=" ? equal : Call("not", {equal});
  }
  args = Unify(std::move(args), true);
  if (orders) std::ranges::for_each(args, WarnIfNumbersAreOrderedAsText);
  for (const Expr*& arg : args) arg = orders ? arg : plan_.Canonical(arg);
  const Kernel kernel = ComparisonKernel(name, args[0]->type);
  return exprs_.Make(Expr::Kind::kCall, Type::kBool, name, std::move(args), kernel);
}

const Expr* Typer::CallLogic(const std::string& name, Exprs args) {
  if (name == "if" || name == "between") RequireArguments(name, args, 3, 3);
  RequireArguments(name, args, 1, SIZE_MAX);
  if (name == "between") return Call("and", {Compare(">=", {args[0], args[1]}), Compare("<=", {args[0], args[2]})});
  if (name == "in") return In(std::move(args));
  if (name == "case of") {
    for (size_t i = 1; i + 1 < args.size(); i += 2) args[i] = Compare("=", {args[0], args[i]});
    args.erase(args.begin());
  }
  if (name == "if" || name.starts_with("case")) return Case(std::move(args));
  for (const Expr*& arg : args) arg = Condition(arg);
  if (name == "not") return CallOverload(name, std::move(args));
  return exprs_.Make(name == "and" ? Expr::Kind::kAnd : Expr::Kind::kOr, Type::kBool, UpperCase(name), std::move(args));
}

const Expr* Typer::Case(Exprs args) {
  const auto is_value = [&](size_t i) { return i % 2 == 1 || i + 1 == args.size(); };
  Exprs values;
  for (size_t i = 0; i < args.size(); ++i) {
    if (is_value(i)) values.push_back(args[i]);
  }
  values = Unify(std::move(values), false);
  for (size_t i = 0; i < args.size(); ++i) args[i] = is_value(i) ? values[i / 2] : Condition(args[i]);
  return exprs_.Make(Expr::Kind::kCase, values[0]->type, "case", std::move(args));
}

// JSON is compared with JSON as a value, and with the rest as they require. A literal such as '[1, 2]' may be either.
const Expr* Typer::In(Exprs args) {
  if (args[0]->type != Type::kJson) return AmongValues(std::move(args));
  Exprs jsons = {args[0]};
  Exprs others = {args[0]};
  for (const Expr* item : std::span(args).subspan(1)) {
    (item->type == Type::kJson ? jsons : others).push_back(item);
    if (const Expr* json = SpeltJson(item)) jsons.push_back(json);
  }
  if (jsons.size() == 1 || others.size() == 1) return AmongValues(std::move(args));
  return Call("or", {AmongValues(std::move(jsons)), AmongValues(std::move(others))});
}

const Expr* Typer::AmongValues(Exprs args) {
  args = Unify(std::move(args), true);
  Exprs tests;
  Column constants(args[0]->type);
  std::string name = "in";
  for (const Expr* item : std::span(args).subspan(1)) {
    if (item->is_constant() && !item->is_null()) {
      item = plan_.Canonical(item);
      WithCell(item->type, [&]<class T>(T /*cell*/) { constants.Add(item->as<T>()); });
      name += CellOf(item->type) == Cell::kText ? fmt::format(" {}:{}", item->text.size(), item->text.view())
                                                : " " + Describe(item);
    } else {
      tests.push_back(Compare("=", {args[0], item}));
    }
  }
  if (constants.size() > 0) tests.push_back(plan_.Among(plan_.Canonical(args[0]), name, std::move(constants)));
  return tests.size() == 1 ? tests[0] : Call("or", std::move(tests));
}

const Expr* Typer::AmongLiterals(const Expr* expr, std::string_view list) {
  const auto is_null = [](Text one) { return EqualsIgnoringCase(one, "null"); };
  bool has_null = false;
  std::optional<Type> common;  // Of the values, where it is a number's or VARCHAR.
  ForEachLiteral(list, [&](Text one) {
    has_null |= is_null(one);
    if (is_null(one)) return;
    const bool is_text =
        one.starts_with('\'') && !(IsNumber(expr->type) && one.size() <= 20 && ParseHuge(ContentsOf(one)));
    const Type own = is_text ? Type::kText : one.find('.') == Text::npos ? Type::kInt : Type::kDouble;
    common = !common || common == own ? own : IsNumber(*common) && IsNumber(own) ? Type::kDouble : Type::kNull;
  });
  const bool numbers = common && IsNumber(*common);
  const Expr* const tested =
      numbers ? Unify({expr, Cast(exprs_.Constant(Type::kInt, Int{0}), *common)}, true)[0] : expr;
  if (numbers ? !IsNumber(tested->type) || tested->type == Type::kDecimal || tested->type.is_narrowed()
              : common != Type::kText || expr->type != Type::kText) {
    Exprs args = {expr};  // The type depends on each value.
    ForEachLiteral(list, [&](Text one) {
      const Expr* const text = is_null(one) ? exprs_.Null() : exprs_.Constant(Type::kText, Text(ContentsOf(one)));
      const bool is_number = !is_null(one) && !one.starts_with('\'');
      args.push_back(is_number ? Cast(text, one.find('.') == Text::npos ? Type::kInt : Type::kDouble) : text);
    });
    return In(std::move(args));
  }
  Column constants(tested->type);
  WithCell(tested->type, [&]<class T>(T /*cell*/) {
    ForEachLiteral(list, [&](Text one) {
      if (is_null(one)) return;
      if constexpr (std::is_same_v<T, Text>) {
        constants.AddText(ContentsOf(one));
      } else if constexpr (std::is_same_v<T, double>) {
        constants.Add(ParseDouble(ContentsOf(one)).value_or(0));
      } else {
        constants.Add(static_cast<T>(ParseHuge(ContentsOf(one)).value_or(0)));
      }
    });
  });
  const Expr* const among = plan_.Among(tested, fmt::format("in ({})", list), std::move(constants));
  return has_null ? Call("or", {among, exprs_.Null()}) : among;
}

const Expr* Typer::CallWithNulls(const std::string& name, Exprs args) {
  const bool binary = IsAmong(name, {"is not distinct from", "nullif", "ifnull"});
  RequireArguments(name, args, binary ? 2 : 1, binary ? 2 : SIZE_MAX);
  if (name == "is null")
    return exprs_.Make(Expr::Kind::kLenientCall, Type::kBool, "is_null", std::move(args), IsNullKernel);
  if (name == "nullif") return Case({Compare("=", args), exprs_.Null(), args[0]});
  if (name == "is not distinct from") {
    return Call("coalesce",
                {Compare("=", args), Call("and", {Call("is null", {args[0]}), Call("is null", {args[1]})})});
  }
  if (name.starts_with("concat")) {
    if (name == "concat") args.insert(args.begin(), exprs_.Constant(Type::kText, Text()));
    for (const Expr*& arg : args) arg = Cast(arg, Type::kText);
    return exprs_.Make(Expr::Kind::kLenientCall, Type::kText, "concat_ws", std::move(args), JoinTextsKernel);
  }
  args = Unify(std::move(args), false);
  const Expr* best = args[0];
  if (name == "coalesce" || name == "ifnull")
    return exprs_.Make(Expr::Kind::kCoalesce, best->type, "coalesce", std::move(args));
  for (const Expr* other : std::span(args).subspan(1)) {
    best = Case({Compare(name == "greatest" ? ">" : "<", {other, best}), other, Call("coalesce", {best, other})});
  }
  return best;
}

const Expr* Typer::CallWithPart(const std::string& name, Exprs args) {
  RequireArguments(name, args, name.ends_with("diff") ? 3 : 2, name.ends_with("diff") ? 3 : 2);
  if (args[0]->type != Type::kText || !args[0]->is_constant())
    throw Refusal{name + " needs a part of a time first, such as 'hour'"};
  std::string part = LowerCase(args[0]->as<Text>());
  if (part.ends_with('s')) part.pop_back();
  const std::string function = (name.ends_with("trunc")  ? "date_trunc "
                                : name.ends_with("diff") ? "date_diff "
                                                         : "") +
                               part;
  const auto found = Functions::All().by_name.find(function);
  if (found == Functions::All().by_name.end() ||
      found->second.front().parameters != std::vector<Type>(args.size() - 1, Type::kTimestamp)) {
    throw Unsupported(fmt::format("{} of {}", name, Excerpt(part)));
  }
  return CallOverload(function, {args.begin() + 1, args.end()});
}

}  // namespace muster::sql

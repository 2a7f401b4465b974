// Functions and operators: those of functions.h, and the forms that are built from them.
#include <absl/strings/str_split.h>
#include <fmt/ranges.h>

#include "base/hash.h"
#include "base/units.h"
#include "formats/json/json_token.h"
#include "formats/values/characters.h"
#include "formats/values/value_text.h"
#include "sql/functions/canonical_json.h"
#include "sql/functions/format_functions.h"
#include "sql/functions/functions.h"
#include "sql/functions/time_format.h"
#include "sql/parse/refusal.h"
#include "sql/typing/typer.h"

namespace muster::sql {
namespace {

bool IsAmong(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) > 0;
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

void RequireArguments(const std::string& name, const Exprs& args, size_t least, size_t most) {
  if (args.size() >= least && args.size() <= most) return;
  const std::string count = least == most || most == SIZE_MAX ? FormatCountOf(least, "argument")
                                                              : fmt::format("{} to {} arguments", least, most);
  throw Refusal{fmt::format("{} takes {}{}", name, most == SIZE_MAX ? "at least " : "", count)};
}

const std::multimap<std::string, Typer::Form>& Typer::Forms() {
  static const auto kForms = [] {
    std::multimap<std::string, Form> forms;
    const auto add = [&](Form form, const char* names) {
      for (const auto name : absl::StrSplit(names, ',')) forms.emplace(name, form);
    };
    add(&Typer::CallComparison, "=,<>,<,<=,>,>=");
    add(&Typer::CallLogic, "and,or,not,between,in,case,case of,if");
    add(&Typer::CallWithNulls, "is null,is not distinct from,coalesce,ifnull,nullif,greatest,least,concat,concat_ws");
    add(&Typer::CallOnDecimals, "+,-,*,%,mod,abs,round,floor,ceil,ceiling,trunc");
    add(&Typer::CallWithPart, "extract,date_part,datepart,date_trunc,datetrunc,date_diff,datediff");
    add(&Typer::CallOnTimes, "timezone,to_timestamp,strptime,try_strptime,date,range,generate_series");
    add(&Typer::CallOnNested,
        "list_value,map of,row,map,len,length,array_length,cardinality,[],map_keys,map_values,map_entries");
    add(&Typer::CallToSearchList,
        "in list,contains,list_extract,list_contains,array_contains,list_has,list_position,list_indexof");
    add(&Typer::CallToRearrangeList,
        "list_sort,array_sort,list_reverse_sort,list_reverse,list_distinct,array_distinct,list_slice,array_slice");
    add(&Typer::CallToJoinLists,
        "||,list_concat,list_cat,array_concat,list_append,list_prepend,list_intersect,list_has_any,list_has_all,"
        "flatten");
    add(&Typer::CallToReduceList,
        "array_to_string,list_aggregate,list_sum,list_avg,list_min,list_max,list_count,list_unique");
    add(&Typer::CallOnJson,
        "->,->>,json_extract,json_extract_path,json_extract_string,json_extract_path_text,json_exists,json_keys,json_"
        "type,json_array_length,json entries");
    add(&Typer::CallToMakeJson, "json,json_valid,to_json,json_array,json_object");
    add(&Typer::CallOnText,
        "ilike,||,string_split,str_split,split,string_to_array,regexp_split_to_array,string_split_regex,str_split_"
        "regex");
    add(&Typer::CallOnAnything, "typeof,hash,printf,format");
    return forms;
  }();
  return kForms;
}

bool Typer::HasFunction(const std::string& name) {
  return Forms().contains(name) || Functions::All().by_name.contains(name);
}

std::vector<std::string> Typer::FunctionNames() {
  std::vector<std::string> names;
  for (const auto& [name, form] : Forms()) names.push_back(name);
  for (const auto& [name, overloads] : Functions::All().by_name) names.push_back(name);
  std::erase_if(names, [](const std::string& name) {
    return !IsLetter(name[0]) || name.find(' ') != std::string::npos ||
           IsAmong(name, {"and", "or", "not", "between", "in", "case", "like", "ilike"});
  });
  return names;
}

const Expr* Typer::Call(const std::string& name, Exprs args) {
  for (auto [form, end] = Forms().equal_range(name); form != end; ++form) {
    if (const Expr* call = (this->*form->second)(name, args)) return call;
  }
  return CallOverload(name, std::move(args));
}

const Expr* Typer::CallComparison(const std::string& name, Exprs args) {
  RequireArguments(name, args, 2, 2);
  return Compare(name, std::move(args));
}

const Expr* Typer::CallOnText(const std::string& name, Exprs args) {
  if (name == "ilike") {
    for (const Expr*& arg : args) arg = Call("lower", {arg});
    return Call("like", std::move(args));
  }
  if (name == "||") {
    for (const Expr*& arg : args) arg = IsNested(arg->type) ? arg : Cast(arg, Type::kText);
    return CallOverload(name, std::move(args));
  }
  const Expr* const list = CallOverload(name, args);
  // A null separator is found nowhere.
  return args[1]->is_constant() && !args[1]->is_null() ? list : Call("coalesce", {list, Call("list of", {args[0]})});
}

const Expr* Typer::CallOnAnything(const std::string& name, Exprs args) {
  RequireArguments(name, args, 1, name == "typeof" ? 1 : SIZE_MAX);
  if (name == "typeof") return exprs_.String(NameOf(args[0]->type));
  if (name == "hash") {
    for (const Expr*& arg : args) arg = plan_.Canonical(arg);
    return exprs_.Make(Expr::Kind::kCall, Type::Integer(64, false), name, {plan_.Packed(Ascending(args))},
                       Lift([](Text packed) { return Huge(HashBytes(packed)); }));
  }
  std::vector<Type> types;
  for (const Expr*& arg : args) {
    const Type given = arg->type.plain();
    const Type type = types.empty() || given > Type::kDouble || given == Type::kNull ? Type::kText
                      : given == Type::kHuge                                         ? Type::kInt
                      : given == Type::kDecimal                                      ? Type::kDouble
                                                                                     : given;
    arg = Cast(arg, types.emplace_back(type));
  }
  return exprs_.Make(Expr::Kind::kCall, Type::kText, name, std::move(args), FormattingKernel(types, name == "format"));
}

const Expr* Typer::CallOverload(const std::string& name, Exprs args) {
  const auto found = Functions::All().by_name.find(name);
  if (found == Functions::All().by_name.end()) {
    std::vector<std::string> types;
    for (const Expr* arg : args) types.push_back(NameOf(arg->type));
    throw Refusal{fmt::format("{} does not take ({})", name, fmt::join(types, ", "))};
  }
  constexpr int kImpossible = 1000;
  constexpr int kUnfit = 100;
  const Overload* best = nullptr;
  int least_cost = kImpossible;
  for (const Overload& overload : found->second) {
    int cost = overload.parameters.size() == args.size() ? 0 : kImpossible;
    for (size_t i = 0; i < args.size() && cost < kImpossible; ++i) {
      // Text is not taken for a time by + and -, where it is more likely a column of numbers with a stray word.
      const bool stray = name.size() == 1 && args[i]->type == Type::kText && !args[i]->is_constant() && name != "~" &&
                         std::ranges::count(args, Type::kInterval, &Expr::type) == 0;
      cost += stray ? kImpossible : CostOfCast(args[i], overload.parameters[i]).value_or(kImpossible);
      // A string, and so a parameter, goes to a type that can hold it.
      const bool is_string = cost < kImpossible && args[i]->type == Type::kText && args[i]->is_constant();
      if (is_string && overload.parameters[i] < Type::kBlob && !Cast(args[i], overload.parameters[i])->is_constant())
        cost += kUnfit;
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

const Expr* Typer::Ordered(const Expr* value) {
  WarnIfNumbersAreOrderedAsText(value);
  if (value->type != Type::kJson) return value;
  return exprs_.Make(Expr::Kind::kCall, Type::kText, "sort_key", {value},
                     Lift([](TextArena& arena, Text json) { return arena.Keep(SortKeyOfJson(json)); }));
}

const Expr* Typer::Compare(const std::string& name, Exprs args) {
  const bool orders = name != "=" && name != "<>";
  for (const size_t side : {0, 1}) {
    if (orders || args[side]->type != Type::kJson || SpeltJson(args[1 - side]) == nullptr) continue;
    const Expr* equal = In({args[side], args[1 - side]});
    return name == "=" ? equal : Call("not", {equal});
  }
  for (const size_t side : {0, 1}) {
    if (args[side]->type == Type::kJson && args[1 - side]->type == Type::kList) args[side] = AsList(args[side], name);
  }
  const Exprs given = args;
  args = Unify(std::move(args), true);
  for (const size_t side : {0, 1}) {
    if (!orders || args[side]->type != Type::kText || !IsNumber(given[side]->type) || given[side]->origin == nullptr)
      continue;
    given[side]->origin->source->NoteWarning(
        fmt::format("{} has numbers, but is compared as text, since {} is no number", Describe(given[side]),
                    Describe(given[1 - side])));
  }
  for (const Expr*& arg : args) arg = orders ? Ordered(arg) : plan_.Canonical(arg);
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

const Expr* Typer::CallWithNulls(const std::string& name, Exprs args) {
  const bool binary = IsAmong(name, {"is not distinct from", "nullif", "ifnull"});
  RequireArguments(name, args, binary ? 2 : 1, binary ? 2 : SIZE_MAX);
  if (name == "is null")
    return exprs_.Make(Expr::Kind::kLenientCall, Type::kBool, "is_null", std::move(args), IsNullKernel);
  if (name == "nullif") return Case({Compare("=", args), exprs_.Null(), args[0]});
  if (name == "is not distinct from") {
    const Expr* const equal = Compare("=", args);
    if (equal->name == "=" && !equal->args.empty()) return plan_.Same(equal->args[0], equal->args[1]);
    return Call("coalesce", {equal, Call("and", {Call("is null", {args[0]}), Call("is null", {args[1]})})});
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

}  // namespace muster::sql

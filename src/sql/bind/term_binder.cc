#include "sql/bind/term_binder.h"

#include <ranges>

#include <fmt/core.h>

#include "base/units.h"
#include "formats/calendar.h"
#include "formats/values/type_names.h"
#include "formats/values/value_text.h"
#include "sql/bind/aggregate_binder.h"
#include "sql/parse/syntax.h"

namespace muster::sql {
namespace {

constexpr std::array kNamesOfNow = {"now", "current_timestamp", "get_current_timestamp", "current_date", "today"};
constexpr std::array kItemMappers = {"list_transform", "list_apply", "array_transform", "list_filter", "array_filter"};

// With a point it is exact, unless it has an exponent or too many digits.
const Expr* NumberLiteral(ExprPool& exprs, const std::string& text) {
  if (const std::optional<Huge> whole = ParseHuge(text)) {
    return *whole == static_cast<Int>(*whole) ? exprs.Whole(static_cast<Int>(*whole))
                                              : exprs.Constant(Type::kHuge, *whole);
  }
  const auto digits = static_cast<int>(std::ranges::count_if(text, IsDigit));
  if (const size_t point = text.find('.');
      point != std::string::npos && digits <= Type::kMostDigits && text.find_first_of("eE") == std::string::npos) {
    const Type type = Type::Decimal(digits, static_cast<int>(text.size() - point - 1));
    return WithWholeCell(type, [&]<class T>(T /*cell*/) {
      return exprs.Constant(type, static_cast<T>(ParseDecimal(text, type, true).value()));
    });
  }
  const std::optional<double> number = ParseDouble(text);
  if (!number) throw Refusal{"this number does not fit a DOUBLE"};
  return exprs.Constant(Type::kDouble, *number);
}

[[noreturn]] void RefuseUnknown(const std::string& name) {
  if (name == "random" || name == "uuid")
    throw Refusal{name + " is not supported, since results are the same on every run; there are USING SAMPLE and hash"};
  throw Refusal{fmt::format("the function {} is not supported{}", name, SuggestNames(name, FunctionNames(), false))};
}

// In x -> x > 1 the arrow has bound more tightly than the comparison. Takes it out, and returns the name before it.
std::optional<std::string> TakeArrow(Term& term) {
  if (term.args.empty() || (term.kind != Term::Kind::kCall && term.kind != Term::Kind::kQuery)) return std::nullopt;
  if (!term.Calls("->") || term.args[0].kind != Term::Kind::kName) return TakeArrow(term.args[0]);
  std::string name = term.args[0].text;
  term = Term(std::move(term.args[1]));
  return name;
}

}  // namespace

const Expr* TermBinder::Bind(const Term& term) {
  try {
    return BindBare(term);
  } catch (Refusal& refusal) {
    if (refusal.at == Refusal::kNoPlace) refusal.at = term.at;
    throw;
  }
}

const Expr* TermBinder::BindSelected(SelectedColumn& item) {
  if (item.expr != nullptr) return item.expr;
  item.binding = true;
  const Expr* const outer_choice = std::exchange(chosen_, item.chosen);
  item.expr = Bind(*item.term);
  chosen_ = outer_choice;
  item.binding = false;
  if (item.term->kind == Term::Kind::kPlace && !item.aliased)
    item.name = StarredColumns(scope_.tables())[ParseCount(item.term->text).value() - 1].name;
  // A bare column keeps the input's spelling of its name.
  const bool bare = item.term->kind == Term::Kind::kName || item.term->kind == Term::Kind::kField;
  const std::optional<Origin> stored = scope_.plan().StoredAt(item.expr);
  if (const Origin* origin = stored ? &*stored : item.expr->origin;
      bare && !item.aliased && origin != nullptr && EqualsIgnoringCase(origin->shape->name, item.name)) {
    item.name = origin->shape->name;
  }
  return item.expr;
}

const Expr* TermBinder::BindBare(const Term& term) {
  using enum Term::Kind;
  switch (term.kind) {
    case kNull: return exprs_.Null();
    case kBool: return exprs_.Bool(term.text == "true");
    case kNumber: return NumberLiteral(exprs_, term.text);
    case kString: return exprs_.Constant(Type::kText, Text(term.text));
    case kName: return BindName(term.text, term.at);
    case kPlace: return BindPlace(term);
    case kField: return BindField(term);
    case kCall: return BindCall(term);
    case kCast:
    case kTryCast: return BindCast(term);
    case kQuery: return BindSubquery(term);
    default: throw Unsupported(term.kind == kStar ? "* inside an expression" : "a named argument here");
  }
}

const Expr* TermBinder::BindSubquery(const Term& term) {
  using enum DeferredSteps::Subquery::Form;
  const Table table = BindQuery(scope_.Nested(*term.query));
  const auto form = term.text.empty() ? kValue : term.text == "array" ? kArray : term.text == "exists" ? kExists : kAny;
  DeferredSteps::Subquery subquery{form, table.node, table.exprs()};
  const bool of_rows = form == kAny && term.text == "=" && term.args[0].Calls(kRowFunction) && table.columns.size() > 1;
  const std::span<const Term> tested = of_rows ? term.args[0].args : term.args;
  if (form != kExists && table.columns.size() != std::max<size_t>(tested.size(), 1))
    throw Refusal{"this subquery must give " + (of_rows ? FormatCountOf(tested.size(), "column") : "one column")};
  Exprs comparisons;
  for (size_t i = 0; i < tested.size(); ++i) {
    const Exprs both = typer_.Unify({Bind(tested[i]), subquery.values[i]}, true);
    subquery.tested.push_back(both[0]);
    subquery.values[i] = both[1];
  }
  if (form == kAny) subquery.rows = scope_.plan().Project(subquery.rows, subquery.values);
  for (size_t i = 0; i < tested.size(); ++i)
    comparisons.push_back(typer_.Call(term.text, {subquery.tested[i], subquery.values[i]}));
  subquery.match = exprs_.AllOf(comparisons);
  return steps_.AddSubquery(std::move(subquery), term.at);
}

const Expr* TermBinder::BindCast(const Term& term) {
  const auto [type, has_zone, decimals] = ParseTypeName(term.text);
  const Term& value = term.args[0];
  // A number as it was typed is exact, so 2.5 rounds up. With an exponent it is a DOUBLE, which rounds to even.
  const bool exact = value.kind == Term::Kind::kNumber && value.text.find_first_of("eE") == std::string::npos &&
                     (IsWhole(type) || type == Type::kDecimal);
  const Expr* cast = typer_.Cast(exact ? exprs_.String(value.text) : Bind(value), type,
                                 term.kind == Term::Kind::kCast ? Typer::CastMode::kExplicit : Typer::CastMode::kTry);
  if (type != Type::kTimestamp) return cast;
  // DuckDB keeps whole seconds, milliseconds or all.
  if (decimals <= 3) cast = typer_.Call("round time", {cast, exprs_.Whole(decimals == 0 ? kSecond : 1000)});
  return exprs_.WithClock(cast, has_zone ? Clock::kUtc : Clock::kLocal);
}

const Expr* TermBinder::BindCall(const Term& term) {
  if (const Expr* result = BindAggregateOrWindow(scope_.plan(), steps_, *this, term)) return result;
  if (term.over) throw Unsupported("the window function " + term.text);
  if (!Typer::HasFunction(term.text) && !term.Calls(kStructFunction) &&
      std::ranges::count(FunctionNames(), term.text) == 0)
    RefuseUnknown(term.text);
  if (term.distinct || !term.order.empty() || term.filter || term.ignores_nulls)
    throw Refusal{term.text + " is not an aggregate"};
  if (term.Calls(kStructFunction) || term.Calls("struct_pack")) return BindStruct(term);
  if (std::ranges::count(kItemMappers, term.text) > 0) return BindOverItems(term);
  if (const Expr* now = term.args.empty() ? BindNow(term.text) : nullptr) return now;
  if (term.Calls("columns")) {
    if (chosen_ == nullptr) throw Refusal{"COLUMNS can stand in the select list, WHERE, GROUP BY and ORDER BY"};
    return chosen_;
  }
  if (term.args.size() == 2 && term.args[1].kind == Term::Kind::kLiterals) {
    return typer_.AmongLiterals(Bind(term.args[0]), term.args[1].text);
  }
  // x IN [1, 2] is x IN (1, 2).
  const bool is_spelt_out = term.Calls("in list") && term.args[1].Calls(kListFunction) && !term.args[1].args.empty();
  Exprs args;
  for (const Term& arg : std::span(term.args).first(is_spelt_out ? 1 : term.args.size())) args.push_back(Bind(arg));
  for (const Term& item : is_spelt_out ? std::span(term.args[1].args) : std::span<const Term>())
    args.push_back(Bind(item));
  if (term.Calls("[]")) return typer_.Item(args[0], args[1], term.at);
  if (term.Calls("grouping") || term.Calls("grouping_id")) {
    if (args.empty() || args.size() > 62) throw Refusal{"GROUPING takes from 1 to 62 keys"};
    return steps_.AddGrouping(std::move(args), term.at);
  }
  if (!term.Calls("unnest")) return typer_.Call(is_spelt_out ? "in" : term.text, std::move(args));
  if (args.size() != 1) throw Refusal{"UNNEST takes one list"};
  return Unnest(args[0], term.at);
}

const Expr* TermBinder::Unnest(const Expr* list, size_t at) {
  if (unnested_ && unnested_->first != list) throw Unsupported("a second UNNEST in one select list (put one in FROM)");
  if (!unnested_) {
    UnnestStep step{};
    unnested_ = {list, typer_.Unnest(list, step, at)};
    steps_.AddUnnest(step, at);
  }
  return unnested_->second;
}

const Expr* TermBinder::BindLambda(const Term& term, const Expr* argument) {
  Term body = term;
  const std::optional<std::string> name = TakeArrow(body);
  if (!name) return nullptr;
  lambda_arguments_.emplace_back(*name, argument);
  const Expr* const bound = Bind(body);
  lambda_arguments_.pop_back();
  return bound;
}

const Expr* TermBinder::BindOverItems(const Term& term) {
  const Refusal misshapen{term.text + " takes a list and a function, such as x -> x + 1"};
  if (term.args.size() != 2) throw misshapen;
  const Expr* const given = Bind(term.args[0]);
  const Expr* const list = typer_.AsList(given, term.text);
  const Expr* const item = typer_.ItemOf(given, list);
  const Expr* const body = BindLambda(term.args[1], item);
  if (body == nullptr) throw misshapen;
  if (steps_.UsesSubquery(body) || steps_.UsesWindowOrUnnest(body))
    throw Unsupported("a subquery, window or UNNEST after ->");
  return typer_.MapItems(list, item, body, term.text.ends_with("filter"));
}

const Expr* TermBinder::BindNow(const std::string& name) {
  if (std::ranges::count(kNamesOfNow, name) == 0) return nullptr;
  const Int now = scope_.catalog().now();
  return name == "current_date" || name == "today" ? exprs_.Constant(Type::kDate, FloorTo(now, kDay))
                                                   : exprs_.Constant(Type::InUtc(Type::kTimestamp), now);
}

std::vector<std::string> TermBinder::FunctionNames() {
  std::vector<std::string> names = {"struct_pack", "columns", "grouping", "grouping_id", "unnest"};
  names.insert(names.end(), kNamesOfNow.begin(), kNamesOfNow.end());
  names.insert(names.end(), kItemMappers.begin(), kItemMappers.end());
  return names;
}

const Expr* TermBinder::BindStruct(const Term& term) {
  std::vector<std::string> names;
  Exprs fields;
  const bool in_braces = term.text == kStructFunction;
  for (size_t i = 0; i < term.args.size(); ++i) {
    const Term& key = term.args[i];
    const bool is_name =
        key.kind == Term::Kind::kName || key.kind == (in_braces ? Term::Kind::kString : Term::Kind::kNamed);
    if (!is_name || (in_braces && ++i == term.args.size())) throw Refusal{"a struct is like {'a': 1, 'b': 2}", key.at};
    names.push_back(key.text);
    fields.push_back(Bind(key.kind == Term::Kind::kNamed ? key.args[0] : term.args[i]));
  }
  return typer_.Struct(names, std::move(fields));
}

bool TermBinder::IsOuter(const Expr* column) const {
  const auto has_it = [&](const Table& table) {
    return table.node != nullptr && scope_.plan().Provides(table.node, column);
  };
  if (std::ranges::any_of(scope_.tables(), has_it)) return false;
  for (Scope* outer = scope_.enclosing(); outer != nullptr; outer = outer->enclosing()) {
    if (std::ranges::any_of(outer->tables(), has_it)) return true;
  }
  return false;
}

const Expr* TermBinder::BindPlace(const Term& term) {
  const std::vector<NamedExpr> columns = StarredColumns(scope_.tables());
  const uint64_t place = ParseCount(term.text).value_or(0);
  if (place < 1 || place > columns.size()) throw Refusal{"FROM has " + FormatCountOf(columns.size(), "column")};
  return UseColumn(columns[place - 1], term.at);
}

const Expr* TermBinder::BindName(const std::string& name, size_t at) {
  for (const auto& [own, argument] : std::views::reverse(lambda_arguments_)) {
    if (EqualsIgnoringCase(own, name)) return argument;
  }
  const NamedExpr* column = FindColumn(name, scope_.tables());
  if (column == nullptr || (aliases_first_ && !steps_.IsGroupKey(column->expr))) {
    for (SelectedColumn& item : scope_.selected()) {
      if (item.aliased && !item.binding && EqualsIgnoringCase(item.name, name)) return BindSelected(item);
    }
  }
  for (Scope* outer = scope_.enclosing(); column == nullptr && outer != nullptr; outer = outer->enclosing()) {
    column = FindColumn(name, outer->tables());
    for (const SelectedColumn& item : outer->selected()) {
      if (column == nullptr && item.aliased && item.expr != nullptr && EqualsIgnoringCase(item.name, name))
        return item.expr;
    }
  }
  if (column != nullptr) return UseColumn(*column, at);
  if (const Expr* now = LowerCase(name).starts_with("current_") ? BindNow(LowerCase(name)) : nullptr) return now;
  return BindUnseenColumn(typer_, name, scope_.tables(), at);
}

const Expr* TermBinder::BindField(const Term& term) {
  const Term& parent = term.args[0];
  const auto is_argument = [&](const auto& one) { return EqualsIgnoringCase(one.first, parent.text); };
  const bool may_be_table = parent.kind == Term::Kind::kName && std::ranges::none_of(lambda_arguments_, is_argument);
  for (Scope* scope = &scope_; may_be_table && scope != nullptr; scope = scope->enclosing()) {
    for (Table& table : scope->tables()) {
      if (!EqualsIgnoringCase(table.name, parent.text)) continue;
      if (const NamedExpr* column = FindColumn(term.text, {&table, 1}, true)) return UseColumn(*column, term.at);
      if (FindColumn(parent.text, scope->tables()) == nullptr)
        return BindUnseenColumn(typer_, term.text, {&table, 1}, term.at);
    }
    if (FindColumn(parent.text, scope->tables()) != nullptr) break;
  }
  return typer_.Member(Bind(parent), term.text, term.at);
}

}  // namespace muster::sql

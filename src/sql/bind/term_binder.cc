#include "sql/bind/term_binder.h"

#include <fmt/core.h>

#include "base/units.h"
#include "formats/calendar.h"
#include "formats/values/type_names.h"
#include "formats/values/value_text.h"
#include "sql/bind/aggregate_binder.h"
#include "sql/parse/rewrite.h"

namespace muster::sql {
namespace {

const Expr* NumberLiteral(ExprPool& exprs, const std::string& text) {
  if (const std::optional<Huge> whole = ParseHuge(text)) {
    return *whole == static_cast<Int>(*whole) ? exprs.Constant(Type::kInt, static_cast<Int>(*whole))
                                              : exprs.Constant(Type::kHuge, *whole);
  }
  const std::optional<double> number = ParseDouble(text);
  if (!number) throw Refusal{"this number does not fit a DOUBLE"};
  return exprs.Constant(Type::kDouble, *number);
}

// For INTERVAL 3 MONTHS or INTERVAL 3 YEARS, the months in its unit.
Int MonthsInUnit(const Term& term) {
  if (term.kind != Term::Kind::kCall || term.args.size() != 1) return 0;
  return term.text == "to_years" ? 12 : term.text == "to_months" ? 1 : 0;
}

// For INTERVAL '3 months 2 days'.
Interval IntervalSpeltBy(const Term& term) {
  const bool is_cast = term.kind == Term::Kind::kCast || term.kind == Term::Kind::kTryCast;
  if (!is_cast || term.text != "INTERVAL" || term.args[0].kind != Term::Kind::kString) return {};
  return ParseInterval(term.args[0].text).value_or(Interval());
}

bool HasMonths(const Term& term) { return MonthsInUnit(term) != 0 || IntervalSpeltBy(term).months != 0; }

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
  item.expr = Bind(*item.term);
  item.binding = false;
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
  if (HasMonths(term)) {
    throw Refusal{
        "months and years have no fixed length, so such an interval can only be added to a time or taken from one, "
        "as in day + INTERVAL 1 MONTH"};
  }
  switch (term.kind) {
    case kNull: return exprs_.Null();
    case kBool: return exprs_.Bool(term.text == "true");
    case kNumber: return NumberLiteral(exprs_, term.text);
    case kString: return exprs_.Constant(Type::kText, Text(term.text));
    case kName: return BindName(term.text, term.at);
    case kField: return BindField(term);
    case kCall: return BindCall(term);
    case kCast:
    case kTryCast: return BindCast(term);
    case kQuery: return BindSubquery(term);
    default: throw Unsupported(term.kind == kStar ? "* inside an expression" : "a named argument here");
  }
}

const Expr* TermBinder::BindSubquery(const Term& term) {
  Table subquery = BindQuery(scope_.Nested(*term.query));
  if (subquery.columns.size() != 1) throw Refusal{"this subquery must give one column"};
  if (term.args.empty()) return steps_.AddSubquery(std::move(subquery), nullptr, term.at);
  const Exprs both = typer_.Unify({Bind(term.args[0]), subquery.columns[0].expr}, true);
  subquery.columns[0].expr = both[1];
  return steps_.AddSubquery(std::move(subquery), both[0], term.at);
}

const Expr* TermBinder::BindCast(const Term& term) {
  const Type type = ParseType(term.text);
  const Term& value = term.args[0];
  // A number as it was typed is exact, so 2.5 rounds up. With an exponent it is a DOUBLE, which rounds to even.
  const bool exact = value.kind == Term::Kind::kNumber && value.text.find_first_of("eE") == std::string::npos &&
                     (IsWhole(type) || type == Type::kDecimal);
  const Expr* cast = typer_.Cast(exact ? exprs_.Constant(Type::kText, Text(value.text)) : Bind(value), type,
                                 term.kind == Term::Kind::kCast ? Typer::CastMode::kExplicit : Typer::CastMode::kTry);
  if (term.args.size() == 1) return cast;
  // DuckDB keeps whole seconds, milliseconds or all.
  const uint64_t digits = ParseCount(term.args[1].text).value_or(UINT64_MAX);
  if (digits > 9) throw Refusal{"a TIMESTAMP has from 0 to 9 digits after the point"};
  return digits > 3 ? cast
                    : typer_.Call("round time", {cast, exprs_.Constant(Type::kInt, digits == 0 ? kSecond : 1000)});
}

const Expr* TermBinder::BindCall(const Term& term) {
  if (const Expr* result = BindAggregateOrWindow(scope_.plan(), steps_, *this, term)) return result;
  if (term.over) throw Unsupported("the window function " + term.text);
  if (const Expr* later = BindAddedMonths(term)) return later;
  if (term.text == kStructFunction || term.text == "struct_pack") return BindStruct(term);
  if (term.args.size() == 2 && term.args[1].kind == Term::Kind::kLiterals) {
    return typer_.AmongLiterals(Bind(term.args[0]), term.args[1].text);
  }
  Exprs args;
  for (const Term& arg : term.args) args.push_back(Bind(arg));
  if (term.text == "[]") return typer_.Item(args[0], args[1], term.at);
  if (term.text != "unnest") {
    const Expr* call = typer_.Call(term.text, std::move(args));
    if (term.distinct || !term.order.empty() || term.filter) throw Refusal{term.text + " is not an aggregate"};
    return call;
  }
  if (args.size() != 1) throw Refusal{"UNNEST takes one list"};
  if (unnested_ && unnested_->first != args[0])
    throw Unsupported("a second UNNEST in one select list (put one in FROM)");
  if (!unnested_) {
    UnnestStep step{};
    unnested_ = {args[0], typer_.Unnest(args[0], step, term.at)};
    steps_.AddUnnest(step, term.at);
  }
  return unnested_->second;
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

// Months have no fixed length, so they are no INTERVAL value.
const Expr* TermBinder::BindAddedMonths(const Term& term) {
  if ((term.text != "+" && term.text != "-" && term.text != "date_add") || term.args.size() != 2) return nullptr;
  const size_t side = term.text == "+" && !HasMonths(term.args[1]) ? 0 : 1;
  const Term& added = term.args[side];
  if (!HasMonths(added)) return nullptr;
  const Interval interval = IntervalSpeltBy(added);
  const Expr* months = interval.months != 0
                           ? exprs_.Constant(Type::kInt, interval.months)
                           : typer_.Call("*", {Bind(added.args[0]), exprs_.Constant(Type::kInt, MonthsInUnit(added))});
  const Expr* time =
      typer_.Call("add months", {Bind(term.args[1 - side]), term.text == "-" ? typer_.Call("-", {months}) : months});
  return typer_.Call(term.text, {time, exprs_.Constant(Type::kInterval, interval.time)});
}

const Expr* TermBinder::BindName(const std::string& name, size_t at) {
  const NamedExpr* column = FindColumn(name, scope_.tables());
  if (column == nullptr || (aliases_first_ && !steps_.IsGroupKey(column->expr))) {
    for (SelectedColumn& item : scope_.selected()) {
      if (item.aliased && !item.binding && EqualsIgnoringCase(item.name, name)) return BindSelected(item);
    }
  }
  if (column != nullptr) return UseColumn(*column, at);
  if (scope_.OuterHas(name))
    throw Unsupported(fmt::format("a correlated subquery ({} belongs to the outer query)", name));
  return BindUnseenColumn(typer_, name, scope_.tables(), at);
}

const Expr* TermBinder::BindField(const Term& term) {
  const Term& parent = term.args[0];
  for (Table& table : scope_.tables()) {
    if (parent.kind != Term::Kind::kName || !EqualsIgnoringCase(table.name, parent.text)) continue;
    if (const NamedExpr* column = FindColumn(term.text, {&table, 1}, true)) return UseColumn(*column, term.at);
    if (FindColumn(parent.text, scope_.tables()) == nullptr)
      return BindUnseenColumn(typer_, term.text, {&table, 1}, term.at);
  }
  return typer_.Member(Bind(parent), term.text, term.at);
}

}  // namespace muster::sql

// Names, literals and scalar expressions.
#include <fmt/core.h>

#include "base/units.h"
#include "formats/calendar.h"
#include "sql/bind/block.h"
#include "sql/values/value_text.h"

namespace muster::sql {
namespace {

Type TypeCalled(std::string_view name) {
  Type type = Type::kNull;
  while (NameOf(type) != name) type = static_cast<Type>(static_cast<int>(type) + 1);
  return type;
}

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

const Expr* Block::BindTerm(const Term& term) {
  try {
    return BindBareTerm(term);
  } catch (Refusal& refusal) {
    if (refusal.at == Refusal::kNoPlace) refusal.at = term.at;
    throw;
  }
}

const Expr* Block::BindBareTerm(const Term& term) {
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
    case kQuery: {
      Deferred deferred{.at = term.at, .subquery = BindNested(*term.query)};
      if (deferred.subquery.columns.size() != 1) throw Refusal{"this subquery must give one column"};
      const Expr*& value = deferred.subquery.columns[0].expr;
      if (!term.args.empty()) {
        const Exprs both = typer_.Unify({BindTerm(term.args[0]), value}, true);
        std::tie(deferred.tested, value) = std::pair(both[0], both[1]);
      }
      const Expr* column = exprs_.Column(term.args.empty() ? value->type : Type::kBool, "subquery");
      deferred_[column->slot] = std::move(deferred);
      return column;
    }
    default: throw Unsupported(term.kind == kStar ? "* inside an expression" : "a named argument here");
  }
}

const Expr* Block::BindCast(const Term& term) {
  const Type type = TypeCalled(term.text);
  const Term& value = term.args[0];
  // A number as it was typed is exact, so 2.5 rounds up. With an exponent it is a DOUBLE, which rounds to even.
  const bool exact = value.kind == Term::Kind::kNumber && value.text.find_first_of("eE") == std::string::npos &&
                     (type == Type::kInt || type == Type::kHuge);
  const Expr* cast = typer_.Cast(exact ? exprs_.Constant(Type::kText, Text(value.text)) : BindTerm(value), type,
                                 term.kind == Term::Kind::kCast ? Typer::CastMode::kExplicit : Typer::CastMode::kTry);
  if (term.args.size() == 1) return cast;
  // DuckDB keeps whole seconds, milliseconds or all.
  const uint64_t digits = ParseCount(term.args[1].text).value_or(UINT64_MAX);
  if (digits > 9) throw Refusal{"a TIMESTAMP has from 0 to 9 digits after the point"};
  return digits > 3 ? cast
                    : typer_.Call("round time", {cast, exprs_.Constant(Type::kInt, digits == 0 ? kSecond : 1000)});
}

const Expr* Block::BindCall(const Term& term) {
  if (const Expr* ranking = BindRanking(term)) return ranking;
  if (const Expr* aggregate = BindAggregate(term)) return aggregate;
  if (term.over) throw Unsupported("the window function " + term.text);
  if (const Expr* later = BindAddedMonths(term)) return later;
  Exprs args;
  for (const Term& arg : term.args) args.push_back(BindTerm(arg));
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
    Deferred deferred{Deferred::Kind::kUnnest, term.at};
    unnested_ = {args[0], typer_.Unnest(args[0], deferred.unnest, term.at)};
    deferred_[deferred.unnest.item->slot] = deferred;
  }
  return unnested_->second;
}

// Months have no fixed length, so they are no INTERVAL value.
const Expr* Block::BindAddedMonths(const Term& term) {
  if ((term.text != "+" && term.text != "-" && term.text != "date_add") || term.args.size() != 2) return nullptr;
  const size_t side = term.text == "+" && !HasMonths(term.args[1]) ? 0 : 1;
  const Term& added = term.args[side];
  if (!HasMonths(added)) return nullptr;
  const Interval interval = IntervalSpeltBy(added);
  const Expr* months =
      interval.months != 0
          ? exprs_.Constant(Type::kInt, interval.months)
          : typer_.Call("*", {BindTerm(added.args[0]), exprs_.Constant(Type::kInt, MonthsInUnit(added))});
  const Expr* time = typer_.Call(
      "add months", {BindTerm(term.args[1 - side]), term.text == "-" ? typer_.Call("-", {months}) : months});
  return typer_.Call(term.text, {time, exprs_.Constant(Type::kInterval, interval.time)});
}

NamedExpr* Block::FindColumn(const std::string& name, std::span<Table> tables, bool even_hidden) {
  NamedExpr* found = nullptr;
  for (Table& table : tables) {
    NamedExpr* own = nullptr;
    for (NamedExpr& column : table.columns) {
      if ((column.hidden && !even_hidden) || !EqualsIgnoringCase(column.name, name)) continue;
      if (own == nullptr || (column.name == name && own->name != name)) own = &column;
    }
    if (own != nullptr && found != nullptr) {
      throw Refusal{fmt::format("more than one table has a column {}; put the table's name in front", Excerpt(name))};
    }
    if (own != nullptr) found = own;
  }
  return found;
}

const Expr* Block::Use(const NamedExpr& column, size_t at) {
  if (const Origin* origin = column.expr->origin) {
    origin->source->NoteName(*origin->shape, origin->scan != nullptr ? &origin->path : nullptr, at);
  }
  return column.expr;
}

bool Block::OuterHas(const std::string& name) {
  for (Block* block = outer_; block != nullptr; block = block->outer_) {
    for (Table& table : block->tables_) {
      if (EqualsIgnoringCase(table.name, name) || FindColumn(name, {&table, 1}) != nullptr) return true;
    }
  }
  return false;
}

// A name that no column has may be a key that comes later in a JSON input, or have the mark of a CSV's header line.
const Expr* Block::BindUnseen(const std::string& name, std::span<Table> tables, size_t at) {
  if (name.starts_with('#')) {
    const NamedExpr* column = FindColumn(std::string(TrimBlanks(Text(name).substr(1))), tables);
    const Origin* origin = column != nullptr ? column->expr->origin : nullptr;
    if (column != nullptr && (origin == nullptr || origin->source->is_csv())) return Use(*column, at);
  }
  std::vector<const Origin*> open;
  std::vector<std::string> names;
  for (const Table& table : tables) {
    for (const Origin& records : table.open) open.push_back(&records);
    for (const NamedExpr& column : table.columns) names.push_back(column.name);
  }
  if (open.size() > 1) std::erase_if(open, [](const Origin* records) { return records->source->sampled_whole(); });
  if (open.size() == 1) return typer_.Member(*open[0], name, at);
  if (tables.size() == 1 && tables[0].columns.empty()) return exprs_.Null();  // An empty file has no wrong name.
  throw Refusal{fmt::format("there is no column {}{}", Excerpt(name), SuggestNames(name, names)), at};
}

const Expr* Block::BindName(const std::string& name, size_t at) {
  const NamedExpr* column = FindColumn(name, tables_);
  if (column == nullptr || (aliases_first_ && !Has(keys_, column->expr))) {
    for (Item& item : items_) {
      if (item.aliased && !item.binding && EqualsIgnoringCase(item.name, name)) return BindItem(item);
    }
  }
  if (column != nullptr) return Use(*column, at);
  if (OuterHas(name)) throw Unsupported(fmt::format("a correlated subquery ({} belongs to the outer query)", name));
  return BindUnseen(name, tables_, at);
}

const Expr* Block::BindField(const Term& term) {
  const Term& parent = term.args[0];
  for (Table& table : tables_) {
    if (parent.kind != Term::Kind::kName || !EqualsIgnoringCase(table.name, parent.text)) continue;
    if (const NamedExpr* column = FindColumn(term.text, {&table, 1}, true)) return Use(*column, term.at);
    if (FindColumn(parent.text, tables_) == nullptr) return BindUnseen(term.text, {&table, 1}, term.at);
  }
  return typer_.Member(BindTerm(parent), term.text, term.at);
}

}  // namespace muster::sql

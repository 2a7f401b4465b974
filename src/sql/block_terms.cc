// Names, literals and scalar expressions.
#include <fmt/core.h>

#include "sql/block.h"
#include "sql/value_text.h"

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
  switch (term.kind) {
    case kNull: return exprs_.Null();
    case kBool: return exprs_.Bool(term.text == "true");
    case kNumber: return NumberLiteral(exprs_, term.text);
    case kString: return exprs_.Constant(Type::kText, Text(term.text));
    case kName: return BindName(term.text, term.at);
    case kField: return BindField(term);
    case kCall: return BindCall(term);
    case kCast:
    case kTryCast: {
      const Type type = TypeCalled(term.text);
      const Term& value = term.args[0];
      if (type == Type::kInterval && value.kind == kString &&
          ParseInterval(value.text).value_or(Interval()).months != 0) {
        throw Unsupported("an interval of months or years that is not added to a time or taken from one");
      }
      // A number as it was typed is exact, so 2.5 rounds up.
      const bool digits = value.kind == kNumber && (type == Type::kInt || type == Type::kHuge);
      return typer_.Cast(digits ? exprs_.Constant(Type::kText, Text(value.text)) : BindTerm(value), type,
                         term.kind == kCast ? Typer::CastMode::kExplicit : Typer::CastMode::kTry);
    }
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
  const Term& added = term.args[1];
  const Expr* months = nullptr;
  Interval interval;
  if (added.kind == Term::Kind::kCall && added.args.size() == 1 &&
      (added.text == "to_months" || added.text == "to_years")) {
    months = typer_.Call(
        "*", {BindTerm(added.args[0]), exprs_.Constant(Type::kInt, Int{added.text == "to_years" ? 12 : 1})});
  } else if (added.kind == Term::Kind::kCast && added.text == "INTERVAL" && added.args[0].kind == Term::Kind::kString) {
    interval = ParseInterval(added.args[0].text).value_or(Interval());
    if (interval.months != 0) months = exprs_.Constant(Type::kInt, interval.months);
  }
  if (months == nullptr) return nullptr;
  const Expr* time =
      typer_.Call("add months", {BindTerm(term.args[0]), term.text == "-" ? typer_.Call("-", {months}) : months});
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

// A name that no column has may be a key that comes later in a JSON input.
const Expr* Block::BindUnseen(const std::string& name, std::span<const Table> tables, size_t at) {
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

// Which types become which.
#include <cfloat>

#include <fmt/core.h>

#include "formats/calendar.h"
#include "formats/json/json_writer.h"
#include "formats/values/value_text.h"
#include "sql/functions/functions.h"
#include "sql/parse/refusal.h"
#include "sql/typing/typer.h"

namespace muster::sql {
namespace {

bool IsScanned(const Expr* expr) { return expr->origin != nullptr && expr->origin->scan != nullptr; }
bool IsTextLiteral(const Expr* expr) { return expr->is_constant() && expr->type == Type::kText; }

bool HasCommaNumbers(const Shape& shape) { return shape.has_strays() && !shape.numbers->Has(Reading::kDouble); }

// The columns of dates such as 9/18/12 that its value may come from.
std::vector<const Origin*> ShortYearOrigins(const Expr* expr) {
  std::vector<const Origin*> origins = expr->origin != nullptr ? std::vector{expr->origin} : expr->copied_from;
  std::erase_if(origins, [](const Origin* origin) { return !origin->shape->has_short_years(); });
  return origins;
}

bool HasShortYears(const Expr* expr) { return !ShortYearOrigins(expr).empty(); }

// How the input spells it, if in a local way.
std::optional<Reading> LocalTimeReading(const Expr* expr) {
  if (!IsTime(expr->type)) return std::nullopt;
  if (HasShortYears(expr)) return ShortYearOrigins(expr)[0]->shape->reading();
  if (expr->origin == nullptr || !IsLocalTime(expr->origin->shape->reading())) return std::nullopt;
  return expr->origin->shape->reading();
}

// A date that has been grouped has lost the input's spelling. If that is asked for, the column is text after all.
Kernel SpellingLostKernel(std::vector<const Origin*> origins) {
  return [origins = std::move(origins)](const Call& call) {
    const Misfit misfit{0, Readings::Only(Reading::kText), 0, "a date that is used as text"};
    for (const Origin* origin : origins) {
      const std::optional<std::string> cause = origin->source->ReportMisfit(*origin->shape, true, UINT64_MAX, misfit);
      if (cause) throw BadValue{*cause};
    }
    std::fill_n(call.present, call.rows, 0);
  };
}

// SQL that makes a number of an amount such as $1,200.00 or 9,5 %.
std::string NumberOfAmount(const std::string& name, std::string_view example) {
  const size_t mark = example.find_last_of(".,", example.find('"', 1));
  const bool decimal_comma = mark != std::string_view::npos && example[mark] == ',' &&
                             example.find_first_not_of("0123456789", mark + 1) != mark + 4;
  const std::string_view shown = example.substr(0, example.find('"', 1));
  // A sign of another kind than the example's stays, and fails the cast.
  std::string text = fmt::format("regexp_replace({}, '[^-0-9({}]', '', 'g')", name, decimal_comma ? ',' : '.');
  if (shown.ends_with(')')) text = fmt::format("replace({}, '(', '-')", text);
  if (shown.ends_with('-')) text = fmt::format("regexp_replace({}, '(.*)-$', '-\\1')", text);
  return fmt::format("CAST({} AS DOUBLE)", decimal_comma ? fmt::format("replace({}, ',', '.')", text) : text);
}

constexpr auto kQuoteAsJson = [](TextArena& arena, Text text) {
  AppendJsonString(arena.Begin(), text);
  return arena.End();
};

std::optional<Type> Wider(Type a, Type b, bool compared) {
  using enum Type::Id;
  if (const std::optional<Type> common = CommonType(a, b)) return common;
  if (a.id() > b.id()) std::swap(a, b);
  if (b == kText && !compared) return kText;
  if ((b != kText && b != kJson) || !compared) return std::nullopt;
  return a == kInt ? Type(b == kJson ? kDouble : kHuge) : a == kDate ? kTimestamp : a.plain();
}

// A constant takes no more room than it needs beside a DECIMAL, and is compared with a FLOAT as one.
Type TypeAmong(const Expr* expr, bool beside_decimal, bool compared_with_float) {
  if (beside_decimal && IsWhole(expr->type)) return DecimalTypeOf(expr);
  const bool fits_float = expr->is_constant() && expr->type == Type::kDouble && std::abs(expr->as<double>()) <= FLT_MAX;
  return compared_with_float && fits_float ? Type::Float() : expr->type;
}

}  // namespace

std::optional<int> CostOfCast(const Expr* expr, Type to) {
  using enum Type::Id;
  const Type from = expr->type;
  if (from.plain() == to) return 0;
  if (from == kNull) return 1;
  if ((from == kInt && to == kHuge) || (IsTime(from) && to == kTimestamp)) return 2;
  if (IsNumber(from) && to == kDouble) return 3;
  if (from == kJson && to == kText) return 8;
  if (from == kText && to == kTimestamp) return 10;
  if (IsTextLiteral(expr) && to != kList && to != kBlob) return to == kDouble ? 13 : 12;
  if (from == kHuge && to == kInt) return 15;
  // What was only guessed to be a number or a date is text too.
  if (to == kText && (expr->origin != nullptr || HasShortYears(expr))) return 20;
  return std::nullopt;
}

std::string AdviceOn(const Expr* expr) {
  if (expr->type != Type::kText && expr->type != Type::kJson) return "";
  // A plan's spelling of a computed value is not one that can be typed.
  const std::string name = expr->origin != nullptr ? expr->origin->shape->Path()
                           : expr->is_column()     ? Describe(expr)
                                                   : "...";
  std::string remedy = fmt::format("TRY_CAST({} AS DOUBLE)", name);
  if (expr->origin == nullptr) return fmt::format("; try {}, or AS DATE if it holds dates", remedy);
  const Shape& shape = *expr->origin->shape;
  const auto number =
      std::ranges::find_if(shape.members, [](const Shape* member) { return IsNumber(TypeOf(member->reading())); });
  if (shape.has_objects()) {
    remedy = fmt::format("COALESCE({}, {})", number != shape.members.end() ? (*number)->Path() : name + ".KEY", remedy);
  } else if (shape.readings.ambiguous()) {
    return fmt::format("; {} holds {}, which can be read in two ways; give read_csv the option {}", name, shape.blame,
                       shape.SettlingOption());
  } else if (shape.has_amounts) {
    remedy = NumberOfAmount(name, shape.blame);
  } else if (shape.has_iso_times && !shape.numbers) {
    remedy = fmt::format("TRY_CAST({} AS DATE)", name);
  } else if (shape.has_local_times && !shape.numbers) {
    remedy = fmt::format("try_strptime({}, FORMAT), with a format such as '%m/%d/%Y' or '%H:%M'", name);
  } else if (HasCommaNumbers(shape)) {
    remedy = "read_csv's option nullstr";
  } else if (expr->origin->source->format().source_options.find("nullstr") != std::string_view::npos) {
    remedy += ", or read_csv's option nullstr";
  }
  return fmt::format("{}; try {}", shape.blame.empty() ? "" : fmt::format("; {} holds {}", name, shape.blame), remedy);
}

void WarnIfNumbersAreOrderedAsText(const Expr* expr) {
  if (expr->type != Type::kText || expr->origin == nullptr) return;
  const Shape& shape = *expr->origin->shape;
  const bool has_numbers = shape.has_strays() || shape.has_amounts;
  // An ambiguous column has a warning of its own.
  if ((!has_numbers && !shape.has_local_times) || shape.readings.ambiguous()) return;
  expr->origin->source->NoteWarning(fmt::format("{} has {}, but is ordered as text{}", shape.Path(),
                                                has_numbers ? "numbers" : "dates or times", AdviceOn(expr)));
}

const Expr* Typer::CastValue(const Expr* expr, Type to, CastMode mode) {
  if (expr->type == to) return expr;
  if (expr->is_null()) return exprs_.Null(to);
  const bool implicit = mode == CastMode::kImplicit;
  if (to == Type::kText && HasShortYears(expr)) {
    return exprs_.Make(Expr::Kind::kCall, to, "spelling", {expr}, SpellingLostKernel(ShortYearOrigins(expr)));
  }
  Kernel kernel = CastKernel(expr->type, to, implicit);
  if (!kernel) throw Refusal{fmt::format("{} cannot be cast to {}", NameOf(expr->type), NameOf(to))};
  if (mode != CastMode::kTry) {
    const std::string type = implicit && to == Type::kHuge ? "a whole number" : NameOf(to);
    kernel = Insisting(std::move(kernel), expr->type,
                       fmt::format(" cannot be cast to {}; TRY_CAST gives NULL instead", type));
  }
  const std::string name = (mode == CastMode::kTry ? "try_" : implicit ? "as_" : "to_") + LowerCase(NameOf(to));
  return exprs_.Make(Expr::Kind::kCall, to, name, {expr}, std::move(kernel));
}

const Expr* Typer::Cast(const Expr* expr, Type to, CastMode mode) {
  const Type from = expr->type;
  if (mode == CastMode::kTry && IsNumber(to) && expr->origin != nullptr && HasCommaNumbers(*expr->origin->shape)) {
    expr->origin->source->NoteWarning("TRY_CAST does not read numbers with commas" + AdviceOn(expr));
  }
  if (expr->origin == nullptr || from >= Type::kJson || (IsNested(to) && from == Type::kText))
    return CastValue(expr, to, mode);
  // Text that holds JSON is parsed, as in a log whose payload was saved as a string.
  if (from == Type::kText && to == Type::kJson && mode != CastMode::kImplicit && expr->origin->source->is_json()) {
    return exprs_.Make(Expr::Kind::kCoalesce, to, "coalesce",
                       {CastValue(expr, to, CastMode::kTry), Cast(expr, to, CastMode::kImplicit)});
  }
  // Text keeps the input's spelling. And on a pipe, where a guess cannot be revised, a cast overrides it.
  const bool respelt =
      expr->origin->shape->reading() > Reading::kDouble && from != Type::kDate && from != Type::kTimestamp;
  const bool widens =
      to == from ? mode == CastMode::kTry : from == Type::kNull || to == Type::kJson || CostOfCast(expr, to) <= 3;
  const bool overrides = mode != CastMode::kImplicit && expr->origin->source->has_pipe() && widens && !respelt;
  const bool from_input = overrides || (to == Type::kText && from != to) ||
                          (to == Type::kDecimal && from == Type::kDouble && !respelt) ||
                          (to == Type::kJson && expr->origin->source->is_json());
  if (!from_input || (!IsScanned(expr) && expr->origin->json == nullptr)) return CastValue(expr, to, mode);
  if (!IsScanned(expr)) return CastValue(WithoutJsonNull(expr->origin->json), to, mode);
  const Reading raw = expr->origin->source->is_json() ? Reading::kJson : Reading::kText;
  const Expr* text = CastValue(expr, Type::kText, CastMode::kImplicit);
  if (raw == Reading::kJson) text = exprs_.Make(Expr::Kind::kCall, Type::kJson, "to_json", {text}, Lift(kQuoteAsJson));
  return CastValue(plan_.Field(*expr->origin, raw, text), to, mode);
}

const Expr* Typer::Require(const Expr* expr, std::initializer_list<Type> types, std::string_view user) {
  std::optional<std::pair<int, Type>> best;
  for (const Type type : types) {
    if (const std::optional<int> cost = CostOfCast(expr, type); cost && (!best || *cost < best->first))
      best = {*cost, type};
  }
  if (best) return Cast(expr, best->second);
  throw Refusal{fmt::format("{} needs {}, not {}{}", user,
                            IsNumber(*types.begin()) ? "a number" : NameOf(*types.begin()), NameOf(expr->type),
                            IsNumber(*types.begin()) ? AdviceOn(expr) : "")};
}

const Expr* Typer::Condition(const Expr* expr) {
  return expr->type <= Type::kDouble ? Cast(expr, Type::kBool) : Require(expr, {Type::kBool}, "a condition");
}

// Text that is compared with a column of dates such as 9/18/12 may be spelt as that column is.
void Typer::MatchLocalTimes(Exprs& exprs) {
  const auto column = std::ranges::find_if(exprs, [](const Expr* expr) { return LocalTimeReading(expr).has_value(); });
  if (column == exprs.end()) return;
  const Reading reading = LocalTimeReading(*column).value_or(Reading::kText);
  bool as_text = false;
  Exprs read = exprs;
  for (const Expr*& expr : read) {
    if (expr->type != Type::kText || expr->is_null() || (IsTextLiteral(expr) && ParseTime(expr->as<Text>()))) continue;
    const std::optional<uint64_t> time = IsTextLiteral(expr) ? ReadCell(expr->as<Text>(), reading) : std::nullopt;
    if (time) expr = exprs_.Constant(TypeOf(reading), static_cast<Int>(*time));
    as_text |= !time && HasShortYears(*column);
  }
  if (as_text) {
    *column = Cast(*column, Type::kText);
  } else {
    exprs = std::move(read);
  }
}

Exprs Typer::Unify(Exprs exprs, bool compared) {
  if (compared) MatchLocalTimes(exprs);
  LoosenDecimals(exprs, compared);
  const bool has_decimal = std::ranges::count(exprs, Type::kDecimal, &Expr::type) > 0;
  const bool has_float = std::ranges::count(exprs, Type::Float(), &Expr::type) > 0;
  Type common = Type::kNull;
  for (const Expr* expr : exprs) {
    if (IsTextLiteral(expr)) continue;
    const std::optional<Type> wider = Wider(common, TypeAmong(expr, has_decimal, compared && has_float), compared);
    if (!wider) {
      const auto json = std::ranges::find(exprs, Type::kJson, &Expr::type);
      throw Refusal{fmt::format("{} and {} do not go together{}", NameOf(common), NameOf(expr->type),
                                json == exprs.end() ? "" : AdviceOn(*json))};
    }
    common = *wider;
  }
  // A string takes the type of the others if it can be read as one.
  for (const Expr* expr : exprs) {
    if (!IsTextLiteral(expr) || common == Type::kText) continue;
    const auto fits = [&](Type type) {
      return CastKernel(Type::kText, type, true) && CastValue(expr, type, CastMode::kImplicit)->is_constant();
    };
    if (common == Type::kDate && compared) common = Type::kTimestamp;
    if (IsWhole(common) && !fits(common)) common = common.plain();
    if (common == Type::kInt && !fits(common) && fits(Type::kHuge)) common = Type::kHuge;
    if (IsNumber(common) && !fits(common) && fits(Type::kDouble)) common = Type::kDouble;
    if (common != Type::kNull && common != Type::kJson && fits(common)) continue;
    const bool guessed = std::ranges::any_of(exprs, [](const Expr* other) { return other->origin != nullptr; });
    if (compared && common != Type::kNull && common != Type::kJson && (!guessed || IsTime(common))) {
      throw Refusal{fmt::format("{} cannot be read as {}", Describe(expr), NameOf(common))};
    }
    common = Type::kText;
  }
  for (const Expr*& expr : exprs) expr = Cast(expr, common);
  return exprs;
}

}  // namespace muster::sql

// IN, for a list of values.
#include <fmt/core.h>

#include "columns/number_text.h"
#include "sql/parse/literal_list.h"
#include "sql/typing/typer.h"

namespace muster::sql {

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

}  // namespace muster::sql

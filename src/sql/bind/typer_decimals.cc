// Exact arithmetic on DECIMAL. Operands are brought to the result's cell, and the kernels of whole numbers do the rest.
#include "columns/number_text.h"
#include "sql/bind/typer.h"
#include "sql/functions/functions.h"

namespace muster::sql {
namespace {

Kernel WholeKernel(const std::string& name, size_t arguments, Type result) {
  const std::vector<Type> parameters(arguments, CellOf(result) == Cell::kHuge ? Type::kHuge : Type::kInt);
  return std::ranges::find(Functions::All().by_name.at(name), parameters, &Overload::parameters)->kernel;
}

// `direction` is -1 for floor, 1 for ceil and 0 for trunc.
Kernel WholePartKernel(Type type, int direction) {
  return WithWholeCell(type, [&]<class T>(T /*cell*/) {
    return Lift([direction, one = static_cast<T>(PowerOfTen(type.scale()))](T units) {
      return T(units / one + (units % one * direction > 0 ? direction : 0));
    });
  });
}

}  // namespace

Type DecimalTypeOf(const Expr* expr) {
  if (!expr->is_constant() || expr->type > Type::kInt) return AsDecimal(expr->type);
  int digits = 1;
  for (Int rest = expr->is_null() ? 0 : expr->as<Int>() / 10; rest != 0; rest /= 10) ++digits;
  return Type::Decimal(digits, 0);
}

const Expr* Typer::CallOnDecimals(const std::string& name, Exprs args) {
  const auto is_exact = [](const Expr* arg) { return arg->type <= Type::kDecimal && arg->type != Type::kBool; };
  if (std::ranges::count(args, Type::kDecimal, &Expr::type) == 0 || !std::ranges::all_of(args, is_exact) ||
      args.size() > 2)
    return nullptr;
  const Type a = DecimalTypeOf(args[0]);
  const auto make = [&](Type result, Kernel kernel) {
    return exprs_.Make(Expr::Kind::kCall, result, name, std::move(args), std::move(kernel));
  };
  if (name == "round" && args[0]->type == Type::kDecimal) {
    const Expr* const digits = args.size() > 1 ? args[1] : exprs_.Constant(Type::kInt, Int{0});
    if (!digits->is_constant() || digits->is_null() || digits->type != Type::kInt || digits->as<Int>() < 0)
      return nullptr;
    return Cast(args[0], Type::Decimal(a.precision(), static_cast<int>(std::min<Int>(digits->as<Int>(), a.scale()))));
  }
  if (args.size() == 1) {
    if (name == "+" || name == "-" || name == "abs") return make(a, WholeKernel(name, 1, a));
    if (name != "floor" && name != "ceil" && name != "ceiling" && name != "trunc") return nullptr;
    return make(Type::Decimal(a.precision(), 0), WholePartKernel(a, name == "floor" ? -1 : name == "trunc" ? 0 : 1));
  }
  const Type b = DecimalTypeOf(args[1]);
  Type result = CommonType(a, b).value_or(a);
  if (name == "*" && a.scale() + b.scale() <= Type::kMostDigits) {
    result = Type::Decimal(std::min(a.precision() + b.precision(), Type::kMostDigits), a.scale() + b.scale());
  } else if (name == "+" || name == "-") {
    result = Type::Decimal(std::min(result.precision() + 1, Type::kMostDigits), result.scale());
  } else if (name != "%" && name != "mod") {
    return nullptr;
  }
  for (const Expr*& arg : args)
    arg = Cast(arg, name == "*" ? Type::Decimal(result.precision(), arg->type.scale()) : result);
  return make(result, WholeKernel(name, 2, result));
}

}  // namespace muster::sql

// Exact arithmetic on DECIMAL. Operands are brought to the result's cell, and the kernels of whole numbers do the rest.
#include "columns/number_text.h"
#include "sql/functions/functions.h"
#include "sql/typing/typer.h"

namespace muster::sql {
namespace {

Kernel WholeKernel(const std::string& name, size_t arguments, Type result) {
  const std::vector<Type> parameters(arguments, CellOf(result) == Cell::kHuge ? Type::kHuge : Type::kInt);
  return std::ranges::find(Functions::All().by_name.at(name), parameters, &Overload::parameters)->kernel;
}

int WholeDigits(Type decimal) { return decimal.precision() - decimal.scale(); }
bool IsDeclaredDecimal(const Expr* expr) { return expr->type == Type::kDecimal && !expr->from_literals; }

// The operands stay in their own cells. Most products need only one multiplication of 64 bits by 64.
Kernel ProductKernel(Type a, Type b, Type result) {
  if (CellOf(result) == Cell::kInt && CellOf(a) == Cell::kInt && CellOf(b) == Cell::kInt)
    return WholeKernel("*", 2, result);
  return WithWholeCell(a, [&]<class A>(A /*cell*/) {
    return WithWholeCell(b, [&]<class B>(B /*cell*/) {
      return WithWholeCell(result, [&]<class Result>(Result /*cell*/) {
        return Lift([limit = PowerOfTen(Type::kMostDigits) - 1](A x, B y) {
          if (x == static_cast<Int>(x) && y == static_cast<Int>(y))
            return static_cast<Result>(Huge(static_cast<Int>(x)) * static_cast<Int>(y));
          const Huge most = y == 0 ? absl::Int128Max() : limit / (y < 0 ? -Huge(y) : Huge(y));
          if (x > most || x < -most)
            throw BadValue{"a product overflows DECIMAL's 38 digits; cast an operand to DOUBLE"};
          return static_cast<Result>(Huge(x) * y);
        });
      });
    });
  });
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
  if (expr->most_digits > 0) return Type::Decimal(expr->most_digits, expr->type.scale());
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
  const Type a = args.size() == 1 || name == "round" ? AsDecimal(args[0]->type) : DecimalTypeOf(args[0]);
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
  const bool multiplies = name == "*";
  if (!multiplies && name != "+" && name != "-" && name != "%" && name != "mod") return nullptr;
  const int scale = multiplies ? a.scale() + b.scale() : std::max(a.scale(), b.scale());
  const int digits = multiplies
                         ? a.precision() + b.precision()
                         : std::max(WholeDigits(a), WholeDigits(b)) + scale + (name.size() == 1 && name != "%" ? 1 : 0);
  const bool may_overflow = digits > Type::kMostDigits && std::ranges::none_of(args, IsDeclaredDecimal);
  if (scale > Type::kMostDigits || (may_overflow && !std::ranges::all_of(args, &Expr::is_constant))) return nullptr;
  const Type result = Type::Decimal(std::min(digits, Type::kMostDigits), scale);
  if (multiplies) {
    for (const Expr*& arg : args) arg = arg->type == Type::kNull ? exprs_.Null(Type::kInt) : arg;
    const Kernel kernel = ProductKernel(args[0]->type, args[1]->type, result);
    const Expr* const product = make(result, kernel);
    return may_overflow && !product->is_constant() ? nullptr : product;
  }
  for (const Expr*& arg : args) arg = Cast(arg, result);
  const Expr* const call = make(result, WholeKernel(name, 2, result));
  return may_overflow && !call->is_constant() ? nullptr : call;
}

// Beside text, a FLOAT or a number with too many digits, a literal's DECIMAL is a DOUBLE.
void Typer::LoosenDecimals(Exprs& exprs, bool compared) {
  if (std::ranges::count(exprs, Type::kDecimal, &Expr::type) == 0 || std::ranges::any_of(exprs, IsDeclaredDecimal))
    return;
  int whole_digits = 0;
  int scale = 0;
  bool meets_text = false;
  for (const Expr* expr : exprs) {
    meets_text |= compared && (expr->type == Type::kJson || expr->type == Type::Float() ||
                               (expr->type == Type::kText && !expr->is_constant()));
    if (expr->type > Type::kDecimal || expr->type < Type::kInt) continue;
    whole_digits = std::max(whole_digits, WholeDigits(DecimalTypeOf(expr)));
    scale = std::max(scale, expr->type.scale());
  }
  if (!meets_text && whole_digits + scale <= Type::kMostDigits) return;
  for (const Expr*& expr : exprs) expr = expr->type == Type::kDecimal ? Cast(expr, Type::kDouble) : expr;
}

}  // namespace muster::sql

#include <cmath>
#include <numbers>

#include "columns/nested.h"
#include "sql/functions/functions.h"

namespace muster::sql {
namespace {

template <class T>
[[noreturn]] void Overflow(std::string_view operation) {
  throw BadValue{std::string(operation) +
                 (std::is_same_v<T, Int> ? " overflows BIGINT; cast an operand to HUGEINT or DOUBLE"
                                         : " overflows HUGEINT; cast an operand to DOUBLE")};
}

template <class T>
T Plus(T a, T b) {
  if constexpr (std::is_same_v<T, Int>) {
    if (__builtin_add_overflow(a, b, &a)) Overflow<T>("a sum");
    return a;
  } else {
    if (b > 0 ? a > absl::Int128Max() - b : a < absl::Int128Min() - b) Overflow<T>("a sum");
    return a + b;
  }
}

template <class T>
T Minus(T a, T b) {
  if constexpr (std::is_same_v<T, Int>) {
    if (__builtin_sub_overflow(a, b, &a)) Overflow<T>("a difference");
    return a;
  } else {
    if (b < 0 ? a > absl::Int128Max() + b : a < absl::Int128Min() + b) Overflow<T>("a difference");
    return a - b;
  }
}

template <class T>
T Times(T a, T b) {
  if constexpr (std::is_same_v<T, Int>) {
    if (__builtin_mul_overflow(a, b, &a)) Overflow<T>("a product");
    return a;
  } else {
    if (a == static_cast<Int>(a) && b == static_cast<Int>(b)) return a * b;
    if (b == -1) return Minus<T>(0, a);
    const Huge product(absl::uint128(a) * absl::uint128(b));
    if (b != 0 && product / b != a) Overflow<T>("a product");
    return product;
  }
}

// To a multiple of 10^-digits, halves away from zero.
template <class T>
T RoundWhole(T x, Int digits) {
  T unit = 1;
  for (; digits < 0; ++digits, unit *= 10) {
    if (unit > std::numeric_limits<T>::max() / 10) return 0;
  }
  const T rest = x % unit;
  if (rest >= unit - rest) return Plus<T>(x - rest, unit);
  return -rest >= unit + rest ? Minus<T>(x - rest, unit) : x - rest;
}

template <class T>
void AddWholeFunctions(Functions& all, Type type) {
  all.Define("+", {type, type}, type, [](T a, T b) { return Plus(a, b); });
  all.Define("-", {type, type}, type, [](T a, T b) { return Minus(a, b); });
  all.Define("*", {type, type}, type, [](T a, T b) { return Times(a, b); });
  all.Define("//", {type, type}, type, [](T a, T b) -> std::optional<T> {
    if (b == 0) return std::nullopt;
    return b == -1 ? Minus<T>(0, a) : a / b;
  });
  all.Define("%,mod", {type, type}, type, [](T a, T b) -> std::optional<T> {
    if (b == 0) return std::nullopt;
    return b == -1 ? T{0} : a % b;
  });
  all.Define("-", {type}, type, [](T x) { return Minus<T>(0, x); });
  all.Define("abs", {type}, type, [](T x) { return x < 0 ? Minus<T>(0, x) : x; });
  all.Define("+,round,floor,ceil,ceiling,trunc", {type}, type, [](T x) { return x; });
  all.Define("round", {type, Type::kInt}, type, [](T x, Int digits) { return RoundWhole(x, digits); });
}

double RoundTo(double x, Int digits) {
  const double scale = std::pow(10.0, std::abs(static_cast<double>(digits)));
  const double rounded = digits < 0 ? std::round(x / scale) * scale : std::round(x * scale) / scale;
  return std::isfinite(rounded) || !std::isfinite(x) ? (std::isnan(rounded) ? x : rounded) : digits < 0 ? 0 : x;
}

double Within(double x, double least, double most, const char* complaint) {
  if (x < least || x > most) throw BadValue{complaint};
  return x;
}

double Positive(double x) {
  return Within(x, std::numeric_limits<double>::denorm_min(), HUGE_VAL, "a logarithm needs a number above zero");
}

void AddDoubleFunctions(Functions& all) {
  using enum Type::Id;
  const auto unary = [&](std::string_view names, double (*function)(double)) {
    all.Define(names, {kDouble}, kDouble, [function](double x) { return function(x); });
  };
  const auto binary = [&](std::string_view names, auto function) {
    all.Define(names, {kDouble, kDouble}, kDouble, function);
  };
  binary("+", [](double a, double b) { return a + b; });
  binary("-", [](double a, double b) { return a - b; });
  binary("*", [](double a, double b) { return a * b; });
  binary("/", [](double a, double b) { return a / b; });
  binary("//", [](double a, double b) { return b == 0 ? std::nullopt : std::optional(a / b); });
  binary("%,mod", [](double a, double b) { return std::fmod(a, b); });
  binary("^,pow,power", [](double a, double b) { return std::pow(a, b); });
  binary("atan2", [](double y, double x) { return std::atan2(y, x); });
  binary("log", [](double base, double x) { return std::log10(Positive(x)) / std::log10(Positive(base)); });
  unary("+", [](double x) { return x; });
  unary("-", [](double x) { return -x; });
  unary("abs", std::fabs);
  unary("round", std::round);
  unary("floor", std::floor);
  unary("ceil,ceiling", std::ceil);
  unary("trunc", std::trunc);
  unary("cbrt", std::cbrt);
  unary("exp", std::exp);
  unary("sin", std::sin);
  unary("cos", std::cos);
  unary("tan", std::tan);
  unary("atan", std::atan);
  unary("asin", [](double x) { return std::asin(Within(x, -1, 1, "asin needs a number from -1 to 1")); });
  unary("acos", [](double x) { return std::acos(Within(x, -1, 1, "acos needs a number from -1 to 1")); });
  unary("sqrt", [](double x) { return std::sqrt(Within(x, 0, HUGE_VAL, "sqrt needs a number that is not negative")); });
  unary("ln", [](double x) { return std::log(Positive(x)); });
  unary("log,log10", [](double x) { return std::log10(Positive(x)); });
  unary("log2", [](double x) { return std::log2(Positive(x)); });
  unary("radians", [](double x) { return x * (std::numbers::pi / 180); });
  unary("degrees", [](double x) { return x * (180 / std::numbers::pi); });
  all.Define("pi", {}, kDouble, [] { return std::numbers::pi; });
  all.Define("round", {kDouble, kInt}, kDouble, [](double x, Int digits) { return RoundTo(x, digits); });
  all.Define("sign", {kDouble}, kInt, [](double x) { return int{x > 0} - int{x < 0}; });
  all.Define("isnan", {kDouble}, kBool, [](double x) { return std::isnan(x); });
  all.Define("isinf", {kDouble}, kBool, [](double x) { return std::isinf(x); });
  all.Define("isfinite", {kDouble}, kBool, [](double x) { return std::isfinite(x); });
}

// The first tiles have one row more than the others.
Int TileOf(Int row, Int rows, Int tiles) {
  if (tiles < 1) throw BadValue{"ntile needs at least one tile"};
  const Int size = rows / tiles;
  const Int in_larger = rows % tiles * (size + 1);
  return row <= in_larger ? (row - 1) / (size + 1) + 1 : (row - 1 - in_larger) / size + rows % tiles + 1;
}

// What aggregates and windows are finished with.
void AddStatisticalParts(Functions& all) {
  using enum Type::Id;
  all.Define("tile of", {kInt, kInt, kInt}, kInt,
             [](Int row, Int rows, Int tiles) { return TileOf(row, rows, tiles); });
  all.Define("product error", {kDouble, kDouble}, kDouble,
             [](double a, double b) { return std::isfinite(a * b) ? std::fma(a, b, -(a * b)) : 0; });
  all.Define("correlation of", {kDouble, kDouble, kDouble}, kDouble, [](double xy, double xx, double yy) {
    const double r = xy / (std::isnormal(xx * yy) ? std::sqrt(xx * yy) : std::sqrt(xx) * std::sqrt(yy));
    return std::abs(r) > 1 ? std::copysign(1.0, r) : r;
  });
}

void AddIntFunctions(Functions& all) {
  using enum Type::Id;
  all.Define("&", {kInt, kInt}, kInt, [](Int a, Int b) { return a & b; });
  all.Define("|", {kInt, kInt}, kInt, [](Int a, Int b) { return a | b; });
  all.Define("xor", {kInt, kInt}, kInt, [](Int a, Int b) { return a ^ b; });
  all.Define(">>", {kInt, kInt}, kInt, [](Int a, Int bits) { return bits < 0 || bits > 63 ? 0 : a >> bits; });
  all.Define("<<", {kInt, kInt}, kInt, [](Int a, Int bits) {
    if (a < 0 || bits < 0 || (a != 0 && bits > 62))
      throw BadValue{"<< needs numbers that are not negative, and a result that fits BIGINT"};
    return a == 0 ? 0 : Times<Int>(a, Int{1} << bits);
  });
  for (const bool inclusive : {false, true}) {
    all.Define(inclusive ? "series up to" : "series before", {kInt, kInt, kInt}, Type::ListOf(kInt),
               [inclusive](TextArena& arena, Int first, Int end, Int step) {
                 Buffer& list = arena.Begin();
                 for (Huge number = first; step != 0 && (number == end ? inclusive : (number < end) == (step > 0));
                      number += step) {
                   AppendItem(list, kInt, Scalar::Of(static_cast<Int>(number)));
                   arena.RequireRoomFor(list.size());
                 }
                 return arena.End();
               });
  }
}

}  // namespace

void AddNumberFunctions(Functions& functions) {
  AddWholeFunctions<Int>(functions, Type::kInt);
  AddWholeFunctions<Huge>(functions, Type::kHuge);
  AddDoubleFunctions(functions);
  AddIntFunctions(functions);
  AddStatisticalParts(functions);
  functions.Define("not", {Type::kBool}, Type::kBool, [](Int x) { return x == 0; });
}

}  // namespace muster::sql

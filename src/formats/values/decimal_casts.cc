#include <cmath>

#include "columns/number_text.h"
#include "formats/values/casts.h"
#include "formats/values/characters.h"

namespace muster {
namespace {

template <class To>
std::optional<To> As(std::optional<Huge> units) {
  return units && *units == static_cast<To>(*units) ? std::optional(static_cast<To>(*units)) : std::nullopt;
}

// Between whole numbers and decimals. A half is rounded away from zero.
template <class From, class To>
Kernel RescalingKernel(Type from, Type to) {
  const int shift = to.scale() - from.scale();
  const Huge factor = PowerOfTen(std::abs(shift));
  const bool always_fits =
      to == Type::kDecimal && from != Type::kHuge && AsDecimal(from).precision() + shift <= to.precision();
  if (shift >= 0 && always_fits) {
    return Lift([times = static_cast<To>(factor)](From units) { return To(static_cast<To>(units) * times); });
  }
  const Huge limit = to == Type::kDecimal ? PowerOfTen(to.precision()) : absl::Int128Max();
  return Lift([=, bound = shift > 0 ? limit / factor : limit](From narrow) -> std::optional<To> {
    Huge units = narrow;
    if (shift < 0) units = units / factor + units % factor / (factor / 2);
    if (units >= bound || units <= -bound) return std::nullopt;
    return As<To>(shift > 0 ? units * factor : units);
  });
}

// One division of exact numbers rounds correctly. Anything else goes through its digits.
double DecimalAsDouble(Huge units, int scale) {
  constexpr Int kExact = Int{1} << 53;
  if (units < kExact && units > -kExact && scale <= Type::kMostDigitsOfInt) {
    return static_cast<double>(static_cast<Int>(units)) / static_cast<double>(static_cast<Int>(PowerOfTen(scale)));
  }
  std::array<char, kLongestNumber> text{};
  return ParseDouble({text.data(), WriteDecimal(text.data(), units, scale)}).value_or(0);
}

template <class To>
Kernel ToDecimalKernel(Type from, Type to, bool exact) {
  if (from == Type::kText || from == Type::kJson) {
    return Lift([=](Text text) {
      if (from == Type::kJson && text.front() == '"') text = text.substr(1, text.size() - 2);
      return As<To>(ParseDecimal(TrimSpace(text), to, exact));
    });
  }
  // As it is written, so that 1.005 is a half.
  return Lift([=](double number) {
    std::array<char, kLongestNumber> text{};
    const char* const end = (from.is_narrowed() ? WriteFloat : WriteDouble)(text.data(), number);
    return As<To>(ParseDecimal({text.data(), end}, to, exact));
  });
}

}  // namespace

Kernel DecimalCastKernel(Type from, Type to, bool exact) {
  if (from == Type::kText || from == Type::kJson || from == Type::kDouble) {
    return WithWholeCell(to, [&]<class To>(To /*cell*/) { return ToDecimalKernel<To>(from, to, exact); });
  }
  if (from > Type::kDouble || to > Type::kDouble || to == Type::kNull) return {};
  return WithWholeCell(from, [&]<class From>(From /*cell*/) {
    if (to == Type::kBool) return Lift([](From units) { return units != 0; });
    if (to == Type::kDouble) return Lift([scale = from.scale()](From units) { return DecimalAsDouble(units, scale); });
    return WithWholeCell(to, [&]<class To>(To /*cell*/) { return RescalingKernel<From, To>(from, to); });
  });
}

}  // namespace muster

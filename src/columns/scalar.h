#pragma once

#include <cmath>

#include "base/bytes.h"
#include "columns/vector.h"

namespace muster {

// One value of any type; at first null. Its text is not its own.
struct Scalar {
  template <class T>
  static Scalar Of(T value) {
    Scalar scalar{.present = 1};
    Store(scalar.cell.data(), value);
    return scalar;
  }
  // Of a vector in any form.
  static Scalar At(Vector values, size_t row, Type type) {
    if (!values.is_flat()) row = values.selection[row];
    if (values.present[row] == 0) return {};
    return WithCell(type, [&]<class T>(T /*cell*/) { return Of(values.as<T>()[row]); });
  }

  bool is_null() const { return present == 0; }
  template <class T>
  T as() const {
    return Load<T>(cell.data());
  }
  Vector view() const { return {cell.data(), &present}; }

  alignas(Huge) std::array<char, sizeof(Huge)> cell{};
  uint8_t present = 0;
};

// SQL's order of cells: NaN equals itself, and is above every other number.
template <class T>
bool IsLess(T a, T b) {
  if constexpr (std::is_same_v<T, double>) return a < b || (std::isnan(b) && !std::isnan(a));
  return a < b;
}

}  // namespace muster

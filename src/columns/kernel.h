// A kernel computes one function for all the rows of a chunk. Lift makes one from a lambda on single values.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "columns/column.h"

namespace muster {

// Thrown by a function for a value that it cannot take.
struct BadValue {
  std::string cause;
  size_t row = 0;
};

struct Call {
  // Ends the query, or marks the row to be left out.
  void Fail(size_t row, std::string cause) const {
    if (skipped == nullptr) throw BadValue{std::move(cause), row};
    skipped[row] = 1;
    present[row] = 0;
  }

  size_t rows;
  std::span<const Vector> args;  // Flat.
  void* cells;
  // On entry, the rows that are wanted; for a strict function, less those with a null argument. Others must be left be.
  uint8_t* present;
  TextArena& arena;
  uint8_t* skipped;
};

// A member that a copy of its owner does not share or inherit: each worker's copy of a kernel gets its own.
template <class T>
struct Unshared {
  Unshared() = default;
  Unshared(const Unshared& /*other*/) {}
  Unshared& operator=(const Unshared&) = delete;

  T value{};
};

// Each worker has its own copy.
using Kernel = std::function<void(const Call&)>;

namespace lifting {

template <class T>
void StoreResult(const Call& call, size_t row, T value) {
  using Stored = std::conditional_t<std::is_integral_v<T>, Int, T>;
  static_cast<Stored*>(call.cells)[row] = static_cast<Stored>(value);
}

template <class T>
void StoreResult(const Call& call, size_t row, std::optional<T> value) {
  if (value) return StoreResult(call, row, *value);
  call.present[row] = 0;
}

template <class Function, class... Cells>
void RunRows(const Call& shared, Function& function, const Cells*... args) {
  const Call call = shared;  // A copy that the stores below cannot alias.
  for (size_t row = 0; row < call.rows; ++row) {
    try {
      for (; row < call.rows; ++row) {
        if (call.present[row] == 0) continue;
        if constexpr (std::is_invocable_v<Function, TextArena&, Cells...>) {
          StoreResult(call, row, function(call.arena, args[row]...));
        } else {
          StoreResult(call, row, function(args[row]...));
        }
      }
    } catch (BadValue& bad) {
      shared.Fail(row, std::move(bad.cause));
    }
  }
}

template <class... Cells>
struct Signature {
  template <class Function, size_t... kIndex>
  static void Run(const Call& call, Function& function, std::index_sequence<kIndex...> /*indexes*/) {
    RunRows(call, function, call.args[kIndex].template as<Cells>()...);
  }
  static constexpr size_t kCount = sizeof...(Cells);
};

template <class... Cells>
struct Signature<TextArena&, Cells...> : Signature<Cells...> {};

template <class Lambda, class Result, class... Args>
Signature<Args...> SignatureOf(Result (Lambda::*)(Args...) const);
template <class Lambda, class Result, class... Args>
Signature<Args...> SignatureOf(Result (Lambda::*)(Args...));

}  // namespace lifting

// `function` takes a cell for each argument, after a TextArena& if it makes text. It returns a cell, or an optional
// one.
template <class Function>
Kernel Lift(Function function) {
  using Signature = decltype(lifting::SignatureOf(&Function::operator()));
  return [function](const Call& call) mutable {
    Signature::Run(call, function, std::make_index_sequence<Signature::kCount>());
  };
}

// For results of a type that is only known at run time. `function` takes the call and a row, and returns a Scalar.
template <class Function>
Kernel LiftScalars(Type result, Function function) {
  return [bytes = CellBytes(result), function](const Call& call) mutable {
    for (size_t row = 0; row < call.rows; ++row) {
      if (call.present[row] == 0) continue;
      try {
        const Scalar value = function(call, row);
        CopyBytes(static_cast<char*>(call.cells) + row * bytes, value.cell.data(), bytes);
        call.present[row] &= value.present;
      } catch (BadValue& bad) {
        call.Fail(row, std::move(bad.cause));
      }
    }
  };
}

// Applies a strict kernel of one argument to one value.
inline Scalar Apply(const Kernel& kernel, const Scalar& value, TextArena& arena) {
  Scalar result{.present = value.present};
  const Vector argument = value.view();
  kernel({1, {&argument, 1}, result.cell.data(), &result.present, arena, nullptr});
  return result;
}

}  // namespace muster

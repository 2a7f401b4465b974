#pragma once

#include <concepts>
#include <memory>
#include <type_traits>
#include <utility>

namespace muster {

template <class Signature>
class FunctionRef;

// A callable that is borrowed, not owned: for parameters that are only called before the function returns.
template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class F>
    requires(!std::same_as<F, FunctionRef> && std::is_invocable_r_v<Result, const F&, Args...>)
  FunctionRef(const F& callable)  // NOLINT(google-explicit-constructor)
      : callable_(static_cast<const void*>(std::addressof(callable))), call_([](const void* f, Args... args) -> Result {
          return (*static_cast<const F*>(f))(std::forward<Args>(args)...);
        }) {}

  Result operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Args...);
};

}  // namespace muster

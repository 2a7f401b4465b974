#pragma once

#include <utility>

#include <muster/detail/plan.h>

namespace muster {

// Given to an action, it puts the action off. All actions that are put off run together with the next one that is
// not, sharing their scans and steps, or at a Later's get(). A job that ends before either fails.
inline constexpr struct LaterTag {
} later;

// The result of an action that was put off.
template <class T>
class Later {
 public:
  // Collective, unless the action has run already.
  const T& get() const& {
    if (!*result_) session_->run_actions();
    return result_->value();
  }
  T get() && { return std::as_const(*this).get(); }

 private:
  template <class>
  friend class Dataset;

  explicit Later(detail::Session& session) : session_(&session) {}

  T take() && {
    std::as_const(*this).get();
    return std::move(**result_);
  }

  detail::Session* session_;
  std::shared_ptr<std::optional<T>> result_ = std::make_shared<std::optional<T>>();
};

}  // namespace muster

#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

#include "base/function_ref.h"

namespace muster {

// A coroutine that one worker steps along, in turn with its other tasks. It lets a protocol be written from top to
// bottom, yet hold up nothing else while it waits. Inside one:
//
//   co_await Until([&] { return condition; });   // Checked again after every event that concerns this thread.
//   co_await AnotherTask();
//
// An exception leaves through Step; a task that awaits the thrower cannot catch it.
class [[nodiscard]] Task {
 public:
  struct promise_type {
    Task get_return_object() { return Task(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { error = std::current_exception(); }

    std::optional<FunctionRef<bool()>> condition;
    Task* child = nullptr;
    std::exception_ptr error;
  };
  using Handle = std::coroutine_handle<promise_type>;

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Task& operator=(Task&&) = delete;
  ~Task() {
    if (handle_) handle_.destroy();
  }

  bool done() const { return handle_.done(); }

  // Runs up to the next co_await, if what it waits for has happened. Returns whether anything ran. Requires !done().
  bool Step() {
    promise_type& promise = handle_.promise();
    if (promise.child != nullptr) {
      const bool ran = promise.child->Step();
      if (!promise.child->done()) return ran;
    } else if (promise.condition && !(*promise.condition)()) {
      return false;
    }
    promise.child = nullptr;
    promise.condition.reset();
    handle_.resume();
    if (promise.error) std::rethrow_exception(promise.error);
    return true;
  }

  bool await_ready() const { return false; }
  void await_suspend(Handle parent) { parent.promise().child = this; }
  void await_resume() const {}

 private:
  explicit Task(Handle handle) : handle_(handle) {}

  Handle handle_;
};

// Always gives the worker's other tasks a turn, even when the condition already holds.
template <class Condition>
class Until {
 public:
  explicit Until(Condition condition) : condition_(condition) {}

  bool await_ready() const { return false; }
  void await_suspend(Task::Handle task) { task.promise().condition.emplace(condition_); }
  void await_resume() const {}

 private:
  Condition condition_;
};

}  // namespace muster

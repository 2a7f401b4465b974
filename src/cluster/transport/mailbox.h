#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <optional>

namespace muster {

// Hands items from a channel's handler to a worker. Looking into an empty one takes no lock.
template <class T>
class Mailbox {
 public:
  size_t size() const { return size_.load(); }
  bool empty() const { return size() == 0; }

  void Push(T item) {
    const std::scoped_lock lock(mutex_);
    items_.push_back(std::move(item));
    ++size_;
  }

  std::optional<T> Take() {
    if (empty()) return std::nullopt;
    const std::scoped_lock lock(mutex_);
    if (items_.empty()) return std::nullopt;
    std::optional<T> item = std::move(items_.front());
    items_.pop_front();
    --size_;
    return item;
  }

 private:
  std::mutex mutex_;
  std::deque<T> items_;
  std::atomic<size_t> size_ = 0;
};

}  // namespace muster

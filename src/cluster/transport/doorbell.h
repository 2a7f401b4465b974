#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace muster {

// What a thread sleeps on. To miss no event: read rings(), check for work, then Wait. Thread-safe.
class Doorbell {
 public:
  uint64_t rings() const { return rings_.load(); }

  void Wait(uint64_t seen) {
    std::unique_lock lock(mutex_);
    rung_.wait(lock, [&] { return rings_ != seen; });
  }

  void Ring() {
    {
      const std::scoped_lock lock(mutex_);
      ++rings_;
    }
    rung_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable rung_;
  std::atomic<uint64_t> rings_ = 0;
};

}  // namespace muster

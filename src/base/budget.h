#pragma once

#include <atomic>
#include <cstdint>

namespace muster {

// The memory that one rank may use, shared by its threads.
//
// Whatever can spill asks before it grows, and is refused once half the budget is in use. The other half covers what
// cannot wait: read windows, blocks in flight, and the `floor` that each operator is always granted so that it makes
// progress however much the others hold.
class MemoryBudget {
 public:
  MemoryBudget(uint64_t limit, uint64_t floor) : limit_(limit), floor_(floor) {}

  uint64_t limit() const { return limit_; }
  uint64_t floor() const { return floor_; }
  void set_floor(uint64_t floor) { floor_ = floor; }  // While no other thread uses it.
  uint64_t used() const { return used_.load(std::memory_order_relaxed); }

 private:
  friend class Reservation;

  const uint64_t limit_;
  uint64_t floor_;
  std::atomic<uint64_t> used_ = 0;
};

// One owner's claim on the budget, given back on destruction. Not thread-safe.
class Reservation {
 public:
  explicit Reservation(MemoryBudget& budget) : budget_(&budget) {}
  Reservation(Reservation&& other) noexcept : budget_(other.budget_), bytes_(other.bytes_) { other.bytes_ = 0; }
  Reservation& operator=(Reservation&&) = delete;
  ~Reservation() { Resize(0); }

  uint64_t bytes() const { return bytes_; }

  // For memory that is bounded by other means.
  void Resize(uint64_t bytes) {
    budget_->used_.fetch_add(bytes - bytes_, std::memory_order_relaxed);
    bytes_ = bytes;
  }

  // For an operator's working memory. False means that the caller must spill instead.
  [[nodiscard]] bool TryResize(uint64_t bytes) {
    if (bytes > budget_->floor_) return TryResizeIfSpare(bytes);
    Resize(bytes);
    return true;
  }

  // For data that is only being kept, which has no floor.
  [[nodiscard]] bool TryResizeIfSpare(uint64_t bytes) {
    uint64_t used = budget_->used();
    do {
      if (bytes > bytes_ && used + (bytes - bytes_) > budget_->limit_ / 2) return false;
    } while (!budget_->used_.compare_exchange_weak(used, used + (bytes - bytes_), std::memory_order_relaxed));
    bytes_ = bytes;
    return true;
  }

 private:
  MemoryBudget* budget_;
  uint64_t bytes_ = 0;
};

}  // namespace muster

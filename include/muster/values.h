#pragma once

#include <iterator>
#include <stdexcept>
#include <utility>

#include <muster/detail/codec.h>
#include <muster/detail/plan.h>

namespace muster {

// The values of one key, in their dataset's order, streamed so that there may be more than fit in memory. It is an
// input range: it can be gone through once, and only inside the function that was given it.
template <class V>
class Values {
 public:
  class iterator {
   public:
    using value_type = V;
    using difference_type = std::ptrdiff_t;

    const V& operator*() const { return values_->current_; }
    iterator& operator++() {
      values_->advance();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return values_->ended_; }

   private:
    friend Values;
    explicit iterator(Values* values) : values_(values) {}

    Values* values_;
  };

  // For the library's own use.
  explicit Values(const detail::NextValue& next) : next_(next) { advance(); }
  Values(const Values&) = delete;
  Values& operator=(const Values&) = delete;

  iterator begin() {
    if (std::exchange(begun_, true)) throw std::logic_error("a group's values can be gone through only once");
    return iterator(this);
  }
  std::default_sentinel_t end() const { return {}; }

 private:
  void advance() {
    const std::optional<std::string_view> bytes = next_();
    ended_ = !bytes;
    if (ended_) return;
    const char* at = bytes->data();
    detail::decode(at, current_);
  }

  const detail::NextValue& next_;
  V current_{};
  bool begun_ = false;
  bool ended_ = false;
};

}  // namespace muster

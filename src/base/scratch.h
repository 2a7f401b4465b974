#pragma once

#include <vector>

#include "base/buffer.h"

namespace muster {

// A buffer on loan from its thread until the end of the scope. Working space then costs memory for each operator that
// is at work, not for each that a job has, and is warm.
class Scratch {
 public:
  Scratch() {
    if (Spare().empty()) return;
    buffer_ = std::move(Spare().back());
    Spare().pop_back();
  }
  Scratch(Scratch&&) = default;
  Scratch& operator=(Scratch&&) = delete;
  ~Scratch() {
    buffer_.Clear();
    if (buffer_.capacity() > 0 && buffer_.capacity() <= kLargestKept) Spare().push_back(std::move(buffer_));
  }

  Buffer& operator*() { return buffer_; }
  Buffer* operator->() { return &buffer_; }
  const Buffer* operator->() const { return &buffer_; }

 private:
  static constexpr size_t kLargestKept = size_t{1} << 20;

  static std::vector<Buffer>& Spare() {
    thread_local std::vector<Buffer> spare;
    return spare;
  }

  Buffer buffer_;
};

}  // namespace muster

#pragma once

#include <vector>

#include "base/buffer.h"
#include "columns/type.h"

namespace muster {

// Holds the text that cells point to. Nothing in it moves until Clear.
class TextArena {
 public:
  // Thrown instead of growing past the limit.
  struct Full {};
  void set_limit(size_t bytes) { limit_ = bytes; }

  char* Allocate(size_t bytes) {
    if (last_.size() + bytes > last_.capacity()) AddBlock(bytes);
    return last_.Extend(bytes);
  }
  Text Keep(std::string_view text) {
    char* const copy = Allocate(text.size());
    CopyBytes(copy, text.data(), text.size());
    return {copy, text.size()};
  }

  // For text whose size is not known beforehand: append to Begin(), then call End().
  Buffer& Begin() {
    building_.Clear();
    return building_;
  }
  Text End() { return Keep(building_.view()); }

  // For a loop that may make far more text than it was given.
  void RequireRoomFor(size_t more) const {
    if (bytes() + more > limit_) throw Full();
  }

  size_t bytes() const { return full_bytes_ + last_.size(); }
  void Clear();

 private:
  void AddBlock(size_t at_least);

  Buffer last_;
  std::vector<Buffer> full_;
  size_t full_bytes_ = 0;
  size_t limit_ = SIZE_MAX;
  Buffer building_;
};

}  // namespace muster

#pragma once

#include <string>

#include "base/function_ref.h"
#include "cluster/deal.h"
#include "formats/json/json_token.h"
#include "storage/input/window.h"

namespace muster {

// Thrown by a cursor over a piece of text, which has no input to name.
struct BadJsonValue {
  std::string cause;
};

// A plain JSON parser that takes one byte at a time, in constant memory. It reads whatever lies around the records,
// and it is the reference beside the vector code: when that meets something wrong, this finds the place and the words.
class JsonCursor {
 public:
  static constexpr int kEnd = -1;

  // Checks punctuation and nesting, but not how strings and bare words are spelt. Faults throw a located Error.
  JsonCursor(Window& window, uint64_t offset);

  // Checks everything. Faults throw BadJsonValue.
  explicit JsonCursor(std::string_view text);

  uint64_t offset() const { return end_offset_ - (end_ - at_); }
  uint64_t brackets_passed() const { return brackets_; }

  // Stays in the window from here on, so that another cursor can come back. Past the window's limit it lapses.
  void Pin(size_t least_limit = 0) {
    pin_ = offset();
    least_limit_ = least_limit;
  }

  // Passing this offset throws Stopped.
  struct Stopped {};
  void StopAt(uint64_t offset) { stop_ = offset; }

  // The next byte that is not white space, or kEnd.
  int Peek() {
    for (;; ++at_) {
      if (const int c = Current(); !IsJsonSpace(c)) return c;
    }
  }

  // Peek, for the top level: joined files bring their byte order marks along, so one may come before any value there.
  int PeekPastBom();

  // Takes `c` if that is what Peek sees.
  bool Take(char c) {
    if (Peek() != static_cast<unsigned char>(c)) return false;
    ++at_;
    return true;
  }

  // After an item of an object or array: takes the comma and returns true, or takes `closer` and returns false.
  bool TakeSeparator(char closer);

  // Takes a member's key and its colon.
  std::string TakeKey();
  std::string TakeString();
  std::string TakeWord();
  void SkipValue() { SkipValue(0); }

  // Calls `visit` with each key of the object here. It must take or skip the value.
  void ForEachMember(FunctionRef<void(const std::string& key)> visit);

  [[noreturn]] void FailExpecting(std::string_view expected);
  [[noreturn]] void Fail(uint64_t offset, const std::string& cause) const;

 private:
  int Current() { return at_ != end_ || Refill() ? static_cast<unsigned char>(*at_) : kEnd; }
  bool Refill();
  void Expect(char c, std::string_view expected);
  void SkipValue(uint32_t depth);
  void SkipItems(char closer, uint32_t depth);
  void SkipString();
  void PassString(std::string* raw);

  Window* window_ = nullptr;
  const char* at_;
  const char* end_;
  uint64_t end_offset_;
  uint64_t pin_ = kEndOfInput;
  size_t least_limit_ = 0;
  uint64_t stop_ = kEndOfInput;
  uint64_t brackets_ = 0;
};

}  // namespace muster

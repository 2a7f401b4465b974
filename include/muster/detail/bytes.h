// Nothing in muster::detail is part of the library's interface.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace muster::detail {

// Growable bytes, followed by the padding that the engine expects after a block.
class Bytes {
 public:
  char* data() { return storage_.data(); }
  std::size_t size() const { return size_; }
  std::string_view view() const { return {storage_.data(), size_}; }
  void truncate(std::size_t size) { size_ = size; }

  char* extend(std::size_t count) {
    constexpr std::size_t kPadding = 128;
    const std::size_t before = size_;
    if (before + count + kPadding > storage_.size()) storage_.resize((before + count) / 4 * 5 + 2 * kPadding);
    size_ = before + count;
    return storage_.data() + before;
  }

  void append(std::string_view bytes) { std::copy_n(bytes.data(), bytes.size(), extend(bytes.size())); }

  template <class Number>
  void put(Number number) {
    std::memcpy(extend(sizeof number), &number, sizeof number);
  }

 private:
  std::vector<char> storage_;
  std::size_t size_ = 0;
};

template <class Number>
Number take(const char*& at) {
  Number number{};
  std::memcpy(&number, at, sizeof number);
  at += sizeof number;
  return number;
}

// To and from the order in which bytes compare as the number does.
template <class Unsigned>
Unsigned big_endian(Unsigned number) {
  return static_cast<Unsigned>(__builtin_bswap64(number) >> (64 - 8 * sizeof number));
}

}  // namespace muster::detail

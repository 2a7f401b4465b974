#pragma once

#include <cstddef>
#include <string_view>
#include <utility>

#include "base/bytes.h"
#include "base/error.h"
#include "base/sanitizers.h"

namespace muster {

// Growable bytes that are never zeroed or copied by accident. Large buffers are mapped from the kernel, so they grow
// in place and leave resident memory as soon as they are freed.
class Buffer {
 public:
  // This many bytes past size() may be read, even of a new buffer, so that vector code needs no tail loop. Once it has
  // any capacity they may be written too. AddressSanitizer reports a use of the spare capacity beyond them.
  static constexpr size_t kPadding = 128;

  // Huge pages make large tables much faster, but round each up to 2 MiB. For the whole process; off at first.
  static void AllowHugePages(bool allowed);

  Buffer() = default;
  explicit Buffer(std::string_view bytes) { Append(bytes); }
  Buffer(Buffer&& other) noexcept { Swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).Swap(*this);
    return *this;
  }
  ~Buffer();

  char* data() { return data_; }
  const char* data() const { return data_; }
  size_t size() const { return size_; }
  size_t capacity() const { return capacity_; }
  bool empty() const { return size_ == 0; }
  std::string_view view() const { return {data_, size_}; }

  // Makes room for `capacity` bytes, with none to spare for growth.
  void Reserve(size_t capacity);

  // Says that the first `bytes` will not be used again. Returns how many of them no longer take memory.
  size_t Forget(size_t bytes);
  void Clear() { SetSize(0); }

  // New bytes are left uninitialised.
  [[gnu::always_inline]] void Resize(size_t size) {
    if (size > capacity_) [[unlikely]]
      Grow(size);
    SetSize(size);
  }

  // Adds `count` uninitialised bytes and returns the first.
  [[gnu::always_inline]] char* Extend(size_t count) {
    const size_t before = size_;
    Resize(before + count);
    return data_ + before;
  }

  // `bytes` must not lie in this buffer.
  void Append(std::string_view bytes) { CopyBytes(Extend(bytes.size()), bytes.data(), bytes.size()); }

  template <Plain T>
  void Put(const T& value) {
    Store(Extend(sizeof value), value);
  }

  // Appends bytes with their length, for ByteReader::GetText.
  void PutText(std::string_view text) {
    Put<uint64_t>(text.size());
    Append(text);
  }

  // PutText with the length last, for PopText.
  void PushText(std::string_view text) {
    Append(text);
    Put<uint64_t>(text.size());
  }
  std::string PopText() {
    const auto size = Pop<uint64_t>();
    MUSTER_CHECK(size_ >= size);
    std::string text(view().substr(size_ - size));
    SetSize(size_ - size);
    return text;
  }

  // Undoes Put. Messages carry their envelope at the end, so that wrapping one moves no bytes.
  template <Plain T>
  T Pop() {
    MUSTER_CHECK(size_ >= sizeof(T));
    const T value = Load<T>(data_ + size_ - sizeof(T));
    SetSize(size_ - sizeof(T));
    return value;
  }

 private:
  alignas(16) static constexpr char kNoBytes[kPadding] = {};

  void Grow(size_t at_least);
  void SetSize(size_t size) {
    if constexpr (kAddressSanitizer) MoveEndOfUsableBytes(size_, size);
    size_ = size;
  }
  void MoveEndOfUsableBytes(size_t from, size_t to) const;
  void Swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  char* data_ = const_cast<char*>(kNoBytes);
  size_t size_ = 0;
  size_t capacity_ = 0;
};

// Reads back what was put into a Buffer, in the same order. Views point into the bytes given.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  bool done() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  std::string_view Take(size_t count) {
    MUSTER_CHECK(count <= rest_.size());
    const std::string_view taken(rest_.data(), count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <Plain T>
  T Get() {
    return Load<T>(Take(sizeof(T)).data());
  }

  std::string_view GetText() { return Take(Get<uint64_t>()); }

 private:
  std::string_view rest_;
};

}  // namespace muster

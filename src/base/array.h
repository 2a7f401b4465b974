#pragma once

#include <span>

#include "base/buffer.h"

namespace muster {

// A vector of plain values kept in a Buffer: new elements are uninitialised, and Buffer::kPadding applies.
template <Plain T>
class Array {
 public:
  T* data() { return reinterpret_cast<T*>(bytes_.data()); }
  const T* data() const { return reinterpret_cast<const T*>(bytes_.data()); }
  size_t size() const { return bytes_.size() / sizeof(T); }
  size_t capacity() const { return bytes_.capacity() / sizeof(T); }
  size_t capacity_bytes() const { return bytes_.capacity(); }
  bool empty() const { return bytes_.empty(); }
  std::string_view bytes() const { return bytes_.view(); }

  T& operator[](size_t i) { return data()[i]; }
  const T& operator[](size_t i) const { return data()[i]; }
  T* begin() { return data(); }
  T* end() { return data() + size(); }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size(); }

  void Push(const T& value) { bytes_.Put(value); }
  void Resize(size_t size) { bytes_.Resize(size * sizeof(T)); }
  void Reserve(size_t capacity) { bytes_.Reserve(capacity * sizeof(T)); }
  void Clear() { bytes_.Clear(); }

 private:
  Buffer bytes_;
};

}  // namespace muster

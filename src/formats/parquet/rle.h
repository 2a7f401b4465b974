// The encoding of levels and of dictionary indexes: small numbers as runs of one value, or packed in a few bits each.
#pragma once

#include <span>

#include "base/buffer.h"

namespace muster::parquet {

// Takes it from the front of `bytes`. Throws Fault, as all that reads here does.
uint64_t TakeVarint(std::string_view& bytes);

class RleDecoder {
 public:
  RleDecoder() = default;
  // Padding must follow `bytes`.
  RleDecoder(std::string_view bytes, int bits);

  // For one bit each, and no runs: booleans in the plain encoding.
  static RleDecoder OfBits(std::string_view bytes);

  // For uint8_t and uint32_t.
  template <class T>
  void Read(std::span<T> out);
  void Skip(size_t count);

  // Takes `count` numbers if they are all `value`, and known to be without reading each.
  bool TakeRunOf(uint32_t value, size_t count);

 private:
  void NextRun();

  std::string_view rest_;
  int bits_ = 0;
  size_t left_ = 0;  // Of the run.
  uint32_t value_ = 0;
  const char* packed_ = nullptr;  // If the run is packed.
  size_t bit_ = 0;
};

// Each number is below 2^bits, and `bits` is at most 16. For uint8_t and uint16_t.
template <class T>
void AppendRle(Buffer& out, std::span<const T> numbers, int bits);

}  // namespace muster::parquet

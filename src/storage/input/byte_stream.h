#pragma once

#include <cstddef>

namespace muster {

class ByteStream {
 public:
  virtual ~ByteStream() = default;

  // Fills `out` with the next `size` bytes, and returns how many there were: fewer only at the end.
  virtual size_t Read(char* out, size_t size) = 0;
};

}  // namespace muster

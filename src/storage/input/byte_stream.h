#pragma once

#include <algorithm>

#include "cluster/worker.h"

namespace muster {

class ByteStream {
 public:
  virtual ~ByteStream() = default;

  // Fills `out` with the next `size` bytes, and returns how many there were: fewer only at the end.
  virtual size_t Read(char* out, size_t size) = 0;

  // Reads that many bytes, or all that are left, and drops them.
  void Pass(Worker& worker, uint64_t bytes) {
    constexpr uint64_t kAtOnce = 128 << 10;
    for (Buffer scrap; bytes > 0; bytes -= scrap.size()) {
      scrap.Resize(std::min(bytes, kAtOnce));
      if (Read(scrap.data(), scrap.size()) < scrap.size()) return;
      worker.Poll();
    }
  }
};

}  // namespace muster

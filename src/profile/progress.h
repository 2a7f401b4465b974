#pragma once

#include <atomic>
#include <cstdint>

namespace muster {

// How far the whole job has read, in bytes as they are stored. Kept on rank 0; any thread may use it.
struct Progress {
  std::atomic<uint64_t> done = 0;
  std::atomic<uint64_t> total = 0;
  std::atomic<bool> total_known = true;  // False once a pipe is among the inputs.
};

}  // namespace muster

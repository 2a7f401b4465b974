#pragma once

#include <chrono>
#include <cstdint>
#include <thread>
#include <vector>

namespace muster {

struct MemorySample {
  double time_s = 0;
  uint64_t bytes = 0;
};

// Samples this process's resident memory on a thread of its own, ever less often, so a few hundred cover any run.
class MemoryTrace {
 public:
  explicit MemoryTrace(std::chrono::steady_clock::time_point origin);

  // Once.
  std::vector<MemorySample> Stop();

 private:
  std::vector<MemorySample> samples_;
  std::jthread thread_;
};

// The most resident memory that this process has had.
uint64_t PeakResidentBytes();

}  // namespace muster

#pragma once

#include <cstdint>
#include <string>

namespace muster {

// One step of a query's plan, summed over all workers.
struct StepProfile {
  std::string text;
  uint64_t depth = 0;  // It feeds the last step before it that has less.
  uint64_t rows = 0;   // That it gave.
  double busy_s = 0;
  uint64_t spilled_bytes = 0;
};

}  // namespace muster

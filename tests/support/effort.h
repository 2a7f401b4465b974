// How hard the sweeping tests try. `scripts/test thorough` runs them in full.
#pragma once

#include <cstdint>
#include <cstdlib>

namespace muster::testing {

inline bool Thorough() { return std::getenv("MUSTER_THOROUGH") != nullptr; }

// Fewer under the sanitizers, which are several times slower.
inline uint64_t Seeds(uint64_t all) {
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
  return Thorough() ? all : (all + 3) / 4;
#else
  return all;
#endif
}

}  // namespace muster::testing

// How hard the sweeping tests try. `scripts/test thorough` runs them in full.
#pragma once

#include <cstdint>
#include <cstdlib>

#include "base/sanitizers.h"

namespace muster::testing {

inline bool Thorough() { return std::getenv("MUSTER_THOROUGH") != nullptr; }

// Fewer under the sanitizers, which are several times slower.
inline uint64_t Seeds(uint64_t all) { return kSanitized && !Thorough() ? (all + 3) / 4 : all; }

}  // namespace muster::testing

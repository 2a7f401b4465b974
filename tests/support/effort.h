// How hard the sweeping tests try. `scripts/test thorough` runs them in full.
#pragma once

#include <cstdint>
#include <cstdlib>

#include "base/sanitizers.h"

namespace muster::testing {

inline bool Thorough() { return std::getenv("MUSTER_THOROUGH") != nullptr; }

// Fewer under the sanitizers, which are several times slower.
inline uint64_t Seeds(uint64_t all) { return kSanitized && !Thorough() ? (all + 3) / 4 : all; }

// The most resident memory, in KiB, that a budget promises. The sanitizers take many times that themselves.
inline int64_t PromisedKib(int64_t budget_mib) { return kSanitized ? INT64_MAX : (budget_mib + 32) * 1024; }

}  // namespace muster::testing

#pragma once

#include <hwy/targets.h>

#include "base/vector_units.h"

namespace muster::testing {

// The instruction sets that were compiled and that this processor has.
inline std::vector<int64_t> VectorTargets() {
  ChooseVectorUnit();
  return hwy::SupportedAndGeneratedTargets();
}

}  // namespace muster::testing

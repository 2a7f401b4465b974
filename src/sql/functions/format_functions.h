// Values as formatted text, and digests of them.
#pragma once

#include "columns/kernel.h"

namespace muster::sql {

// printf or, with `braces`, format. The first argument is the pattern. `types` are BOOLEAN, BIGINT, DOUBLE or VARCHAR.
Kernel FormattingKernel(std::vector<Type> types, bool braces);

}  // namespace muster::sql

// One spelling for each JSON value, so that equal values have equal bytes.
#pragma once

#include "columns/kernel.h"

namespace muster::sql {

// Strings have only the escapes that they need, numbers are spelt by their exact decimal value, and an object's keys
// are sorted. Of a repeated key the first counts, as it does for a path.
Kernel CanonicalJsonKernel();

// Text that sorts as JSON does: by its bytes, but numbers among themselves by value.
std::string SortKeyOfJson(Text json);

}  // namespace muster::sql

#pragma once

#include "base/function_ref.h"
#include "formats/parquet/schema.h"

namespace muster::parquet {

// Rewrites the values of a page in the plain encoding, from a delta encoding or from split byte streams. There are at
// most `most_values`, and padding follows them. `claim` is told of all memory before it is taken. Throws Fault.
Buffer AsPlain(Encoding encoding, const Leaf& leaf, std::string_view bytes, size_t most_values,
               FunctionRef<void(uint64_t bytes)> claim);

}  // namespace muster::parquet

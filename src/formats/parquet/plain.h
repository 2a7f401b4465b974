// Values in the plain encoding, to cells and back. Booleans are the exception: here they take a byte each.
#pragma once

#include "columns/column.h"
#include "formats/parquet/schema.h"

namespace muster::parquet {

// Takes `count` values from the front of `bytes`, and puts them in the first cells of `out`, which has that many.
// Text points into `bytes`, which padding follows. Throws Fault, for a value that does not fit its type too.
void TakePlain(const Leaf& leaf, std::string_view& bytes, size_t count, Column& out);
void SkipPlain(const Leaf& leaf, std::string_view& bytes, size_t count);

// Those of the first `count` flat `values` that are not null. Throws Fault for one that the format cannot hold.
void AppendPlain(Buffer& out, const Leaf& leaf, Vector values, size_t count);

}  // namespace muster::parquet

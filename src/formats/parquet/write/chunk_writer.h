#pragma once

#include "formats/parquet/write/shredder.h"

namespace muster::parquet {

// Writes the pages of one leaf in one row group, from `offset` on. It goes through the entries twice, the first time
// only until it sets `enough`. What it writes does not depend on how many come at once. Throws Fault.
ColumnChunk WriteColumnChunk(const Leaf& leaf, Codec codec, int64_t offset,
                             FunctionRef<void(TakeEntries, const bool& enough)> for_each_entries,
                             FunctionRef<void(std::string_view)> write);

}  // namespace muster::parquet

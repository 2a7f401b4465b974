// Which rows cannot be among those that a scan wants.
#pragma once

#include "formats/parquet/schema.h"
#include "formats/table/table_source.h"

namespace muster::parquet {

// By the statistics of a chunk, as far as they can be trusted.
bool MayHaveRowsIn(const ScanRequest::Range& range, const Leaf& leaf, const ColumnChunk& chunk);

// Whether any of the values may lie in the range. They are of `type`, in any form.
bool MayHaveRowsIn(const ScanRequest::Range& range, Type type, Vector values, size_t rows);

}  // namespace muster::parquet

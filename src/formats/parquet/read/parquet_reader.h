#pragma once

#include "formats/parquet/metadata.h"
#include "formats/table/table_source.h"

namespace muster::parquet {

// The footer's bytes and where they begin. Throws Fault.
uint64_t ReadFooter(InputFile& file, const MemoryBudget& budget, Buffer& footer);

Error ErrorIn(const std::string& input, std::string_view cause);

// A file's row groups are its parts.
PartFormat ParquetFormat(const TableSource::Context& context, ScanRequest request);

}  // namespace muster::parquet

// In place of the rest of this folder, for MUSTER_WITH_PARQUET=OFF.
#include "formats/parquet/parquet.h"

namespace muster {

constexpr const char* kWithoutParquet = "this build has no Parquet; build with -DMUSTER_WITH_PARQUET=ON";

std::unique_ptr<TableSource> MakeParquetSource() { throw UsageError(kWithoutParquet); }
std::unique_ptr<TableSink> MakeParquetSink() { throw UsageError(kWithoutParquet); }

}  // namespace muster

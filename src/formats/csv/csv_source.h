#pragma once

#include "formats/table/table_source.h"

namespace muster {

// CSV as docs/csv.md describes it. A field that has no shape is named by the one step of its path.
std::unique_ptr<TableSource> MakeCsvSource();

}  // namespace muster

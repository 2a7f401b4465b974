#pragma once

#include "formats/table/table_source.h"

namespace muster {

// An edge list, as the columns source and target. Fields that have no shapes must be those two, as text.
std::unique_ptr<TableSource> MakeEdgeSource();

}  // namespace muster

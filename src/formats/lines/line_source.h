#pragma once

#include "formats/table/table_source.h"

namespace muster {

// Text, as one column: line.
std::unique_ptr<TableSource> MakeLineSource();

}  // namespace muster

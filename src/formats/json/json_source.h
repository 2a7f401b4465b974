#pragma once

#include "formats/table/table_source.h"

namespace muster {

// Records in any layout that docs/json.md lists.
std::unique_ptr<TableSource> MakeJsonSource();

// Whether a file that begins so is JSON. An empty one is.
bool BeginsJson(std::string_view head);

}  // namespace muster

#pragma once

#include "formats/edges/edge_reader.h"
#include "storage/input_list.h"

namespace muster {

// Collective. EdgeFormat for inputs that may be pieces of one file, of which only the first has the heading.
Format EdgeFormatOfPieces(Cluster& cluster, std::vector<Input>& inputs, EdgeOptions options);

}  // namespace muster

#pragma once

#include "formats/json/json_reader.h"
#include "storage/input_list.h"

namespace muster {

// A wrapper may take a MiB to show itself.
inline constexpr size_t kPeekedJsonBytes = size_t{1280} << 10;

// Collective. Looks at the first few inputs, so that all are read alike: as wrappers, or as one record each.
JsonTable JudgeJsonTable(Cluster& cluster, std::vector<Input>& inputs, const JsonOptions& options);

}  // namespace muster

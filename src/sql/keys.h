#pragma once

#include "job/job.h"
#include "job/key_source.h"

namespace muster::sql {

// Reads `inputs` as FROM would. A lone one may also be a call, as "read_edges('graph.txt')". A column is a name or a
// JSON path.
KeySource KeysOf(Job& job, const std::vector<std::string>& inputs);

}  // namespace muster::sql

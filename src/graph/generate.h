#pragma once

#include <string_view>

#include "base/function_ref.h"
#include "base/units.h"

namespace muster::graph {

struct GenerateOptions {
  uint64_t size = 24 * kMiB;  // About.
  uint64_t users = 0;         // If set, this many instead of a size.
  uint64_t seed = 1;
};

// An edge list shaped like a social network: 25 rows for each user, mostly within a community, some to hubs, some
// returned and a few repeated. A seed gives the same rows on every machine. Returns how many it made.
uint64_t Generate(const GenerateOptions& options, FunctionRef<void(std::string_view)> write);

}  // namespace muster::graph

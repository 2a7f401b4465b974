#pragma once

#include <string>

#include "base/function_ref.h"
#include "base/units.h"

namespace muster::tweets {

enum class Layout : uint8_t { kIndented, kMinified, kNdjson, kCouchDb };

struct GenerateOptions {
  uint64_t size = 100 * kMiB;  // It stops at the first tweet that reaches this.
  uint64_t tweets = 0;         // If set, exactly this many instead.
  uint64_t authors = 120'000;
  uint64_t seed = 1;
  Layout layout = Layout::kIndented;
};

// Invented tweets with the fields and proportions of real ones. A seed gives the same tweets in every layout and on
// every machine. Their places are those of InventedPlaces. Returns how many it made.
uint64_t Generate(const GenerateOptions& options, FunctionRef<void(std::string_view)> write);

}  // namespace muster::tweets

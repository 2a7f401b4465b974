// Sample data for muster plan: a year of monthly water meter readings.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/function_ref.h"

namespace muster::planning {

struct MeterOptions {
  uint64_t seed = 20260218;
  uint64_t size = 100 << 10;  // Of the readings: 512 bytes for each subscriber, so 200 of them.
};

enum class MeterTable : bool {
  kReadings,
  kConsumption,  // Each reading but the first, with what it has added.
};

// As CSV. Returns the number of rows.
uint64_t GenerateMeters(const MeterOptions& options, MeterTable table, FunctionRef<void(std::string_view)> write);

}  // namespace muster::planning

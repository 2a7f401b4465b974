#include "planning/meters.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

namespace muster::planning {
namespace {

// The reference data is defined by this generator, with all arithmetic modulo 2^32.
class Draws {
 public:
  explicit Draws(uint64_t seed) : state_(static_cast<uint32_t>(seed)) {
    state_ = (state_ ^ state_ >> 16) * 2246822507U;
    state_ = (state_ ^ state_ >> 13) * 3266489909U;
    state_ ^= state_ >> 16;
  }

  uint64_t Below(uint64_t bound) {
    state_ = 1664525U * state_ + 1013904223U;
    return state_ * bound >> 32;
  }

 private:
  uint32_t state_;
};

}  // namespace

uint64_t GenerateMeters(const MeterOptions& options, MeterTable table, FunctionRef<void(std::string_view)> write) {
  constexpr std::array kRegions = {"dogu", "bati", "kuzey", "guney", "merkez"};
  constexpr std::array kKinds = {"residential", "commercial"};
  const bool consumption = table == MeterTable::kConsumption;
  const uint64_t subscribers = std::max<uint64_t>(options.size / 512, 1);
  write(fmt::format("subscriber,period,region,type,index,unit{}\n", consumption ? ",m3" : ""));
  for (uint64_t i = 0; i < subscribers; ++i) {
    Draws draws(options.seed + 37 * i);
    const char* const region = kRegions[draws.Below(kRegions.size())];
    const char* const kind = kKinds[draws.Below(kKinds.size())];
    uint64_t index = 10'000 + draws.Below(60'000);
    std::string rows;
    for (uint64_t month = 0; month < 12; ++month) {
      const uint64_t used = 4 + Draws(options.seed + 101 * i + 7 * month).Below(46);
      index += used;
      if (consumption && month == 0) continue;
      rows += fmt::format("A{:03},2026-{:02},{},{},{},m3", i + 1, month + 1, region, kind, index);
      rows += consumption ? fmt::format(",{}\n", used) : "\n";
    }
    write(rows);
  }
  return subscribers * (consumption ? 11 : 12);
}

}  // namespace muster::planning

// What event files hold.
#pragma once

#include <map>

#include "spectra/events/event_inputs.h"

namespace muster::spectra {

// Of all items, in any order.
struct ItemCounts {
  std::map<uint32_t, uint64_t> by_type;
  std::map<uint32_t, uint64_t> events_by_source;
  std::map<uint32_t, uint64_t> fragments_by_source;
  uint64_t physics_bytes = 0;  // Of the bodies.
  uint64_t built_events = 0;
};

struct Run {
  double duration_s() const { return ended ? end_s : latest_s; }

  std::optional<uint32_t> number;  // Absent if no state change gives it.
  std::string title;
  std::optional<uint32_t> began;  // Seconds since 1970.
  double latest_s = 0;            // That any item gives.
  double end_s = 0;               // That any END_RUN gives.
  int open_sources = 0;           // Begun, and not ended.
  bool ended = false;
  bool died = false;
  std::map<uint32_t, uint64_t> triggers;              // By source.
  std::map<uint32_t, std::vector<uint64_t>> scalers;  // Totals, by source.
};

struct EventCensus {
  int format = 0;  // Of the first item; 0 if there is none.
  bool format_declared = false;
  ItemCounts counts;
  std::vector<Run> runs;
  uint64_t truncated_inputs = 0;
};

// Collective. The result is on rank 0.
EventCensus TakeCensus(Job& job, const EventInputs& events);

std::string CensusText(const EventCensus& census);
std::string CensusJson(const EventCensus& census);

}  // namespace muster::spectra

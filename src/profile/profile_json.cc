#include <cmath>

#include <nlohmann/json.hpp>

#include "profile/profile.h"

namespace muster {
namespace {

using Json = nlohmann::ordered_json;

// Users keep profiles. Add fields freely; removing one or changing its meaning needs a new number and a migration.
constexpr int kFormat = 1;

double Seconds(int64_t nanoseconds) { return std::round(static_cast<double>(nanoseconds) / 1e3) / 1e6; }

Json WorkerJson(const WorkerProfile& worker) {
  return {{"rank", worker.rank},
          {"thread", worker.thread},
          {"host", worker.host},
          {"busy_s", worker.busy_s()},
          {"wait_s", worker.wait_s()},
          {"records", worker.counters.records},
          {"bytes", worker.counters.bytes},
          {"splits", worker.counters.splits},
          {"reread_splits", worker.counters.reread_splits},
          {"shuffled_bytes", worker.counters.shuffled_bytes},
          {"spilled_bytes", worker.counters.spilled_bytes},
          {"rank_peak_memory_bytes", worker.peak_memory_bytes}};
}

Json PhaseJson(const std::vector<WorkerProfile>& workers, size_t phase) {
  Json seconds = Json::array();
  Json spans = Json::array();
  for (const WorkerProfile& worker : workers) {
    seconds.push_back(worker.phase_s[phase]);
    Json& track = spans.emplace_back(Json::array());
    for (const Span& span : worker.spans[phase]) {
      track.push_back({Seconds(span.begin), Seconds(span.end), Seconds(span.inside)});
    }
  }
  return {{"name", PhaseName(static_cast<Phase>(phase))}, {"seconds", std::move(seconds)}, {"spans", std::move(spans)}};
}

}  // namespace

std::string Profile::ToJson() const {
  Json json = {{"format", kFormat},
               {"wall_s", wall_s},
               {"makespan_s", makespan_s()},
               {"total_work_s", total_work_s()},
               {"skew", skew()},
               {"records", Total(&Counters::records)},
               {"skipped_records", Total(&Counters::skipped)},
               {"bytes", Total(&Counters::bytes)},
               {"shuffled_bytes", Total(&Counters::shuffled_bytes)},
               {"spilled_bytes", Total(&Counters::spilled_bytes)},
               {"peak_memory_bytes", peak_memory_bytes()}};
  for (const WorkerProfile& worker : workers) json["workers"].push_back(WorkerJson(worker));
  for (size_t phase = 0; phase < kPhaseCount; ++phase) json["phases"].push_back(PhaseJson(workers, phase));
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace muster

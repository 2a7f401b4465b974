// A finished run, as measured. docs/profile.md describes the file.
//
// These are plain structs of at most 12 members, so that they travel between ranks with no code of their own.
#pragma once

#include <optional>
#include <string>

#include "profile/memory_trace.h"
#include "profile/recorder.h"
#include "profile/step_profile.h"

namespace muster {

using ByPhase = std::array<double, kPhaseCount>;

struct WorkerProfile {
  double busy_s() const;
  double seconds_in(Phase phase) const { return phase_s[static_cast<size_t>(phase)]; }
  double wait_s() const { return seconds_in(Phase::kWait); }

  int rank = 0;
  int thread = 0;
  std::string host;
  Counters counters;
  ByPhase phase_s{};
  std::array<std::vector<Span>, kPhaseCount> spans;
};

struct RankProfile {
  uint64_t cpus = 0;         // That it may run on.
  uint64_t unused_cpus = 0;  // That its launcher may run on, but no rank of its host.
  double cpu_share = 0;      // Its part of `cpus`, after other ranks and any quota.
  double cpu_s = 0;          // That its threads really got.
  uint64_t budget_bytes = 0;
  uint64_t peak_memory_bytes = 0;
  double clock_offset_s = 0;         // Has been added to its times.
  std::vector<std::string> outputs;  // The files that it wrote.
  uint64_t received_messages = 0;    // From other ranks.
  std::string threads_source;        // What chose their number.

  // Only if the profile is to be written.
  std::vector<uint64_t> sent_bytes;  // To each rank.
  std::vector<MemorySample> memory;
};

struct Profile {
  double makespan_s() const;    // The largest busy time.
  double total_work_s() const;  // The sum of busy times.
  double skew() const;          // Largest over mean busy time; 1 when nobody was busy.

  double load_balance() const { return 1 / skew(); }
  double communication_efficiency() const { return wall_s > 0 ? std::min(makespan_s() / wall_s, 1.0) : 1; }
  double parallel_efficiency() const { return load_balance() * communication_efficiency(); }

  size_t slowest_worker() const;
  uint64_t peak_memory_bytes() const;
  uint64_t Total(uint64_t Counters::* counter) const;
  std::vector<size_t> ThreadsOfRanks() const;

  // The first rank, if any, that has more threads than its share of the CPUs.
  std::optional<size_t> CrowdedRank() const;

  std::string command;
  std::vector<std::string> inputs;
  double wall_s = 0;
  double startup_s = 0;  // Before that: starting MPI and meeting the other ranks.
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
  std::string spill_location;
  bool spill_in_memory = false;
  Observations observations;
  std::vector<WorkerProfile> workers;
  std::vector<RankProfile> ranks;
  std::vector<StepProfile> steps;
};

}  // namespace muster

// A finished run, as measured. docs/profile.md describes the file.
#pragma once

#include <string>

#include "base/buffer.h"
#include "profile/recorder.h"

namespace muster {

struct WorkerProfile {
  // Without `keep_spans` only the totals are taken.
  static WorkerProfile From(const Recorder& recorder, bool keep_spans);
  static WorkerProfile ReadFrom(ByteReader& in);
  void AppendTo(Buffer& out) const;

  double busy_s() const;
  double wait_s() const { return phase_s[static_cast<size_t>(Phase::kWait)]; }

  int rank = 0;
  int thread = 0;
  std::string host;
  uint64_t peak_memory_bytes = 0;  // Resident, of the whole rank.
  Counters counters;
  std::array<double, kPhaseCount> phase_s{};
  std::array<std::vector<Span>, kPhaseCount> spans;
};

struct Profile {
  double makespan_s() const;    // The largest busy time.
  double total_work_s() const;  // The sum of busy times.
  double skew() const;          // Largest over mean busy time; 1 when nobody was busy.
  uint64_t peak_memory_bytes() const;
  uint64_t Total(uint64_t Counters::* counter) const;

  std::string ToJson() const;

  double wall_s = 0;
  std::vector<WorkerProfile> workers;
};

// The most resident memory that this process has had.
uint64_t PeakResidentBytes();

}  // namespace muster

// What the spans of a profile say about each moment of the run.
#pragma once

#include "profile/profile.h"

namespace muster {

// The run in `steps` equal steps: the part of each that the worker spent in each phase. They add up to 1, or to 0.
std::vector<ByPhase> PhaseShares(const WorkerProfile& worker, double wall_s, size_t steps);

// The time in which one worker was busy and all others waited. It is a lower bound, and 0 for a lone worker.
struct SerialTime {
  explicit SerialTime(const Profile& profile);

  double total_s = 0;

  // The longest stretch of it, with the worker and the phase that took most of that.
  double begin_s = 0;
  double end_s = 0;
  size_t worker = 0;
  Phase phase = Phase::kCompute;
};

}  // namespace muster

// muster scale.
#pragma once

#include "job/job.h"

namespace muster::planning {

struct ScaleOptions {
  std::vector<std::string> job;  // The program, then its arguments.
  std::vector<uint64_t> threads;
  std::vector<uint64_t> ranks;
  uint64_t repeats = 5;
  std::string launcher = "mpirun";
  bool json = false;
  bool quiet = false;
  std::string report;
};

// Runs `options.job` as other processes, on every layout. `job` is this one's, and has one rank.
void StudyScaling(Job& job, const ScaleOptions& options);

}  // namespace muster::planning

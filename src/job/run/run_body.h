// The part of a job's life that is the same in a process of its own and in a host's.
#pragma once

#include "job/job.h"
#include "job/run/watch.h"
#include "profile/profile.h"

namespace muster {

// The last two are set on rank 0.
struct Outcome {
  std::vector<std::shared_ptr<const arrow::Table>> tables;
  Profile profile;
  std::string summary;
};

// Collective. From agreeing on the workers to publishing the outputs.
Outcome RunBody(Network& network, Watch& watch, const JobOptions& options, Recorder::Clock::time_point started,
                FunctionRef<void(Job&)> body);

}  // namespace muster

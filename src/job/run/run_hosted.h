// The life of a job inside another program, its host, whose process it leaves as it found it.
#pragma once

#include "job/run/run_body.h"

namespace muster {

// Either may be empty. See SqlOptions, whose promises these keep.
struct HostCalls {
  std::function<void(const std::string&)> on_warning;
  std::function<void(const std::string&)> on_progress;
};

// Collective, unless the job is alone. `body` runs on a thread of its own, while this one serves the host. Throws the
// job's failure on every rank, or what the host threw.
Outcome RunHosted(const JobOptions& options, const HostCalls& host, FunctionRef<void(Job&)> body);

}  // namespace muster

#pragma once

#include "job/job.h"
#include "profile/profile.h"

namespace muster {

// Collective. The run so far, on rank 0 and by one clock. With `memory`, it has all that a written profile holds.
Profile GatherProfile(Job& job, MemoryTrace* memory);

// The command line of this process, as a page shows it.
std::string OwnCommand();

}  // namespace muster

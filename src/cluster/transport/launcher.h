// Whether mpirun, srun or their like started this process, as told by the variables that they set.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "cluster/transport/transport.h"

namespace muster {

struct Launch {
  uint64_t rank = 0;
  std::optional<uint64_t> size;  // Not every launcher says.
  uint64_t local_size = 1;       // On this host.

  // The parent has the same variables. It may be a wrapper such as time(1), or a script that runs many commands.
  bool inherited = false;
};

// The innermost one. The shell of `srun --pty`, and a batch script submitted from it, have a launch's variables, but
// what they run was not launched.
std::optional<Launch> FindLaunch();

inline bool IsLaunched() { return FindLaunch().has_value(); }

// Takes the launch out of the environment, so that neither this process nor its children find it again.
void ForgetLaunch();

// Of the copies that a launcher started itself, all but the first are spare to a command that needs no ranks.
bool IsSpareCopy();

// MPI when this process is one of several, else a lone in-process rank. `waiting` is as for MakeMpiTransport.
std::unique_ptr<Transport> JoinLaunchedRanks(FunctionRef<void()> waiting);

// Where that would put this process. It is collective only under a launcher that does not say.
WorldPlace FindPlace();

}  // namespace muster

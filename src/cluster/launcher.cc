#include <cstdlib>

#include <fmt/core.h>

#include "base/units.h"
#include "cluster/transport.h"

namespace muster {
namespace {

// How many processes the launcher says it started. SLURM_NTASKS is no guide: a batch script has it too.
std::optional<uint64_t> LaunchedProcesses() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* value = std::getenv(name)) return ParseCount(value);
  }
  return std::nullopt;
}

}  // namespace

bool IsLaunched() { return LaunchedProcesses() || std::getenv("PMIX_RANK") != nullptr; }

std::unique_ptr<Transport> JoinLaunchedRanks() {
  const std::optional<uint64_t> launched = LaunchedProcesses();
  const bool several = launched ? *launched > 1 : IsLaunched();
  if (!several) return std::move(MakeInProcessTransports(1).front());

  std::unique_ptr<Transport> transport = MakeMpiTransport();
  if (launched && transport->ranks() == 1) {
    transport->Close();
    throw Error(
        fmt::format("started as {} copies that MPI did not join, so each would do the whole job; use the "
                    "mpirun of the MPI library that muster was built with, or srun --mpi=pmix",
                    *launched));
  }
  return transport;
}

}  // namespace muster

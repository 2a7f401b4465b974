// How the ranks of one host divide it.
#pragma once

#include <span>

#include "cluster/machine.h"

namespace muster {

// A rank's default threads and budget, each with the name of what decided it.
struct Share {
  int threads = 1;
  std::string threads_source;
  uint64_t memory = 0;
  std::string memory_source;
  uint64_t memory_limit = 0;  // Its part of what a cgroup or Slurm allows, if that is less than is available.
  double cpus = 0;            // What the default threads are rounded down from.
  uint64_t unused_cpus = 0;   // The launcher's, less those that the ranks of its host may use.
};

// `machines` holds every rank's.
Share ShareOf(int rank, std::span<const Machine> machines);

}  // namespace muster

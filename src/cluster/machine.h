// What the operating system allows a process.
#pragma once

#include <string>
#include <vector>

#include "base/buffer.h"

namespace muster {

struct Machine {
  // This process's allowances. `root` stands in for "/" when reading /proc and /sys.
  static Machine Probe(const std::string& root = "");
  static Machine ReadFrom(ByteReader& in);
  void AppendTo(Buffer& out) const;

  // A cgroup's limit, and which cgroup sets it: every rank inside that one shares it.
  struct Limit {
    double amount = 0;  // 0 when there is none.
    std::string group;
  };

  std::string host;
  std::string boot;            // Tells apart hosts that have one name.
  std::vector<int> cpus;       // The affinity mask, ascending.
  uint64_t launcher_cpus = 0;  // How many the parent process may use.
  Limit cpu_quota;             // In CPUs.
  Limit memory_limit;          // In bytes.
  uint64_t available_memory = 0;

  // What Slurm gave the job on this host, or 0. Not every site enforces it by affinity or cgroup.
  uint64_t slurm_cpus = 0;
  uint64_t slurm_memory = 0;
};

// Of all threads of this process.
double ProcessCpuSeconds();

std::string HostName();

// Random, and the same for all processes of one kernel until it restarts.
std::string BootId();

}  // namespace muster

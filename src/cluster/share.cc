#include "cluster/share.h"

#include <algorithm>
#include <map>

namespace muster {

Share ShareOf(int rank, std::span<const Machine> machines) {
  const Machine& mine = machines[rank];
  std::map<int, int> ranks_on_cpu;
  int on_host = 0;
  int in_cpu_group = 0;
  int in_memory_group = 0;
  for (const Machine& other : machines) {
    if (other.host != mine.host || other.boot != mine.boot) continue;
    ++on_host;
    for (const int cpu : other.cpus) ++ranks_on_cpu[cpu];
    in_cpu_group += static_cast<int>(other.cpu_quota.group == mine.cpu_quota.group);
    in_memory_group += static_cast<int>(other.memory_limit.group == mine.memory_limit.group);
  }

  Share share{.threads_source = "CPU affinity", .memory_source = "available memory"};
  const auto lower = [](double& amount, std::string& source, double limit, const char* name) {
    if (limit <= 0 || limit >= amount) return;
    amount = limit;
    source = name;
  };
  const auto host_share = [&](uint64_t amount) { return static_cast<double>(amount) / on_host; };

  for (const int cpu : mine.cpus) share.cpus += 1.0 / ranks_on_cpu[cpu];
  lower(share.cpus, share.threads_source, mine.cpu_quota.amount / in_cpu_group, "cgroup quota");
  // Ranks that are bound to unequal sets of CPUs may use them all, if Slurm gave that many.
  if (mine.slurm_cpus < ranks_on_cpu.size()) {
    lower(share.cpus, share.threads_source, host_share(mine.slurm_cpus), "Slurm's allocation");
  }
  share.threads = std::max(1, static_cast<int>(share.cpus + 1e-6));
  share.unused_cpus = mine.launcher_cpus - std::min<uint64_t>(mine.launcher_cpus, ranks_on_cpu.size());

  double memory = host_share(mine.available_memory);
  lower(memory, share.memory_source, mine.memory_limit.amount / in_memory_group, "cgroup limit");
  lower(memory, share.memory_source, host_share(mine.slurm_memory), "Slurm's allocation");
  if (memory < host_share(mine.available_memory)) share.memory_limit = static_cast<uint64_t>(memory);
  share.memory = static_cast<uint64_t>(memory / 2);
  return share;
}

}  // namespace muster

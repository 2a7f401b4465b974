#include "cluster/machine.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>

#include <fmt/core.h>

#include "base/units.h"
#include "cluster/transport/launcher.h"

namespace muster {
namespace {

// Empty if the process is gone.
std::vector<int> AllowedCpus(pid_t process) {
  std::array<cpu_set_t, 8> mask{};  // One set holds only 1,024 CPUs.
  if (sched_getaffinity(process, sizeof mask, mask.data()) != 0 && process == 0)
    throw SystemError("cannot read", "the CPU affinity");
  std::vector<int> cpus;
  for (size_t cpu = 0; cpu < sizeof mask * 8; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(static_cast<int>(cpu));
  }
  return cpus;
}

uint64_t AvailableMemory(const std::string& root) {
  std::ifstream meminfo(root + "/proc/meminfo");
  uint64_t kib = 0;
  for (std::string word; meminfo >> word;) {
    if (word == "MemAvailable:" && meminfo >> kib) return kib * 1024;
  }
  return static_cast<uint64_t>(sysconf(_SC_AVPHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

// The first two numbers in a file. A missing file, or "max", gives zeros.
std::array<double, 2> ReadNumbers(const std::string& path) {
  std::array<double, 2> numbers{};
  std::ifstream(path) >> numbers[0] >> numbers[1];
  return numbers;
}

// Lowers `limit` to the tightest that `read` finds in a cgroup or any above it. The outermost wins a tie.
template <class Read>
void Tighten(Machine::Limit& limit, const std::string& mount, std::string group, Read read) {
  for (;; group.erase(group.rfind('/'))) {
    const double amount = read(mount + group);
    if (amount > 0 && (limit.amount == 0 || amount <= limit.amount)) limit = {amount, group};
    if (group.find('/') == std::string::npos) return;
  }
}

double Ratio(double quota, double period) { return period > 0 ? quota / period : 0; }

// Lines of /proc/self/cgroup are "id:controllers:path". Version 2 names no controllers.
void ReadCgroups(const std::string& root, Machine& machine) {
  const std::string mount = root + "/sys/fs/cgroup";
  std::ifstream cgroups(root + "/proc/self/cgroup");
  for (std::string id, controllers, group;
       std::getline(cgroups, id, ':') && std::getline(cgroups, controllers, ':') && std::getline(cgroups, group);) {
    const std::string listed = fmt::format(",{},", controllers);
    if (controllers.empty()) {
      Tighten(machine.memory_limit, mount, group, [](const auto& dir) { return ReadNumbers(dir + "/memory.max")[0]; });
      Tighten(machine.cpu_quota, mount, group, [](const auto& dir) {
        const auto [quota, period] = ReadNumbers(dir + "/cpu.max");
        return Ratio(quota, period);
      });
    } else if (listed.find(",memory,") != std::string::npos) {
      Tighten(machine.memory_limit, mount + "/memory", group,
              [](const auto& dir) { return ReadNumbers(dir + "/memory.limit_in_bytes")[0]; });
    } else if (listed.find(",cpu,") != std::string::npos) {
      Tighten(machine.cpu_quota, mount + "/cpu", group, [](const auto& dir) {
        return Ratio(ReadNumbers(dir + "/cpu.cfs_quota_us")[0], ReadNumbers(dir + "/cpu.cfs_period_us")[0]);
      });
    }
  }
}

void ReadSlurmAllocation(Machine& machine) {
  const auto count = [](const char* name) {
    const char* const value = std::getenv(name);
    return ParseCount(value != nullptr ? value : "").value_or(0);
  };
  machine.slurm_cpus = count("SLURM_CPUS_ON_NODE");
  if (machine.slurm_cpus == 0) return;  // The shell of salloc has the other variables, but is not on the node.
  const uint64_t of_node = count("SLURM_MEM_PER_NODE");
  machine.slurm_memory = (of_node > 0 ? of_node : count("SLURM_MEM_PER_CPU") * machine.slurm_cpus) * kMiB;
  // A bare srun sets neither variable, and a step inherits its job's. But Slurm also notes a step's memory here.
  if (rlimit noted{}; getrlimit(RLIMIT_RSS, &noted) == 0 && noted.rlim_cur != RLIM_INFINITY) {
    machine.slurm_memory =
        std::min<uint64_t>(noted.rlim_cur, machine.slurm_memory > 0 ? machine.slurm_memory : UINT64_MAX);
  }
  machine.launcher_cpus = std::min(machine.launcher_cpus, machine.slurm_cpus);
}

}  // namespace

Machine Machine::Probe(const std::string& root) {
  Machine machine{.host = HostName(),
                  .boot = BootId(),
                  .cpus = AllowedCpus(0),
                  .launcher_cpus = IsLaunched() ? AllowedCpus(getppid()).size() : 0,
                  .available_memory = AvailableMemory(root)};
  ReadCgroups(root, machine);
  ReadSlurmAllocation(machine);
  return machine;
}

void Machine::AppendTo(Buffer& out) const {
  out.PutText(host);
  out.PutText(boot);
  out.Put<uint64_t>(cpus.size());
  for (const int cpu : cpus) out.Put(cpu);
  out.Put(launcher_cpus);
  for (const Limit* limit : {&cpu_quota, &memory_limit}) {
    out.Put(limit->amount);
    out.PutText(limit->group);
  }
  for (const uint64_t amount : {available_memory, slurm_cpus, slurm_memory}) out.Put(amount);
}

Machine Machine::ReadFrom(ByteReader& in) {
  Machine machine;
  machine.host = in.GetText();
  machine.boot = in.GetText();
  machine.cpus.resize(in.Get<uint64_t>());
  for (int& cpu : machine.cpus) cpu = in.Get<int>();
  machine.launcher_cpus = in.Get<uint64_t>();
  for (Limit* limit : {&machine.cpu_quota, &machine.memory_limit}) {
    limit->amount = in.Get<double>();
    limit->group = in.GetText();
  }
  for (uint64_t* amount : {&machine.available_memory, &machine.slurm_cpus, &machine.slurm_memory}) {
    *amount = in.Get<uint64_t>();
  }
  return machine;
}

double ProcessCpuSeconds() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

std::string BootId() {
  std::string id;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> id;
  return id;
}

std::string HostName() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace muster

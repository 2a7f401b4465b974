#include "cluster/machine.h"

#include <link.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <map>

#include <fmt/core.h>

#include "cluster/transport.h"

namespace muster {
namespace {

std::string HostName() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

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

}  // namespace

Machine Machine::Probe(const std::string& root) {
  Machine machine{.host = HostName(),
                  .cpus = AllowedCpus(0),
                  .launcher_cpus = IsLaunched() ? AllowedCpus(getppid()).size() : 0,
                  .available_memory = AvailableMemory(root)};
  ReadCgroups(root, machine);
  return machine;
}

void Machine::AppendTo(Buffer& out) const {
  out.PutText(host);
  out.Put<uint64_t>(cpus.size());
  for (const int cpu : cpus) out.Put(cpu);
  out.Put(launcher_cpus);
  for (const Limit* limit : {&cpu_quota, &memory_limit}) {
    out.Put(limit->amount);
    out.PutText(limit->group);
  }
  out.Put(available_memory);
}

Machine Machine::ReadFrom(ByteReader& in) {
  Machine machine;
  machine.host = in.GetText();
  machine.cpus.resize(in.Get<uint64_t>());
  for (int& cpu : machine.cpus) cpu = in.Get<int>();
  machine.launcher_cpus = in.Get<uint64_t>();
  for (Limit* limit : {&machine.cpu_quota, &machine.memory_limit}) {
    limit->amount = in.Get<double>();
    limit->group = in.GetText();
  }
  machine.available_memory = in.Get<uint64_t>();
  return machine;
}

Share ShareOf(int rank, std::span<const Machine> machines) {
  const Machine& mine = machines[rank];
  std::map<int, int> ranks_on_cpu;
  int on_host = 0;
  int in_cpu_group = 0;
  int in_memory_group = 0;
  for (const Machine& other : machines) {
    if (other.host != mine.host) continue;
    ++on_host;
    for (const int cpu : other.cpus) ++ranks_on_cpu[cpu];
    in_cpu_group += static_cast<int>(other.cpu_quota.group == mine.cpu_quota.group);
    in_memory_group += static_cast<int>(other.memory_limit.group == mine.memory_limit.group);
  }

  Share share{.threads_source = "CPU affinity", .memory_source = "available memory"};
  double cpus = 0;
  for (const int cpu : mine.cpus) cpus += 1.0 / ranks_on_cpu[cpu];
  if (const double quota = mine.cpu_quota.amount / in_cpu_group; quota > 0 && quota < cpus) {
    cpus = quota;
    share.threads_source = "cgroup quota";
  }
  share.threads = std::max(1, static_cast<int>(cpus + 1e-6));
  share.cpus = cpus;
  share.unused_cpus = mine.launcher_cpus - std::min<uint64_t>(mine.launcher_cpus, ranks_on_cpu.size());

  double memory = static_cast<double>(mine.available_memory) / on_host;
  if (const double limit = mine.memory_limit.amount / in_memory_group; limit > 0 && limit < memory) {
    memory = limit;
    share.memory_source = "cgroup limit";
  }
  share.memory = static_cast<uint64_t>(memory / 2);
  return share;
}

double ProcessCpuSeconds() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

std::string BuildId() {
  // The program's ELF notes hold the linker's hash of its contents. The program comes first in the list.
  std::string notes;
  dl_iterate_phdr(
      [](dl_phdr_info* program, size_t, void* out) {
        for (const auto& header : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
          if (header.p_type != PT_NOTE) continue;
          // NOLINTNEXTLINE(performance-no-int-to-ptr)
          const auto* bytes = reinterpret_cast<const char*>(program->dlpi_addr + header.p_vaddr);
          static_cast<std::string*>(out)->append(bytes, header.p_memsz);
        }
        return 1;
      },
      &notes);
  return notes;
}

}  // namespace muster

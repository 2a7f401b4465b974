#include "cluster/machine.h"

#include <gtest/gtest.h>

#include "base/units.h"
#include "cluster/share.h"
#include "support/files.h"

namespace muster::testing {
namespace {

Machine Node(std::string host, std::vector<int> cpus) {
  return {.host = std::move(host), .cpus = std::move(cpus), .available_memory = 64 * kGiB};
}

TEST(Share, TwoRanksDivideTwoCpusAndOneAllowance) {
  Machine machine = Node("a", {0, 1});
  machine.memory_limit = {256 * kMiB, "/job"};
  const Share share = ShareOf(1, std::vector{machine, machine});
  EXPECT_EQ(share.threads, 1);
  EXPECT_EQ(share.threads_source, "CPU affinity");
  EXPECT_EQ(share.memory, 64 * kMiB);
  EXPECT_EQ(share.memory_source, "cgroup limit");
}

TEST(Share, CpusAreDividedOnlyAmongRanksThatShareThem) {
  const std::vector machines = {Node("a", {0, 1, 2, 3}), Node("a", {4, 5, 6, 7}), Node("a", {4, 5, 6, 7}),
                                Node("b", {0, 1, 2, 3})};
  EXPECT_EQ(ShareOf(0, machines).threads, 4);
  EXPECT_EQ(ShareOf(1, machines).threads, 2);
  EXPECT_EQ(ShareOf(3, machines).threads, 4);
  EXPECT_EQ(ShareOf(3, machines).memory, 32 * kGiB);
}

TEST(Share, BoardsWithOneNameAreStillTwo) {
  std::vector boards(2, Node("raspberrypi", {0, 1, 2, 3}));
  boards[1].boot = "another";
  EXPECT_EQ(ShareOf(0, boards).threads, 4);
}

TEST(Share, AQuotaLowersTheThreadsButNeverToZero) {
  Machine machine = Node("a", {0, 1, 2, 3});
  machine.cpu_quota = {2.5, "/job"};
  EXPECT_EQ(ShareOf(0, std::vector{machine}).threads, 2);
  EXPECT_EQ(ShareOf(0, std::vector{machine}).threads_source, "cgroup quota");
  EXPECT_EQ(ShareOf(0, std::vector(3, machine)).threads, 1);
}

TEST(Share, SlurmsAllocationCountsWhereNothingEnforcesIt) {
  Machine machine = Node("a", {0, 1, 2, 3, 4, 5, 6, 7});
  machine.slurm_cpus = 4;
  machine.slurm_memory = 8 * kGiB;
  const Share share = ShareOf(0, std::vector(2, machine));
  EXPECT_EQ(share.threads, 2);
  EXPECT_EQ(share.memory, 2 * kGiB);
  EXPECT_EQ(share.memory_source, "Slurm's allocation");

  std::vector bound(2, machine);
  bound[0].cpus = {0, 1, 2};
  bound[1].cpus = {3};
  EXPECT_EQ(ShareOf(0, bound).threads, 3);
}

TEST(Machine, FindsTheTightestLimitAboveItInCgroupVersion2) {
  const TempDir root;
  root.Write("proc/self/cgroup", "0::/job/task\n");
  root.Write("proc/meminfo", "MemTotal: 900 kB\nMemAvailable:  500 kB\n");
  root.Write("sys/fs/cgroup/job/memory.max", "4096\n");
  root.Write("sys/fs/cgroup/job/cpu.max", "max 100000\n");
  root.Write("sys/fs/cgroup/job/task/memory.max", "max\n");
  root.Write("sys/fs/cgroup/job/task/cpu.max", "150000 100000\n");
  const Machine machine = Machine::Probe(root.path());
  EXPECT_EQ(machine.available_memory, 500 * kKiB);
  EXPECT_EQ(machine.memory_limit.amount, 4096);
  EXPECT_EQ(machine.memory_limit.group, "/job");
  EXPECT_EQ(machine.cpu_quota.amount, 1.5);
}

TEST(Machine, ReadsCgroupVersion1) {
  const TempDir root;
  root.Write("proc/self/cgroup", "4:memory:/job\n2:cpu,cpuacct:/\n1:cpuset:/\n");
  root.Write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  root.Write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "8192\n");
  root.Write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  root.Write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  const Machine machine = Machine::Probe(root.path());
  EXPECT_EQ(machine.memory_limit.amount, 8192);
  EXPECT_EQ(machine.cpu_quota.amount, 0);
}

}  // namespace
}  // namespace muster::testing

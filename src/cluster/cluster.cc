#include "cluster/cluster.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/units.h"
#include "cluster/collectives.h"

namespace muster {
namespace {

// By default a thread is not started for less memory than this.
constexpr uint64_t kMemoryWorthAThread = 4 * kMiB;

constexpr uint64_t kMemoryWorthHugePages = 256 * kMiB;

// Leaves room for the program itself in a 32-bit address space.
constexpr uint64_t kLargestBudget = SIZE_MAX / 2;

std::vector<Machine> MeetRanks(Network& network, Worker& worker, const Machine& machine, const std::string& build_id) {
  Buffer introduction;
  introduction.PutText(build_id);
  machine.AppendTo(introduction);
  const std::vector<std::string> introductions = AllGather(network, worker, introduction.view());

  const std::string_view first_build = ByteReader(introductions.front()).GetText();
  std::vector<Machine> machines;
  for (const std::string& bytes : introductions) {
    ByteReader in(bytes);
    if (in.GetText() != first_build) {
      throw Error(fmt::format("rank {} runs another build of the program than rank 0; copy one build to every host",
                              machines.size()));
    }
    machines.push_back(Machine::ReadFrom(in));
  }
  return machines;
}

Share ApplyOptions(Share share, const ClusterOptions& options) {
  if (options.memory > 0) {
    share.memory = options.memory;
    share.memory_source = "--memory";
  }
  share.memory = std::min(share.memory, kLargestBudget);
  if (options.threads > 0) {
    share.threads = options.threads;
    share.threads_source = "--threads";
  } else if (const uint64_t affordable = std::max<uint64_t>(1, share.memory / kMemoryWorthAThread);
             affordable < static_cast<uint64_t>(share.threads)) {
    share.threads = static_cast<int>(affordable);
    share.threads_source = "memory budget";
  }
  return share;
}

Sizing SizingFor(uint64_t worker_bytes, int workers) {
  Sizing sizing{.worker_bytes = worker_bytes};
  sizing.block_bytes = std::clamp<uint64_t>(worker_bytes / 256, 256, 64 * kKiB);
  // Every worker may be sending to the same one, so the window shrinks as workers are added.
  sizing.window_bytes = std::clamp<uint64_t>(worker_bytes / 16 / workers, 512, 2 * kMiB);
  sizing.parcel_bytes = std::min(sizing.block_bytes, sizing.window_bytes / 2);
  return sizing;
}

}  // namespace

Cluster::Cluster(Network& network, const ClusterOptions& options)
    : network_(network),
      hash_mask_(options.hash_mask),
      machine_(Machine::Probe()),
      plan_(AgreeOnPlan(network, machine_, options)),
      origin_(Recorder::Clock::now()),
      budget_(plan_.share.memory, plan_.share.memory / plan_.share.threads / 16) {
  for (int thread = 0; thread < plan_.share.threads; ++thread) {
    workers_.emplace_back(network, thread, FirstWorkerOf(rank()) + thread, origin_);
  }
  Buffer::AllowHugePages(sizing().worker_bytes >= kMemoryWorthHugePages);
  workers_.front().recorder().Switch(Phase::kCompute);
}

Cluster::Plan Cluster::AgreeOnPlan(Network& network, const Machine& machine, const ClusterOptions& options) {
  Worker worker(network, 0, 0, Recorder::Clock::now());
  Plan plan;
  plan.share = ApplyOptions(ShareOf(network.rank(), MeetRanks(network, worker, machine, options.build_id)), options);

  Buffer mine;
  mine.Put(plan.share.threads);
  mine.Put(plan.share.memory);
  plan.first_worker = {0};
  uint64_t worker_bytes = UINT64_MAX;
  for (const std::string& bytes : AllGather(network, worker, mine.view())) {
    ByteReader in(bytes);
    const int threads = in.Get<int>();
    plan.first_worker.push_back(plan.first_worker.back() + threads);
    worker_bytes = std::min(worker_bytes, in.Get<uint64_t>() / threads);
  }
  plan.sizing = SizingFor(worker_bytes, plan.first_worker.back());
  return plan;
}

int Cluster::RankOf(int worker) const {
  const auto& first = plan_.first_worker;
  return static_cast<int>(std::upper_bound(first.begin(), first.end(), worker) - first.begin()) - 1;
}

}  // namespace muster

#include "cluster/cluster.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/units.h"
#include "base/vector_units.h"
#include "cluster/collectives.h"

namespace muster {
namespace {

// By default a thread is not started for less memory than this.
constexpr uint64_t kMemoryWorthAThread = 4 * kMiB;

constexpr uint64_t kMemoryWorthHugePages = 256 * kMiB;

// Leaves room for the program itself in a 32-bit address space.
constexpr uint64_t kLargestBudget = SIZE_MAX / 2;

// Up to the build's check, messages have one layout whatever the word size.
std::vector<Machine> MeetRanks(Network& network, Worker& worker, const Machine& machine, const BuildId& build) {
  Buffer introduction;
  introduction.PutText(build.platform);
  introduction.PutText(build.hash);
  machine.AppendTo(introduction);

  std::vector<Machine> machines;
  std::vector<std::string> hosts;
  BuildId first;
  for (const std::string& bytes : AllGather(network, worker, introduction.view())) {
    ByteReader in(bytes);
    const BuildId theirs{.platform = std::string(in.GetText()), .hash = std::string(in.GetText())};
    if (machines.empty()) first = theirs;
    if (theirs.hash != first.hash) {
      throw Error(fmt::format("rank {} runs another build of the program than rank 0; {}", machines.size(),
                              theirs.platform == first.platform
                                  ? "copy one build to every host"
                                  : fmt::format("{} and {} cannot share a job", theirs.platform, first.platform)));
    }
    hosts.push_back(machines.emplace_back(Machine::ReadFrom(in)).host);
  }
  network.SetHosts(std::move(hosts));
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

// For an operator that has a part in `shares` of the usual.
Sizing SizingFor(uint64_t worker_bytes, int workers, size_t shares = 1) {
  const uint64_t bytes = worker_bytes / shares;
  Sizing sizing{.worker_bytes = worker_bytes};
  sizing.block_bytes = std::clamp<uint64_t>(bytes / 256, 256, 64 * kKiB);
  // Every worker may be sending to the same one, so the window shrinks as workers are added.
  sizing.window_bytes = std::clamp<uint64_t>(bytes / 16 / workers, 512, 2 * kMiB);
  sizing.parcel_bytes = std::min(sizing.block_bytes, sizing.window_bytes / 2);
  sizing.open_parcel_bytes = std::max<uint64_t>(bytes / 16, sizing.parcel_bytes * workers);
  return sizing;
}

uint64_t FloorOf(const Share& share) { return share.memory / share.threads / 16; }

}  // namespace

Cluster::Cluster(Network& network, const ClusterOptions& options)
    : network_(network),
      hash_mask_(options.hash_mask),
      machine_(Machine::Probe()),
      plan_(AgreeOnPlan(network, machine_, options)),
      origin_(Recorder::Clock::now()),
      budget_(plan_.share.memory, FloorOf(plan_.share)) {
  for (int thread = 0; thread < plan_.share.threads; ++thread) {
    workers_.emplace_back(network, thread, FirstWorkerOf(rank()) + thread, origin_);
  }
  ChooseVectorUnit();
  Buffer::AllowHugePages(sizing().worker_bytes >= kMemoryWorthHugePages);
  workers_.front().recorder().Switch(Phase::kCompute);
}

Cluster::Plan Cluster::AgreeOnPlan(Network& network, const Machine& machine, const ClusterOptions& options) {
  Worker worker(network, 0, 0, Recorder::Clock::now());
  Plan plan;
  plan.share = ApplyOptions(ShareOf(network.rank(), MeetRanks(network, worker, machine, options.build)), options);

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

void Cluster::ShareAmong(size_t operators) {
  constexpr size_t kSizedFor = 3;
  const size_t shares = std::max<size_t>((operators + kSizedFor - 1) / kSizedFor, 1);
  plan_.sizing = SizingFor(sizing().worker_bytes, workers(), shares);
  budget_.set_floor(FloorOf(plan_.share) / shares);
}

int Cluster::RankOf(int worker) const {
  const auto& first = plan_.first_worker;
  return static_cast<int>(std::upper_bound(first.begin(), first.end(), worker) - first.begin()) - 1;
}

}  // namespace muster

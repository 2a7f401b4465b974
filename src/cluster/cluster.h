#pragma once

#include <deque>

#include "base/budget.h"
#include "cluster/build_id.h"
#include "cluster/share.h"
#include "cluster/worker.h"
#include "profile/progress.h"

namespace muster {

struct ClusterOptions {
  int threads = 0;      // 0 takes the rank's share of the machine.
  uint64_t memory = 0;  // Likewise.

  // For tests, which use them to reach the rare paths.
  uint64_t hash_mask = ~uint64_t{0};
  BuildId build = BuildId::OfThisProcess();
};

// Buffer sizes. They are the same on every rank, and follow from the smallest budget that any worker has.
struct Sizing {
  uint64_t worker_bytes = 0;       // That budget.
  size_t block_bytes = 0;          // A block of rows passed between operators, or spilled.
  size_t window_bytes = 0;         // What one worker may have in flight to another, in one exchange.
  size_t parcel_bytes = 0;         // A block of rows sent to another worker.
  uint64_t open_parcel_bytes = 0;  // All those that one worker is filling, in one exchange.
};

// This rank's view of the job: who the workers are and what they may use.
class Cluster {
 public:
  // Collective. Checks that all ranks run the same build, and divides each host among its ranks.
  Cluster(Network& network, const ClusterOptions& options);

  Network& network() { return network_; }
  int rank() const { return network_.rank(); }
  int ranks() const { return network_.ranks(); }

  // Workers are numbered through the ranks in order. Ranks may have different numbers of threads.
  int threads() const { return static_cast<int>(workers_.size()); }
  int workers() const { return plan_.first_worker.back(); }
  int FirstWorkerOf(int rank) const { return plan_.first_worker[rank]; }
  int RankOf(int worker) const;
  int ThreadOf(int worker) const { return worker - FirstWorkerOf(RankOf(worker)); }

  // Worker 0 is the rank's main thread, between runs of a graph too.
  Worker& worker(int thread) { return workers_[thread]; }

  const Machine& machine() const { return machine_; }
  const Share& share() const { return plan_.share; }
  const Sizing& sizing() const { return plan_.sizing; }
  // Each operator that holds rows has a floor and buffers, which are sized for a few that run together. This shrinks
  // them for more. Call it alike on every rank, while no graph runs, and with 1 afterwards.
  void ShareAmong(size_t operators);

  uint64_t hash_mask() const { return hash_mask_; }
  MemoryBudget& budget() { return budget_; }
  const std::shared_ptr<Progress>& progress() const { return progress_; }
  Recorder::Clock::time_point origin() const { return origin_; }
  double cpu_s() const { return ProcessCpuSeconds() - cpu_before_s_; }
  double elapsed_s() const { return std::chrono::duration<double>(Recorder::Clock::now() - origin_).count(); }

 private:
  struct Plan {
    Share share;
    Sizing sizing;
    std::vector<int> first_worker;  // Of each rank, then the total.
  };

  static Plan AgreeOnPlan(Network& network, const Machine& machine, const ClusterOptions& options);

  Network& network_;
  const uint64_t hash_mask_;
  const Machine machine_;
  Plan plan_;
  const Recorder::Clock::time_point origin_;  // Taken as the ranks leave a collective, so their clocks nearly agree.
  const double cpu_before_s_ = ProcessCpuSeconds();
  MemoryBudget budget_;
  const std::shared_ptr<Progress> progress_ = std::make_shared<Progress>();
  std::deque<Worker> workers_;
};

}  // namespace muster

#include "profile/profile.h"

#include <algorithm>
#include <numeric>

namespace muster {

double WorkerProfile::busy_s() const {
  static_assert(static_cast<int>(Phase::kWait) == 0);
  return std::accumulate(phase_s.begin() + 1, phase_s.end(), 0.0);
}

double Profile::makespan_s() const {
  double largest = 0;
  for (const WorkerProfile& worker : workers) largest = std::max(largest, worker.busy_s());
  return largest;
}

double Profile::total_work_s() const {
  double total = 0;
  for (const WorkerProfile& worker : workers) total += worker.busy_s();
  return total;
}

double Profile::skew() const {
  const double total = total_work_s();
  return total > 0 ? makespan_s() * static_cast<double>(workers.size()) / total : 1;
}

size_t Profile::slowest_worker() const {
  return std::ranges::max_element(workers, {}, &WorkerProfile::busy_s) - workers.begin();
}

uint64_t Profile::peak_memory_bytes() const {
  uint64_t largest = 0;
  for (const RankProfile& rank : ranks) largest = std::max(largest, rank.peak_memory_bytes);
  return largest;
}

uint64_t Profile::Total(uint64_t Counters::* counter) const {
  uint64_t total = 0;
  for (const WorkerProfile& worker : workers) total += worker.counters.*counter;
  return total;
}

std::vector<size_t> Profile::ThreadsOfRanks() const {
  std::vector<size_t> threads(ranks.size());
  for (const WorkerProfile& worker : workers) ++threads[worker.rank];
  return threads;
}

std::optional<size_t> Profile::CrowdedRank() const {
  const std::vector<size_t> threads = ThreadsOfRanks();
  for (size_t rank = 0; rank < ranks.size(); ++rank) {
    if (ranks[rank].cpu_share > 0 && static_cast<double>(threads[rank]) > ranks[rank].cpu_share + 0.01) return rank;
  }
  return std::nullopt;
}

}  // namespace muster

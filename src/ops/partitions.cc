#include "ops/partitions.h"

namespace muster {

SortedPartitions::SortedPartitions(Runtime runtime, int per_worker)
    : runtime_(runtime),
      owned_(runtime.cluster.threads(), runtime),
      shuffle_(runtime.cluster, per_worker),
      all_sent_(runtime.cluster.network(), runtime.cluster.threads(), 0) {}

bool SortedPartitions::Serve(Worker& worker) {
  return shuffle_.Serve(worker, [&](int partition, Buffer block) {
    Owned& owned = owned_[worker];
    if (shuffle_.per_worker() == 1) return owned.sorter.Add(worker, block.view());
    while (std::ssize(owned.waiting) <= partition) owned.waiting.emplace_back(runtime_);
    owned.waiting[partition].Adopt(worker, std::move(block));
  });
}

// Twice the rows' size allows for their sort entries, and for partitions of unequal size.
void SortedPartitions::LeaveRoomToSort(Worker& worker, uint64_t partition_bytes) {
  if (shuffle_.per_worker() == 1 || 2 * partition_bytes <= runtime_.cluster.budget().floor()) return;
  owned_[worker].room.Resize(std::min(2 * partition_bytes, runtime_.cluster.sizing().worker_bytes / 2));
}

Task SortedPartitions::Finish(Worker& worker) {
  co_await shuffle_.Flush(worker);
  co_await all_sent_.Barrier(worker);
}

Sorter& SortedPartitions::Sort(Worker& worker, int own_partition) {
  const PhaseScope phase(worker.recorder(), Phase::kSort);
  Owned& owned = owned_[worker];
  owned.room.Resize(0);
  if (own_partition < std::ssize(owned.waiting))
    owned.waiting[own_partition].Drain(worker, [&](std::string_view block) { owned.sorter.Add(worker, block); });
  owned.sorter.Sort(worker);
  return owned.sorter;
}

}  // namespace muster

#pragma once

#include "cluster/tree.h"
#include "ops/rows/sorter.h"
#include "ops/shuffle.h"

namespace muster {

// Enough that a partition of a gigabyte or so is worked on in the cache, and few enough that writing to all is fast.
inline constexpr int kMostHashPartitions = 256;

// Brings rows to the owners of their partitions, where they wait as they arrive, in memory or spilled. An owner then
// sorts one partition at a time.
class SortedPartitions {
 public:
  // Collective.
  SortedPartitions(Runtime runtime, int per_worker);

  Shuffle& shuffle() { return shuffle_; }
  bool Serve(Worker& worker);

  // Before the rows come: keeps those that wait from taking the memory needed to sort a partition of this size.
  void LeaveRoomToSort(Worker& worker, uint64_t partition_bytes);

  // Done once every row of every worker has arrived.
  Task Finish(Worker& worker);

  // Frees the partition before it, which must have been read to its end.
  Sorter& Sort(Worker& worker, int own_partition);
  void Release(Worker& worker) { owned_[worker].sorter.Release(); }

 private:
  struct Owned {
    explicit Owned(Runtime runtime) : sorter(runtime, Sorter::Memory::kKept), room(runtime.cluster.budget()) {}

    std::vector<RowLog> waiting;  // A worker's only partition goes straight to the sorter.
    Sorter sorter;
    Reservation room;
  };

  Runtime runtime_;
  PerWorker<Owned> owned_;
  Shuffle shuffle_;
  Tree all_sent_;
};

}  // namespace muster

#pragma once

#include "cluster/tree.h"
#include "ops/hash/hash_table.h"
#include "ops/operator.h"
#include "ops/rows/sorter.h"
#include "ops/shuffle.h"

namespace muster {

// Combines the values of each key, and gives `out` one row for each, on any worker and in no particular order.
//
// Each worker combines into a small table of its own. If all of those stay small, they are merged up a tree and the
// result is finished on `result_rank`. A table that fills is instead sent to the partitions of its keys, and word of
// that goes up the tree, so no worker has to know in advance which it will be. Partitions wait at their owners, in
// memory or spilled, and are combined one at a time; one that outgrows the budget goes through the sorter.
class Aggregate final : public CondensingOperator {
 public:
  // Collective. `combiner` and `out` must outlive the run.
  Aggregate(Runtime runtime, const Combiner& combiner, int result_rank, RowSink& out);

  void Consume(Worker& worker, std::string_view block) override;

  // For a caller that updates states in place, a column at a time: as HashTable::FindOrAdd, where zeros must be the
  // state of no rows. False while combining here does not pay; the caller then gives its rows to Consume.
  [[nodiscard]] bool FindStates(Worker& worker, std::span<const std::string_view> keys, size_t state_bytes,
                                char** states);

  void CopyRest(Worker& worker) override;
  void Restore(Worker& worker, std::string_view block) override;

  Task Run(Worker& worker) override;
  bool Serve(Worker& worker) override;

 private:
  struct Partition {
    RowLog rows;
    uint64_t combined_at;  // At this size, in case it has the same keys many times over.
  };

  struct Tables {
    Tables(Runtime runtime, const Combiner& combiner);

    HashTable partial;
    bool partitioned = false;   // Some rows from here, or from below in the tree, have gone to their owners.
    uint64_t taken_bytes = 0;   // By `partial`, since it was last empty.
    uint64_t bypass_bytes = 0;  // Still to be sent on without going through it.
    uint64_t next_bypass = 1;   // In tables; it doubles while they fail.
    std::vector<Partition> owned;
    HashTable final;
    Sorter spilled;
  };

  void RelieveFullTable(Worker& worker);
  void DrainToOwners(Worker& worker);
  void ReleaseToOwners(Worker& worker);
  void SendToOwners(Worker& worker, std::string_view block);
  void TakeOwned(Worker& worker, int partition, Buffer block);
  void Shrink(Worker& worker, Partition& partition);
  void Emit(Worker& worker, Partition& partition);
  void EmitSpilled(Worker& worker);

  Runtime runtime_;
  const Combiner& combiner_;
  RowSink& out_;
  PerWorker<Tables> tables_;
  Shuffle shuffle_;
  Tree tree_;
};

}  // namespace muster

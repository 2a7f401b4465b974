#pragma once

#include "cluster/tree.h"
#include "ops/hash_table.h"
#include "ops/operator.h"
#include "ops/shuffle.h"
#include "ops/sorter.h"

namespace muster {

// Combines the values of each key, and gives `out` one row for each, on any worker and in no particular order.
//
// Each worker combines into a small table of its own. If all of those stay small, they are
// merged up a tree and the result is finished on `result_rank`. A table that fills is instead sent to the workers that
// own its keys, and word of that goes up the tree, so no worker has to know in advance which it will be. An owner's
// table that outgrows the budget is spilled in sorted runs.
class Aggregate final : public Operator {
 public:
  // Collective. `combiner` and `out` must outlive the run.
  Aggregate(Runtime runtime, const Combiner& combiner, int result_rank, RowSink& out);

  void Consume(Worker& worker, std::string_view block) override;
  Task Run(Worker& worker) override;
  bool Serve(Worker& worker) override;

 private:
  struct Tables {
    Tables(Runtime runtime, const Combiner& combiner);

    HashTable partial;
    bool partitioned = false;   // Some rows from here, or from below in the tree, have gone to their owners.
    uint64_t taken_bytes = 0;   // By `partial`, since it was last empty.
    uint64_t bypass_bytes = 0;  // Still to be sent on without going through it.
    HashTable owned;
    Sorter spilled;
  };

  void RelieveFullTable(Worker& worker);
  void SendToOwners(Worker& worker);
  void SendToOwners(Worker& worker, std::string_view block);
  void TakeOwned(Worker& worker, std::string_view block);
  void SpillOwned(Worker& worker);
  void Emit(Worker& worker, HashTable& table);
  void EmitSpilled(Worker& worker);

  Runtime runtime_;
  const Combiner& combiner_;
  RowSink& out_;
  PerWorker<Tables> tables_;
  Shuffle shuffle_;
  Tree tree_;
};

}  // namespace muster

#pragma once

#include "exec/graph.h"
#include "ops/sorter.h"

namespace muster {

// As KeptRows, but each worker's rows come back sorted by key.
class SortedRows final : public RowSink {
 public:
  explicit SortedRows(Runtime runtime) : sorters_(runtime.cluster.threads(), runtime) {}

  void Consume(Worker& worker, std::string_view block) override;
  void Finish(Worker& /*worker*/) override {}

  // Gives `next` the rows that each worker holds, and frees them.
  void AddReplay(Graph& graph, RowSink& next);

 private:
  class Replay;

  PerWorker<Sorter> sorters_;
};

}  // namespace muster

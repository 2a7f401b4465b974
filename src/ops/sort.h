#pragma once

#include "cluster/tree.h"
#include "ops/key_sample.h"
#include "ops/operator.h"
#include "ops/shuffle.h"
#include "ops/sorter.h"

namespace muster {

// A distributed sample sort. Each worker gives `out` a range of the keys, in order, and the ranges ascend with the
// workers' numbers. Equal keys come in any order, so a caller that cares ends its keys with a position.
class Sort final : public Operator {
 public:
  // With kByGroup the keys are grouped ones (see group.h), and no group is divided between workers.
  enum class Cuts : bool { kAnywhere, kByGroup };

  // Collective.
  Sort(Runtime runtime, RowSink& out, Cuts cuts = Cuts::kAnywhere);

  void Consume(Worker& worker, std::string_view block) override;
  Task Run(Worker& worker) override;
  bool Serve(Worker& worker) override;

 private:
  struct Part {
    explicit Part(Runtime runtime) : unsent(runtime), sample(runtime.cluster), sorter(runtime) {}

    RowLog unsent;  // Rows wait here until the ranges are known.
    KeySample sample;
    Sorter sorter;
  };

  Buffer ChooseSplitters(std::string_view samples) const;
  void SendToRanges(Worker& worker);

  Cluster& cluster_;
  RowSink& out_;
  const Cuts cuts_;
  PerWorker<Part> parts_;
  Shuffle shuffle_;
  Tree splitters_;
  Tree all_sent_;
};

}  // namespace muster

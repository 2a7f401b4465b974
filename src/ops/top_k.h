#pragma once

#include <queue>
#include <string>

#include "ops/gather.h"
#include "ops/rows/sorter.h"

namespace muster {

// Gives rank 0 the rows with the smallest keys, in order. With no limit it is a sort onto one rank.
//
// Each worker drops the rows that k of its own already beat, and sorts the rest. So any k, and any number of ties,
// stays within the budget.
class TopK final : public CondensingOperator {
 public:
  static constexpr uint64_t kAll = UINT64_MAX;

  struct Limit {
    uint64_t k = kAll;
    // Rows whose keys begin with the same `tie_bytes` bytes share a place, and all who share place k or better are
    // kept. With 0 nothing ties, and there are at most k rows.
    size_t tie_bytes = 0;
  };

  // As Gather::Take. Places count from 1, and go 1, 2, 2, 4 over a tie.
  using Take = std::function<void(Worker& worker, uint64_t place, Row row)>;

  // Collective.
  TopK(Runtime runtime, Limit limit, Take take);

  void Consume(Worker& worker, std::string_view block) override { Filter(worker, block, true); }
  void Restore(Worker& worker, std::string_view block) override { Filter(worker, block, false); }
  Task Run(Worker& worker) override;
  bool Serve(Worker& worker) override { return gather_.Serve(worker); }

 private:
  // Gives places to rows that come in order.
  class Ranking {
   public:
    explicit Ranking(size_t tie_bytes) : tie_bytes_(tie_bytes) {}
    uint64_t PlaceOf(Row row);

   private:
    size_t tie_bytes_;
    uint64_t seen_ = 0;
    uint64_t place_ = 0;
    std::string last_;
  };

  struct Candidates {
    explicit Candidates(Runtime runtime) : sorter(runtime) {}

    std::priority_queue<std::string> best;  // The beginnings of the k best keys so far; the worst on top.
    Sorter sorter;
  };

  void Filter(Worker& worker, std::string_view block, bool copies);
  bool MayPlace(Candidates& candidates, Row row) const;
  Task SendBest(Worker& worker);

  Runtime runtime_;
  const Limit limit_;
  PerWorker<Candidates> candidates_;
  Ranking final_ranking_;
  Gather gather_;
};

}  // namespace muster

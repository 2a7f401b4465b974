#pragma once

#include <deque>

#include "cluster/exchange.h"
#include "ops/operator.h"
#include "ops/rows/merger.h"
#include "ops/rows/row_log.h"

namespace muster {

// Merges the workers' streams, each sorted by key, into one on rank 0. Equal keys come in the order of the workers.
//
// A worker that is far ahead of the merge stops being Ready, so a result of any size streams through. It is never made
// to wait inside Consume, where two gathers could each hold up the stream that the other needs next.
class Gather final : public Operator {
 public:
  // Called on rank 0 for each row in turn, by any one worker at a time. It must not wait for other workers.
  using Take = std::function<void(Worker& worker, Row row)>;

  // With kOwnRank, every rank merges the streams of its own workers instead.
  enum class Onto : bool { kFirstRank, kOwnRank };

  // Collective.
  Gather(Runtime runtime, Take take, Onto onto = Onto::kFirstRank);

  void Consume(Worker& worker, std::string_view block) override;
  bool Ready(Worker& worker) override;
  Task Run(Worker& worker) override;
  bool Serve(Worker& worker) override;

 private:
  struct Stream {
    std::deque<Exchange::Parcel> waiting;
    std::optional<Exchange::Parcel> merging;
  };

  bool SendBacklog(Worker& worker);
  bool Merge(Worker& worker);
  bool FeedHungryStreams();

  Cluster& cluster_;
  Take take_;
  const int receiver_;
  PerWorker<RowLog> backlogs_;
  std::mutex merge_mutex_;  // Guards the next two.
  std::vector<Stream> streams_;
  Merger merger_;
  std::atomic<bool> merged_ = false;
  Exchange exchange_;
};

}  // namespace muster

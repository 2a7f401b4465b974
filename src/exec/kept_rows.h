// Keeping rows from one graph for the next.
#pragma once

#include "exec/graph.h"
#include "ops/rows/row_log.h"

namespace muster {

// Keeps each worker's rows where they are, in memory or spilled. It may outlive the graph that fills it.
class KeptRows final : public RowSink {
 public:
  explicit KeptRows(Runtime runtime) : logs_(runtime.cluster.threads(), runtime) {}

  void Consume(Worker& worker, std::string_view block) override { logs_[worker].Add(worker, block); }
  void Finish(Worker& worker) override { logs_[worker].Seal(worker); }

  RowLog& operator[](const Worker& worker) { return logs_[worker]; }

  Leases leases;

 private:
  PerWorker<RowLog> logs_;
};

// A stage that is one function, for a source that waits for nothing.
class Produce final : public Stage {
 public:
  explicit Produce(std::function<void(Worker&)> function) : function_(std::move(function)) {}

  Task Run(Worker& worker) override {
    function_(worker);
    co_return;
  }

 private:
  std::function<void(Worker&)> function_;
};

// Gives `next` the rows that each worker holds, as it is ready for them, and frees them.
class Replay final : public Stage {
 public:
  Replay(KeptRows& rows, RowSink& next) : rows_(rows), next_(next) {}

  Task Run(Worker& worker) override {
    RowLog& log = rows_[worker];
    log.Seal(worker);
    for (Buffer holder; log.blocks() > 0; worker.Poll()) {
      if (!next_.Ready(worker)) co_await Until([&] { return next_.Ready(worker); });
      next_.Consume(worker, log.TakeBlock(worker, holder));
    }
    next_.Finish(worker);
  }

 private:
  KeptRows& rows_;
  RowSink& next_;
};

inline void AddReplay(Graph& graph, KeptRows& rows, RowSink& next) { graph.Add<Replay>(rows, next); }

}  // namespace muster

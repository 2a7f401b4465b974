#pragma once

#include "cluster/dealer.h"
#include "formats/record_reader.h"
#include "storage/input_list.h"

namespace muster {

// Whoever takes batches. All workers of the rank call it at once, each for its own.
class BatchSink {
 public:
  virtual ~BatchSink() = default;

  // Batches come in no particular order, and only once it is certain that they hold real records.
  virtual void Consume(Worker& worker, const Batch& batch) = 0;

  // This worker has no more batches. Every worker calls it once.
  virtual void Finish(Worker& worker) = 0;
};

// Reads every record of the inputs exactly once, on whichever worker is free, and shows it to all the sinks.
class Scan final : public Stage {
 public:
  // What the workers of one scan share.
  struct Plan {
    Cluster& cluster;
    std::vector<Input> inputs;
    Format format;
    uint64_t split_bytes = 0;
    std::vector<BatchSink*> sinks;
    uint64_t streams_at_once = 1;  // In this rank. Only that many of its threads may open inputs.
  };

  // Collective. A `split_bytes` of 0 is chosen from the inputs, the workers and the budget.
  Scan(Cluster& cluster, const std::vector<Input>& inputs, const Format& format, uint64_t split_bytes,
       std::vector<BatchSink*> sinks);

  Task Run(Worker& worker) override;

 private:
  Plan plan_;
  Dealer dealer_;
};

}  // namespace muster

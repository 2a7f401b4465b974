#pragma once

#include "cluster/dealer.h"
#include "formats/part_reader.h"
#include "storage/input/input_list.h"

namespace muster {

// Whoever takes batches. All workers of the rank call it at once, each for its own.
class BatchSink {
 public:
  virtual ~BatchSink() = default;

  // Batches come only once it is certain that they hold real records, unless the scan has Scan::Speculation. Those of
  // one input come to each worker in the order in which its reader gives them.
  virtual void Consume(Worker& worker, const Batch& batch) = 0;

  // This worker has no more batches. Every worker calls it once.
  virtual void Finish(Worker& worker) = 0;
};

// Reads every record of the inputs exactly once, on whichever worker is free, and shows it to all the sinks.
class Scan final : public Stage {
 public:
  // For sinks whose state can be thrown away. They get a split's batches at once, while those are in the cache, if its
  // reader guesses well and has met nothing odd. Should a guess be wrong, all that they have made is void.
  struct Speculation {
    std::atomic<bool> mispredicted = false;  // On this rank.
  };

  // What the workers of one scan share.
  struct Plan {
    std::unique_ptr<RecordReader> MakeRecordReader() const { return std::get<Format>(readers)(); }

    Cluster& cluster;
    std::span<const Input> inputs;
    Readers readers;
    uint64_t split_bytes = 0;
    std::vector<BatchSink*> sinks;
    uint64_t streams_at_once = 1;  // In this rank. Only that many of its threads may open inputs.
    Speculation* speculation = nullptr;
  };

  // Collective. `inputs` must outlive it. A `split_bytes` of 0 is chosen from them, the workers and the budget.
  Scan(Cluster& cluster, std::span<const Input> inputs, const Readers& readers, uint64_t split_bytes,
       std::vector<BatchSink*> sinks, Speculation* speculation = nullptr);

  Task Run(Worker& worker) override;

 private:
  template <class Steps>
  Task Follow(Worker& worker);

  Plan plan_;
  Dealer dealer_;
};

}  // namespace muster

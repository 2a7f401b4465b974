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
    uint64_t number = 0;  // Among the scans of the job.
  };

  // One worker's side of a scan.
  class Reader {
   public:
    enum class State : uint8_t { kReading, kPaused, kFinished };

    virtual ~Reader() = default;

    State state() const { return state_; }
    virtual void GoOn() { state_ = State::kReading; }
    virtual void AskIfIdle() = 0;
    virtual bool CanStep() const = 0;

    // Takes in the messages that have come, and does one piece of work.
    virtual void Step() = 0;

   protected:
    void set_state(State state) { state_ = state; }

   private:
    State state_ = State::kReading;
  };

  // Collective. `inputs` must outlive it. A `split_bytes` of 0 is chosen from them, the workers and the budget.
  Scan(Cluster& cluster, std::span<const Input> inputs, const Readers& readers, uint64_t split_bytes,
       std::vector<BatchSink*> sinks, Speculation* speculation = nullptr);

  Task Run(Worker& worker) override;

  // For checkpoints, which have the inputs read before Run, with pauses. All but ReadUntilPause are as the Ledger's.
  Task ReadUntilPause(Worker& worker);
  bool has_read_all() { return lanes_.at(0).has_read_all; }
  std::vector<uint64_t> Frontiers() const { return dealer_.ledger()->Frontiers(); }
  void GoOnFrom(const std::vector<uint64_t>& frontiers) { dealer_.ledger()->GoOnFrom(frontiers); }
  void PauseWhen(std::function<bool()> due);
  void EndPause();

 private:
  struct Lane {
    std::unique_ptr<Reader> reader;
    bool has_read_all = false;
  };

  Plan plan_;
  Dealer dealer_;
  PerWorker<Lane> lanes_;
};

}  // namespace muster

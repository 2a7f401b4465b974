#pragma once

#include "ops/partitions.h"
#include "ops/rows/key_sample.h"

namespace muster {

// Rows that wait to be sorted, in memory or spilled, with a sample of their keys. It may outlive the graph that fills
// it.
class UnsortedRows final : public RowSink {
 public:
  // With kByGroup the keys are grouped ones (see group.h), and no group will be divided between ranges.
  enum class Cuts : bool { kAnywhere, kByGroup };

  explicit UnsortedRows(Runtime runtime, Cuts cuts = Cuts::kAnywhere)
      : cuts_(cuts), parts_(runtime.cluster.threads(), runtime) {}

  void Consume(Worker& worker, std::string_view block) override;
  void Finish(Worker& worker) override { parts_[worker].finished = true; }

  // For rows that wait elsewhere, in a checkpoint: they are shown to Sample, and a reader shows them again to the sort.
  using Reader = std::function<void(Worker& worker, FunctionRef<void(std::string_view block)> visit)>;
  void Sample(Worker& worker, std::string_view block);
  void AddReader(int thread, Reader reader) { parts_.at(thread).readers.push_back(std::move(reader)); }

 private:
  friend class Sort;

  struct Part {
    explicit Part(Runtime runtime);

    RowLog rows;
    std::vector<Reader> readers;
    KeySample sample;
    uint64_t bytes = 0;
    bool finished = false;
  };

  const Cuts cuts_;
  PerWorker<Part> parts_;
};

// A distributed sample sort. The keys are cut into ranges that sort in the cache, and each worker gives `out` its
// ranges in order; no block has rows of two. Equal keys come in any order, so a caller that cares ends its keys with a
// position.
class Sort final : public Stage {
 public:
  // Who gets which ranges. Workers that take turns can all work on a result that is used from its start.
  enum class Ranges : uint8_t {
    kByWorker,  // They ascend with the workers' numbers.
    kByRank,    // They ascend with the ranks, whose workers take turns.
    kInTurn,
  };

  // Collective. Empties `in`. Rows with keys before `first_key` are left out.
  Sort(Runtime runtime, UnsortedRows& in, Ranges ranges, RowSink& out, std::string first_key = {});

  Task Run(Worker& worker) override;
  bool Serve(Worker& worker) override { return partitions_.Serve(worker); }

  // For whoever is shown the result's keys in order, or at least the first of each block: whether this one begins a new
  // range. If so, every earlier row has a smaller key.
  bool BeginsRange(std::string_view key);

 private:
  struct Plan {
    int64_t ranges_per_worker;
    uint64_t range_bytes;
  };

  Buffer ChooseSplitters(std::string_view reports);
  std::vector<int> PartitionsOfRanges(int ranges_per_worker);
  void SendToRanges(Worker& worker);

  Cluster& cluster_;
  UnsortedRows& in_;
  const Ranges ranges_;
  RowSink& out_;
  const std::string first_key_;
  SortedPartitions partitions_;
  Tree splitters_;
  size_t next_splitter_ = sizeof(Plan);  // Its place in the announcement.
};

}  // namespace muster

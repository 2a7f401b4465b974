#pragma once

#include <list>
#include <memory>

#include "ops/rows/merger.h"
#include "ops/rows/row_log.h"
#include "ops/rows/sort_buffer.h"

namespace muster {

// Sorts any number of rows by key, within the budget; equal keys keep their order. It never waits for other workers,
// so a stage may use it while serving. One thread at a time.
class Sorter {
 public:
  // What becomes of its memory after the last row. It can be used again either way.
  enum class Memory : bool { kReleased, kKept };

  explicit Sorter(Runtime runtime, Memory memory = Memory::kReleased)
      : runtime_(runtime), memory_(memory), buffer_(runtime.cluster.budget()) {}

  void Add(Worker& worker, std::string_view block);
  bool empty() const { return buffer_.empty() && runs_.empty(); }

  // Ends the adding. Next may be called from here on.
  void Sort(Worker& worker);

  // The next row, valid until the next call.
  std::optional<Row> Next(Worker& worker) {
    if (next_ < buffer_.size()) [[likely]]
      return buffer_[next_++];
    return NextMerged(worker);
  }

  // After Sort: whether the rows were too many to sort at once.
  bool merges() const { return merge_ != nullptr; }

  void Release() { buffer_.Release(); }

 private:
  // Merges sorted runs, and frees them as it goes.
  class RunMerge {
   public:
    explicit RunMerge(std::list<RowLog> runs)
        : runs_(std::move_iterator(runs.begin()), std::move_iterator(runs.end())),
          blocks_(runs_.size()),
          merger_(runs_.size()) {}

    std::optional<Row> Next(Worker& worker) {
      while (const std::optional<size_t> run = merger_.hungry())
        merger_.Feed(runs_[*run].TakeBlock(worker, blocks_[*run]));
      return merger_.done() ? std::nullopt : std::optional(merger_.Pop());
    }

   private:
    std::vector<RowLog> runs_;
    std::vector<Buffer> blocks_;
    Merger merger_;
  };

  void WriteRun(Worker& worker);
  void ReduceRuns(Worker& worker);
  std::optional<Row> NextMerged(Worker& worker);

  Runtime runtime_;
  Memory memory_;
  SortBuffer buffer_;
  size_t next_ = 0;
  std::list<RowLog> runs_;  // Oldest first.
  std::unique_ptr<RunMerge> merge_;
};

}  // namespace muster

#pragma once

#include <list>
#include <memory>

#include "ops/merger.h"
#include "ops/row_log.h"
#include "ops/sort_buffer.h"

namespace muster {

// Sorts any number of rows by key, within the budget; equal keys keep their order. It never waits for other workers,
// so a stage may use it while serving. One thread at a time.
class Sorter {
 public:
  explicit Sorter(Runtime runtime) : runtime_(runtime), buffer_(runtime.cluster.budget()) {}

  void Add(Worker& worker, std::string_view block);
  bool empty() const { return buffer_.empty() && runs_.empty(); }

  // Ends the adding. Next may be called from here on.
  void Sort(Worker& worker);

  // The next row, valid until the next call. After the last, the sorter's memory is released.
  std::optional<Row> Next(Worker& worker) {
    if (next_ < buffer_.size()) [[likely]]
      return buffer_[next_++];
    return NextMerged(worker);
  }

 private:
  // Merges sorted runs, and owns them meanwhile.
  class RunMerge {
   public:
    explicit RunMerge(std::list<RowLog> runs)
        : runs_(std::move(runs)), readers_(runs_.begin(), runs_.end()), merger_(runs_.size()) {}

    std::optional<Row> Next(Worker& worker) {
      while (const std::optional<size_t> run = merger_.hungry()) merger_.Feed(readers_[*run].NextBlock(worker));
      return merger_.done() ? std::nullopt : std::optional(merger_.Pop());
    }

   private:
    std::list<RowLog> runs_;
    std::vector<RowLog::Reader> readers_;
    Merger merger_;
  };

  void WriteRun(Worker& worker);
  void ReduceRuns(Worker& worker);
  std::optional<Row> NextMerged(Worker& worker);

  Runtime runtime_;
  SortBuffer buffer_;
  size_t next_ = 0;
  std::list<RowLog> runs_;  // Oldest first.
  std::unique_ptr<RunMerge> merge_;
};

}  // namespace muster

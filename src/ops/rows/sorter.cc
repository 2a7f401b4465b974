#include "ops/rows/sorter.h"

namespace muster {

void Sorter::Add(Worker& worker, std::string_view block) {
  if (buffer_.Add(block)) return;
  WriteRun(worker);
  MUSTER_CHECK(buffer_.Add(block));
}

void Sorter::WriteRun(Worker& worker) {
  const PhaseScope phase(worker.recorder(), Phase::kSort);
  buffer_.Sort();
  RowLog& run = runs_.emplace_back(runtime_);
  for (size_t i = 0; i < buffer_.size(); ++i) run.Add(worker, buffer_[i].bytes());
  run.Seal(worker);
  buffer_.Clear();
}

void Sorter::Sort(Worker& worker) {
  const PhaseScope phase(worker.recorder(), Phase::kSort);
  if (runs_.empty()) return buffer_.Sort();
  WriteRun(worker);
  buffer_.Release();
  ReduceRuns(worker);
  merge_ = std::make_unique<RunMerge>(std::exchange(runs_, {}));
}

// A merge holds a block of each run. While that is too much, neighbouring runs are merged into one.
void Sorter::ReduceRuns(Worker& worker) {
  size_t largest_block = 1;
  for (const RowLog& run : runs_) largest_block = std::max(largest_block, run.largest_block());
  const size_t fan_in = std::max<size_t>(2, 2 * runtime_.cluster.budget().floor() / largest_block);

  for (auto first = runs_.begin(); runs_.size() > fan_in;) {
    const size_t count = std::min(fan_in, runs_.size() - fan_in + 1);
    if (static_cast<size_t>(std::distance(first, runs_.end())) < count) first = runs_.begin();
    const auto last = std::next(first, static_cast<ptrdiff_t>(count));
    std::list<RowLog> group;
    group.splice(group.end(), runs_, first, last);
    RunMerge merge(std::move(group));
    RowLog& merged = *runs_.emplace(last, runtime_);
    for (size_t rows = 1; const std::optional<Row> row = merge.Next(worker); ++rows) {
      merged.Add(worker, row->bytes());
      if (rows % 65536 == 0) runtime_.cluster.network().ThrowIfCancelled();
    }
    merged.Seal(worker);
    first = last;
  }
}

std::optional<Row> Sorter::NextMerged(Worker& worker) {
  if (merge_) {
    if (const std::optional<Row> row = merge_->Next(worker)) return row;
  }
  merge_.reset();
  memory_ == Memory::kKept ? buffer_.Clear() : buffer_.Release();
  next_ = 0;
  return std::nullopt;
}

}  // namespace muster

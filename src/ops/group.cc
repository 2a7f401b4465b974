#include "ops/group.h"

namespace muster {

bool GroupReader::NextGroup() {
  if (std::exchange(started_, true)) {
    while (Next()) {
    }
  }
  if (!row_) return false;
  key_.Clear();
  key_.Append(group_of_(row_->key()));
  return true;
}

Group::Group(Runtime runtime, Consumer& consumer, Order order, KeyNames names)
    : Operator(runtime.cluster),
      consumer_(consumer),
      names_(std::move(names)),
      samples_(runtime.cluster.threads(), runtime.cluster),
      partitions_(runtime,
                  order == Order::kByKey ? 1 : Shuffle::AffordablePerWorker(runtime.cluster, kMostHashPartitions)) {}

void Group::Consume(Worker& worker, std::string_view block) {
  const PhaseScope phase(worker.recorder(), Phase::kSend);
  KeySample& sample = samples_[worker];
  Shuffle& shuffle = partitions_.shuffle();
  for (const Row row : Rows(block)) {
    const std::string_view group = GroupOf(row.key());
    sample.Add(group);
    shuffle.Send(worker, shuffle.PartitionOf(group), row);
  }
}

Task Group::Run(Worker& worker) {
  co_await InputEnd(worker);
  samples_[worker].Report(worker, names_, false);
  co_await partitions_.Finish(worker);
  for (int partition = 0; partition < partitions_.shuffle().per_worker(); ++partition) {
    GroupReader groups(worker, partitions_.Sort(worker, partition), GroupOf);
    while (groups.NextGroup()) consumer_.Take(worker, groups);
    worker.counters().grouped_rows += groups.rows();
  }
  partitions_.Release(worker);
  consumer_.Finish(worker);
}

}  // namespace muster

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

Group::Group(Runtime runtime, Consumer& consumer, KeyNames names)
    : Operator(runtime.cluster),
      consumer_(consumer),
      names_(std::move(names)),
      samples_(runtime.cluster.threads(), runtime.cluster),
      sorters_(runtime.cluster.threads(), runtime),
      shuffle_(runtime.cluster),
      tree_(runtime.cluster.network(), runtime.cluster.threads(), 0) {}

void Group::Consume(Worker& worker, std::string_view block) {
  const PhaseScope phase(worker.recorder(), Phase::kSend);
  KeySample& sample = samples_[worker];
  for (const Row row : Rows(block)) {
    const std::string_view group = GroupOf(row.key());
    sample.Add(group);
    shuffle_.Send(worker, shuffle_.OwnerOf(group), row);
  }
}

bool Group::Serve(Worker& worker) {
  return shuffle_.Serve(worker, [&](std::string_view block) { sorters_[worker].Add(worker, block); });
}

Task Group::Run(Worker& worker) {
  co_await InputEnd(worker);
  samples_[worker].Report(worker, names_, false);
  co_await shuffle_.Flush(worker);
  co_await tree_.Barrier(worker);
  sorters_[worker].Sort(worker);
  GroupReader groups(worker, sorters_[worker], GroupOf);
  while (groups.NextGroup()) consumer_.Take(worker, groups);
  worker.counters().grouped_rows += groups.rows();
  consumer_.Finish(worker);
}

}  // namespace muster

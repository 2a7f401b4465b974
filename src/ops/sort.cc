#include "ops/sort.h"

#include <algorithm>

#include "ops/group.h"

namespace muster {

Sort::Sort(Runtime runtime, RowSink& out, Cuts cuts)
    : Operator(runtime.cluster),
      cluster_(runtime.cluster),
      out_(out),
      cuts_(cuts),
      parts_(cluster_.threads(), runtime),
      shuffle_(cluster_),
      splitters_(cluster_.network(), cluster_.threads(), 0),
      all_sent_(cluster_.network(), cluster_.threads(), 0) {}

void Sort::Consume(Worker& worker, std::string_view block) {
  Part& part = parts_[worker];
  if (cluster_.workers() == 1) return part.sorter.Add(worker, block);
  for (const Row row : Rows(block)) part.sample.Add(cuts_ == Cuts::kByGroup ? GroupOf(row.key()) : row.key());
  part.unsent.Add(worker, block);
}

bool Sort::Serve(Worker& worker) {
  return shuffle_.Serve(worker, [&](std::string_view block) { parts_[worker].sorter.Add(worker, block); });
}

Task Sort::Run(Worker& worker) {
  Part& part = parts_[worker];
  co_await InputEnd(worker);
  Buffer samples;
  part.sample.AppendTo(samples);
  Task agree =
      splitters_.Decide(worker, std::move(samples), [this](std::string_view all) { return ChooseSplitters(all); });
  co_await agree;
  SendToRanges(worker);
  co_await shuffle_.Flush(worker);
  co_await all_sent_.Barrier(worker);

  part.sorter.Sort(worker);
  RowWriter writer(cluster_, out_);
  while (const std::optional<Row> row = part.sorter.Next(worker)) {
    writer.Add(worker, *row);
    if (writer.block().empty()) co_await writer.Pause(worker);
  }
  writer.Finish(worker);
}

// The first key of each range but the first.
Buffer Sort::ChooseSplitters(std::string_view samples) const {
  const std::vector<KeySample::Weighted> keys = KeySample::Merge(samples);
  double total = 0;
  for (const KeySample::Weighted& key : keys) total += key.rows;
  Buffer splitters;
  double before = 0;
  int next_range = 1;
  for (const KeySample::Weighted& key : keys) {
    for (; next_range < cluster_.workers() && before >= total * next_range / cluster_.workers(); ++next_range) {
      splitters.PutText(key.key);
    }
    before += key.rows;
  }
  return splitters;
}

void Sort::SendToRanges(Worker& worker) {
  const PhaseScope phase(worker.recorder(), Phase::kSend);
  std::vector<std::string_view> splitters;
  for (ByteReader in(splitters_.announcement()); !in.done();) splitters.push_back(in.GetText());
  parts_[worker].unsent.Drain(worker, [&](std::string_view block) {
    for (const Row row : Rows(block)) {
      const auto range = std::upper_bound(splitters.begin(), splitters.end(), row.key()) - splitters.begin();
      shuffle_.Send(worker, static_cast<int>(range), row);
    }
  });
}

}  // namespace muster

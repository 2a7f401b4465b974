#include "ops/top_k.h"

namespace muster {
namespace {

// The filter compares only this much of a key, which bounds its memory. Rows that agree that far all pass.
constexpr size_t kFilterKeyBytes = 32;
constexpr size_t kFilterBytesPerRow = sizeof(std::string) + 2 * kFilterKeyBytes;

}  // namespace

uint64_t TopK::Ranking::PlaceOf(Row row) {
  ++seen_;
  const std::string_view tie = row.key().substr(0, tie_bytes_);
  if (tie_bytes_ == 0 || place_ == 0 || tie != last_) {
    place_ = seen_;
    last_ = tie;
  }
  return place_;
}

TopK::TopK(Runtime runtime, Limit limit, Take take)
    : CondensingOperator(runtime.cluster),
      runtime_(runtime),
      limit_(limit),
      candidates_(runtime.cluster.threads(), runtime),
      final_ranking_(limit.tie_bytes),
      gather_(runtime, [this, take = std::move(take)](Worker& worker, Row row) {
        if (const uint64_t place = final_ranking_.PlaceOf(row); place <= limit_.k) take(worker, place, row);
      }) {}

void TopK::Filter(Worker& worker, std::string_view block, bool copies) {
  const PhaseScope phase(worker.recorder(), Phase::kSort);
  Candidates& candidates = candidates_[worker];
  const auto keep = [&](std::string_view rows) {
    if (copies) Copy(worker, rows);
    candidates.sorter.Add(worker, rows);
  };
  if (limit_.k > runtime_.cluster.budget().floor() / kFilterBytesPerRow) return keep(block);
  for (const Row row : Rows(block)) {
    if (MayPlace(candidates, row)) keep(row.bytes());
  }
}

bool TopK::MayPlace(Candidates& candidates, Row row) const {
  const size_t compared = limit_.tie_bytes > 0 ? std::min(limit_.tie_bytes, kFilterKeyBytes) : kFilterKeyBytes;
  const std::string_view start = row.key().substr(0, compared);
  if (candidates.best.size() == limit_.k) {
    if (limit_.k == 0) return false;
    if (const int order = start.compare(candidates.best.top()); order >= 0) return order == 0;
    candidates.best.pop();
  }
  candidates.best.emplace(start);
  return true;
}

Task TopK::Run(Worker& worker) {
  co_await InputEnd(worker);
  co_await SendBest(worker);
  co_await gather_.Run(worker);
}

Task TopK::SendBest(Worker& worker) {
  Sorter& sorter = candidates_[worker].sorter;
  sorter.Sort(worker);
  RowWriter writer(runtime_.cluster, gather_);
  Ranking ranking(limit_.tie_bytes);
  while (const std::optional<Row> row = sorter.Next(worker)) {
    if (ranking.PlaceOf(*row) > limit_.k) break;
    writer.Add(worker, *row);
    if (writer.block().empty()) co_await writer.Pause(worker);
  }
  writer.Finish(worker);
}

}  // namespace muster

#include "flow/kept.h"

#include "cluster/collectives.h"
#include "exec/graph.h"
#include "ops/sort.h"

namespace muster {
namespace {

constexpr size_t kLongestPosition = 64;

}  // namespace

void detail::Kept::Consume(Worker& worker, std::string_view block) {
  for (const Row row : Rows(block)) has_long_positions_[worker] |= row.key().size() > kLongestPosition;
  rows_->Consume(worker, block);
}

void detail::Kept::ShortenPositions() {
  Cluster& cluster = runtime_.cluster;
  uint64_t long_here = 0;
  for (int thread = 0; thread < cluster.threads(); ++thread) long_here += has_long_positions_.at(thread) ? 1 : 0;
  if (AllSum(cluster.network(), cluster.worker(0), {long_here}).front() == 0) return;

  const std::unique_ptr<KeptRows> old = std::exchange(rows_, std::make_unique<KeptRows>(runtime_));
  PerWorker<uint64_t> counts(cluster.threads(), 0);
  const auto renumber = [&](Worker& worker, Row row, RowWriter& out) {
    const std::array position = {BigEndian(static_cast<uint64_t>(worker.id())), BigEndian(counts[worker]++)};
    out.Add(worker, BytesOf(position), row.value());
  };
  Graph graph(runtime_);
  auto& unsorted = graph.Add<UnsortedRows>(runtime_);
  graph.Add<Sort>(runtime_, unsorted, Sort::Ranges::kByWorker, graph.Add<Transform>(cluster, renumber, *rows_));
  AddReplay(graph, *old, unsorted);
  graph.Run();
}

}  // namespace muster

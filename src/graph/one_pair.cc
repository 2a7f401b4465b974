#include "graph/one_pair.h"

#include <fmt/core.h>

#include "cluster/collectives.h"
#include "ops/aggregate.h"

namespace muster::graph {
namespace {

[[noreturn]] void FailUnknown(const std::string& user) {
  throw Error(fmt::format("the graph has no user {}", Excerpt(user)));
}

template <class Id>
void AddCount(Worker& worker, Id a, Id b, uint64_t count, const LineStyle& style, RowWriter& out) {
  Buffer key;
  SetLineKey(key, a, b);
  Buffer value;
  value.Put(Piece::kCount);
  value.Put(count);
  style.AppendHead(value, a, b);
  out.Add(worker, key.view(), value.view());
}

}  // namespace

template <class Id>
void RunOnePair(Graph& graph, EdgeStore& edges, const Census& census, bool directed,
                const std::array<std::string, 2>& users, const LineStyle& style, RowSink& out) {
  std::array<Id, 2> ids{};
  for (size_t i = 0; i < ids.size(); ++i) {
    const std::optional<Id> id = ParseId<Id>(census, users[i]);
    if (!id) FailUnknown(users[i]);
    ids[i] = *id;
  }
  const Id a = std::min(ids[0], ids[1]);
  const Id b = std::max(ids[0], ids[1]);

  // A row for each user that either follows, with how often each does.
  using Follows = std::array<uint64_t, 2>;
  const auto make_pieces = [&](Worker& worker, Row row, RowWriter& pieces) {
    std::string_view rest = row.key();
    const Id followee = TakeIdKey<Id>(rest);
    const auto follows = Load<Follows>(row.value().data());
    if (followee == a) AddCount(worker, a, b, 0, style, pieces);
    if (follows[0] == 0 || follows[1] == 0) return;
    AddCount(worker, a, b, 1, style, pieces);
    Buffer key;
    SetLineKey<Id>(key, a, b, followee);
    Buffer value;
    value.Put(Piece::kNames);
    value.Put(' ');
    style.AppendName(value, followee, true);
    pieces.Add(worker, key.view(), value.view());
  };
  Cluster& cluster = graph.cluster();
  auto& followees = graph.Add<Aggregate>(graph.runtime(), graph.Add<SumCombiner>(2), graph.NextResultRank(),
                                         graph.Add<Transform>(cluster, make_pieces, out));

  std::array<std::atomic<uint64_t>, 2> seen{};
  graph.Add<Produce>([&](Worker& worker) {
    RowWriter writer(cluster, followees);
    Buffer key;
    const auto add = [&](Id followee, Follows follows) {
      key.Clear();
      PutIdKey(key, followee);
      writer.Add(worker, key.view(), BytesOf(follows));
    };
    if (worker.id() == 0) add(a, {});  // So that there is a line even with no mutual friend.
    edges.Drain<Id>(worker, census, [&](std::span<const Id> rows) {
      for (size_t at = 0; at < rows.size(); ++at) {
        if (rows[at] != a && rows[at] != b) continue;
        const size_t which = rows[at] == ids[0] ? 0 : 1;
        seen[which] = 1;
        if (at % 2 == 0 || !directed) add(rows[at ^ 1], {1 - which, which});
      }
    });
    writer.Finish(worker);
  });
  graph.Run();

  const std::vector<uint64_t> anywhere = AllSum(cluster.network(), cluster.worker(0), {seen[0], seen[1]});
  for (size_t i = 0; i < ids.size(); ++i) {
    if (anywhere[i] == 0) FailUnknown(users[i]);
  }
}

#define MUSTER_INSTANTIATE(Id)                                                                             \
  template void RunOnePair<Id>(Graph&, EdgeStore&, const Census&, bool, const std::array<std::string, 2>&, \
                               const LineStyle&, RowSink&);
MUSTER_FOR_EACH_ID_TYPE(MUSTER_INSTANTIATE)
#undef MUSTER_INSTANTIATE

}  // namespace muster::graph

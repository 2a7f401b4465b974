#include "graph/list_join.h"

#include "cluster/collectives.h"
#include "cluster/tree.h"
#include "exec/graph.h"
#include "ops/shuffle.h"

namespace muster::graph {
namespace {

// Sends each list to the ranks that need it, under its segment's key.
template <class Id>
class SendLists final : public Stage {
 public:
  using Need = ListJoin<Id>::Need;

  SendLists(Cluster& cluster, Adjacency<Id>& adjacency, Need need, PerWorker<Sorter>& received)
      : cluster_(cluster),
        adjacency_(adjacency),
        need_(need),
        received_(received),
        shuffle_(cluster),
        all_sent_(cluster.network(), cluster.threads(), 0) {}

  // At most what the lists that this rank received take up once they are loaded.
  uint64_t resident_bytes() const { return resident_bytes_; }

  Task Run(Worker& worker) override {
    SendOwn(worker);
    co_await shuffle_.Flush(worker);
    co_await all_sent_.Barrier(worker);
    received_[worker].Sort(worker);
  }

  bool Serve(Worker& worker) override {
    return shuffle_.Serve(worker, [&](int /*own_partition*/, Buffer parcel) {
      const std::string_view block = parcel.view();
      resident_bytes_ += block.size() + (TextId<Id> ? sizeof(Id) * std::count(block.begin(), block.end(), '\0') : 0);
      received_[worker].Add(worker, block);
    });
  }

 private:
  void SendOwn(Worker& worker) {
    const PhaseScope phase(worker.recorder(), Phase::kSend);
    Segment<Id> segment;
    Array<Id> scratch;
    Buffer list;
    Buffer shipped;
    std::vector<int> ranks;
    adjacency_.segments[worker].ForEachBlock(worker, [&](std::string_view block) {
      for (const Row row : Rows(block)) {
        segment.Decode(row);
        list.Clear();
        EncodeIds(segment.Linked(need_ == Need::kFriendsFollowees ? kFollows : kFollowedBy, scratch), list);
        if (list.empty()) continue;
        shipped.Clear();
        AppendRow(shipped, row.key(), list.view());
        FindRanksInNeed(segment, scratch, ranks);
        for (const int rank : ranks) {
          const int first = cluster_.FirstWorkerOf(rank);
          shuffle_.Send(worker, first + worker.thread() % (cluster_.FirstWorkerOf(rank + 1) - first),
                        Row(shipped.data()));
        }
      }
    });
  }

  void FindRanksInNeed(const Segment<Id>& segment, Array<Id>& scratch, std::vector<int>& ranks) const {
    ranks.clear();
    if (segment.of_hub()) {  // Its neighbours are on nearly every rank, and mostly in other segments.
      for (int rank = 0; rank < cluster_.ranks(); ++rank) ranks.push_back(rank);
      return;
    }
    const bool for_pairs = need_ == Need::kFriendsFollowees;
    Buffer key;
    for (const Id neighbour : segment.Linked(for_pairs ? kFriend : kFollowedBy, scratch)) {
      if (for_pairs && adjacency_.Handles(segment.user(), false, neighbour)) continue;
      key.Clear();
      PutIdKey(key, neighbour);
      const int rank = cluster_.RankOf(shuffle_.PartitionOf(key.view()));
      const auto place = std::lower_bound(ranks.begin(), ranks.end(), rank);
      if (place == ranks.end() || *place != rank) ranks.insert(place, rank);
      if (std::ssize(ranks) == cluster_.ranks()) return;
    }
  }

  Cluster& cluster_;
  Adjacency<Id>& adjacency_;
  const Need need_;
  PerWorker<Sorter>& received_;
  std::atomic<uint64_t> resident_bytes_ = 0;
  Shuffle shuffle_;
  Tree all_sent_;
};

}  // namespace

template <class Id>
void ResidentLists<Id>::Clear() {
  users_.Clear();
  entries_.Clear();
  starts_.Clear();
  starts_.Push(0);
}

template <class Id>
void ResidentLists<Id>::Add(Row row) {
  std::string_view key = row.key();
  users_.Push(TakeIdKey<Id>(key));
  entries_.AppendEncoded(row.value());
  starts_.Push(entries_.size());
}

template <class Id>
ListJoin<Id>::ListJoin(Runtime runtime, Adjacency<Id>& adjacency, Need need)
    : cluster_(runtime.cluster),
      adjacency_(adjacency),
      // Most of the half of the budget that spilling operators never get.
      most_bytes_(cluster_.budget().limit() / 16 * 5),
      received_(cluster_.threads(), runtime),
      merger_(cluster_.threads()),
      reservation_(cluster_.budget()) {
  Graph graph(runtime);
  const auto& send = graph.Add<SendLists<Id>>(cluster_, adjacency, need, received_);
  graph.Run();
  single_pass_ =
      AllSum(cluster_.network(), cluster_.worker(0), {send.resident_bytes() > most_bytes_ ? 1U : 0U})[0] == 0;
}

// Returns whether lists are left for another pass.
template <class Id>
bool ListJoin<Id>::LoadPass(Worker& worker) {
  const PhaseScope phase(worker.recorder(), Phase::kReceive);
  lists_.Clear();
  while (true) {
    while (const std::optional<size_t> thread = merger_.hungry()) {
      const std::optional<Row> row = received_.at(static_cast<int>(*thread)).Next(worker);
      merger_.Feed(row ? row->bytes() : std::string_view());
    }
    if (merger_.done() || (!single_pass_ && lists_.bytes() >= most_bytes_)) break;
    lists_.Add(merger_.Pop());
  }
  reservation_.Resize(lists_.bytes());
  return !merger_.done();
}

template <class Id>
Task ListJoin<Id>::Run(Worker& worker, ListVisitor<Id>& visitor) {
  Segment<Id> segment;
  for (uint64_t pass = 0;; ++pass) {
    if (worker.thread() == 0) {
      co_await Until([&] { return visits_ended_ == pass * cluster_.threads(); });
      last_pass_ = !LoadPass(worker);
      ++passes_loaded_;
      cluster_.network().Notify();
    }
    co_await Until([&] { return passes_loaded_ > pass; });

    const RowLog& own = adjacency_.segments[worker];
    Buffer loaded;
    for (size_t block = 0; block < own.blocks(); ++block) {
      for (const Row row : Rows(own.Block(worker, block, loaded))) {
        segment.Decode(row);
        visitor.Visit(worker, segment, lists_);
        if (!visitor.Ready(worker)) co_await Until([&] { return visitor.Ready(worker); });
      }
      worker.Poll();
    }
    if (last_pass_) break;
    ++visits_ended_;
    cluster_.network().Notify(0);
  }
  visitor.Finish(worker);
}

#define MUSTER_INSTANTIATE(Id)      \
  template class ResidentLists<Id>; \
  template class ListJoin<Id>;
MUSTER_FOR_EACH_ID_TYPE(MUSTER_INSTANTIATE)
#undef MUSTER_INSTANTIATE

}  // namespace muster::graph

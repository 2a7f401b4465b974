#include "graph/mutual.h"

#include <map>

#include "cluster/collectives.h"

namespace muster::graph {
namespace {

// One worker's walk over the pairs that it handles.
template <class Id>
class PairFinder {
 public:
  // Gets the other user, and the indexes in followees() of those whom both follow.
  using Found = FunctionRef<void(Id other, std::span<const uint32_t> mutual)>;

  explicit PairFinder(Adjacency<Id>& adjacency) : adjacency_(adjacency) {}

  // Returns whether the segment has any pair in this pass.
  bool Prepare(Worker& worker, const Segment<Id>& segment, const ResidentLists<Id>& lists) {
    user_ = segment.user();
    followees_ = segment.Linked(kFollows, followee_scratch_);
    others_.Clear();
    if (followees_.empty()) return false;
    const std::span<const Id> friends =
        segment.of_hub() ? HubFriendsOfHub(worker) : segment.Linked(kFriend, friend_scratch_);
    std::span<const Id> candidates = lists.Within(friends);
    if (adjacency_.hubs.empty()) candidates = candidates.subspan(LowerBound(candidates, user_));
    for (const Id other : candidates) {
      if (adjacency_.hubs.empty() || adjacency_.Handles(user_, segment.of_hub(), other)) others_.Push({other, 0});
    }
    // Finding all the lists first lets their cache misses overlap.
    for (Other& other : others_) other.list = LowerBound(lists.users(), other.id);
    for (const Other& other : others_) Prefetch(lists.ListAt(other.list).data());
    return !others_.empty();
  }

  std::span<const Id> followees() const { return followees_; }

  // With `only_above`, mutual friends count only if they are larger than both of the pair.
  void ForEachPair(const ResidentLists<Id>& lists, bool only_above, Found found) {
    mutual_.Resize(followees_.size() + 8);
    const std::span<const Id> users = lists.users();
    for (const Other& other : others_) {
      const Id floor = std::max(user_, other.id);
      const std::span<const Id> ours = followees_.subspan(only_above ? LowerBound(followees_, floor) : 0);
      size_t count = 0;
      for (size_t list = FirstOverlapping(lists, other); list < users.size() && users[list] == other.id; ++list) {
        std::span<const Id> theirs = lists.ListAt(list);
        if (theirs.front() > followees_.back()) break;
        if (only_above) theirs = theirs.subspan(LowerBound(theirs, floor));
        count += Intersect(ours, theirs, &mutual_[count]);
      }
      found(other.id, {mutual_.data(), count});
    }
  }

 private:
  struct Other {
    Id id;
    size_t list;
  };

  // A hub's list may have many parts.
  size_t FirstOverlapping(const ResidentLists<Id>& lists, const Other& other) const {
    const std::span<const Id> users = lists.users();
    size_t first = other.list;
    if (first + 1 == users.size() || users[first + 1] != other.id) return first;
    for (size_t last = users.size(); first < last;) {
      const size_t middle = (first + last) / 2;
      if (users[middle] == other.id && lists.ListAt(middle).back() < followees_.front()) {
        first = middle + 1;
      } else {
        last = middle;
      }
    }
    return first;
  }

  // Each of a hub's segments must meet all the hubs that are its friends, and those lie in its other segments too.
  std::span<const Id> HubFriendsOfHub(Worker& worker) {
    if (hub_friends_.empty()) {
      Segment<Id> segment;
      Array<Id> scratch;
      adjacency_.segments[worker].ForEachBlock(worker, [&](std::string_view block) {
        for (const Row row : Rows(block)) {
          segment.Decode(row);
          if (!segment.of_hub()) continue;
          IdArray<Id>& friends = hub_friends_[LowerBound(adjacency_.hubs.view(), segment.user())];
          for (const Id other : segment.Linked(kFriend, scratch)) {
            if (adjacency_.Handles(segment.user(), true, other)) friends.Push(other);
          }
        }
      });
    }
    return hub_friends_[LowerBound(adjacency_.hubs.view(), user_)].view();
  }

  Adjacency<Id>& adjacency_;
  Id user_{};
  std::span<const Id> followees_;
  Array<Id> followee_scratch_;
  Array<Id> friend_scratch_;
  Array<Other> others_;
  Array<uint32_t> mutual_;
  std::map<size_t, IdArray<Id>> hub_friends_;  // By place among the hubs.
};

// The names of a list, spelt once, to be copied into all the lines that have them.
class Names {
 public:
  template <class Id>
  void Spell(std::span<const Id> ids, const LineStyle& style) {
    text_.Clear();
    starts_.Resize(ids.size() + 1);
    longest_ = 0;
    starts_[0] = 0;
    for (size_t i = 0; i < ids.size(); ++i) {
      text_.Put(' ');
      style.AppendName(text_, ids[i], true);
      starts_[i + 1] = text_.size();
      longest_ = std::max<size_t>(longest_, starts_[i + 1] - starts_[i]);
    }
  }

  // Leaves out the first `skip` bytes.
  void AppendTo(Buffer& out, std::span<const uint32_t> indexes, size_t skip) const {
    constexpr size_t kShort = 32;
    if (longest_ > kShort) {
      for (const uint32_t i : indexes) {
        out.Append(text_.view().substr(starts_[i], starts_[i + 1] - starts_[i]).substr(std::exchange(skip, 0)));
      }
      return;
    }
    // Copying too much, into the padding if need be, is quicker than copying exactly.
    char* at = out.Extend(indexes.size() * longest_);
    const char* const text = text_.data();
    const uint32_t* const starts = starts_.data();
    for (const uint32_t i : indexes) {
      const size_t start = starts[i] + std::exchange(skip, 0);
      const size_t size = starts[i + 1] - start;
      std::memcpy(at, text + start, kShort);
      at += size;
    }
    out.Resize(at - out.data());
  }

 private:
  Buffer text_;
  Array<uint32_t> starts_;
  size_t longest_ = 0;
};

template <class Id>
class LineMaker {
 public:
  LineMaker(Cluster& cluster, Adjacency<Id>& adjacency, bool single_pass, const LineStyle& style, RowSink& sink)
      : out(cluster, sink),
        adjacency_(adjacency),
        single_pass_(single_pass),
        style_(style),
        row_bytes_(cluster.sizing().block_bytes),
        finder_(adjacency) {}

  void Visit(Worker& worker, const Segment<Id>& segment, const ResidentLists<Id>& lists) {
    if (!finder_.Prepare(worker, segment, lists)) return;
    names_.Spell(finder_.followees(), style_);
    const Id user = segment.user();
    finder_.ForEachPair(lists, false, [&](Id other, std::span<const uint32_t> mutual) {
      const auto [a, b] = std::minmax(user, other);
      if (segment.of_hub() || (!single_pass_ && adjacency_.IsHub(other))) {
        // A line needs one piece even if it is empty, but not one from every pass.
        if (!mutual.empty() || lists.Spans(other, user)) AddPieces(worker, a, b, mutual);
        return;
      }
      // A user's lines share a row, but a hub's line must be free to sort among the hub's others.
      if (value_.empty()) {
        SetLineKey(key_, a, b);
        value_.Put(Piece::kLines);
      }
      style_.AppendHead(value_, a, b);
      names_.AppendTo(value_, mutual, style_.BeginNames(value_, mutual.size()));
      style_.EndLine(value_, mutual.size());
      if (other < user || value_.size() >= row_bytes_) EndRow(worker);
    });
    EndRow(worker);
  }

  RowWriter out;

 private:
  void AddPieces(Worker& worker, Id a, Id b, std::span<const uint32_t> mutual) {
    EndRow(worker);
    SetLineKey(key_, a, b);
    value_.Put(Piece::kCount);
    value_.Put<uint64_t>(mutual.size());
    style_.AppendHead(value_, a, b);
    EndRow(worker);
    if (mutual.empty()) return;
    SetLineKey<Id>(key_, a, b, finder_.followees()[mutual.front()]);
    value_.Put(Piece::kNames);
    names_.AppendTo(value_, mutual, 0);
    EndRow(worker);
  }

  void EndRow(Worker& worker) {
    if (!value_.empty()) out.Add(worker, key_.view(), value_.view());
    value_.Clear();
  }

  Adjacency<Id>& adjacency_;
  const bool single_pass_;
  const LineStyle& style_;
  const size_t row_bytes_;
  PairFinder<Id> finder_;
  Names names_;
  Buffer key_;
  Buffer value_;
};

template <class Id>
class Lister final : public ListVisitor<Id> {
 public:
  Lister(Cluster& cluster, Adjacency<Id>& adjacency, bool single_pass, const LineStyle& style, RowSink& out)
      : makers_(cluster.threads(), cluster, adjacency, single_pass, style, out) {}

  void Visit(Worker& worker, const Segment<Id>& segment, const ResidentLists<Id>& lists) override {
    makers_[worker].Visit(worker, segment, lists);
  }
  bool Ready(Worker& worker) override { return makers_[worker].out.Ready(worker); }
  void Finish(Worker& worker) override { makers_[worker].out.Finish(worker); }

 private:
  PerWorker<LineMaker<Id>> makers_;
};

template <class Id>
class Counter final : public ListVisitor<Id> {
 public:
  Counter(Cluster& cluster, Adjacency<Id>& adjacency, bool only_above)
      : only_above_(only_above), finders_(cluster.threads(), adjacency), counts_(cluster.threads(), 0) {}

  void Visit(Worker& worker, const Segment<Id>& segment, const ResidentLists<Id>& lists) override {
    PairFinder<Id>& finder = finders_[worker];
    uint64_t& count = counts_[worker];
    if (!finder.Prepare(worker, segment, lists)) return;
    finder.ForEachPair(lists, only_above_, [&](Id, std::span<const uint32_t> mutual) { count += mutual.size(); });
  }
  void Finish(Worker& worker) override { total += counts_[worker]; }

  std::atomic<uint64_t> total = 0;

 private:
  const bool only_above_;
  PerWorker<PairFinder<Id>> finders_;
  PerWorker<uint64_t> counts_;
};

}  // namespace

template <class Id>
void AddMutualLines(Graph& graph, Adjacency<Id>& adjacency, ListJoin<Id>& join, const LineStyle& style, RowSink& out) {
  graph.Add<VisitLists<Id>>(join, graph.Add<Lister<Id>>(graph.cluster(), adjacency, join.single_pass(), style, out));
}

template <class Id>
uint64_t CountMutual(Runtime runtime, Adjacency<Id>& adjacency, ListJoin<Id>& join, bool directed) {
  // Undirected, a triangle gives each of its three pairs a mutual friend, and need only be found from one of them.
  Counter<Id> counter(runtime.cluster, adjacency, !directed);
  Graph graph(runtime);
  graph.Add<VisitLists<Id>>(join, counter);
  graph.Run();
  return (directed ? 1 : 3) * AllSum(runtime.cluster.network(), runtime.cluster.worker(0), {counter.total})[0];
}

#define MUSTER_INSTANTIATE(Id)                                                                         \
  template void AddMutualLines<Id>(Graph&, Adjacency<Id>&, ListJoin<Id>&, const LineStyle&, RowSink&); \
  template uint64_t CountMutual<Id>(Runtime, Adjacency<Id>&, ListJoin<Id>&, bool);
MUSTER_FOR_EACH_ID_TYPE(MUSTER_INSTANTIATE)
#undef MUSTER_INSTANTIATE

}  // namespace muster::graph

// Each worker sorts its rows in large batches and sends a fragment of a list for each user in a batch. A user's owner
// merges the fragments and cuts the list into segments.
#include "graph/adjacency.h"

#include "base/units.h"
#include "cluster/collectives.h"
#include "exec/graph.h"
#include "ops/group.h"

namespace muster::graph {
namespace {

// Turns one worker's links of one kind into rows: the user's grouped key, then the link and the neighbours.
template <class Id>
class Fragmenter {
 public:
  Fragmenter(Cluster& cluster, Worker& worker, Link link, size_t most_bytes, RowWriter& out)
      : worker_(worker),
        link_(link),
        most_bytes_(most_bytes),
        fragment_bytes_(cluster.sizing().block_bytes),
        reservation_(cluster.budget()),
        out_(out) {}

  void Add(Id user, Id neighbour) {
    pairs_.Push(neighbour);
    pairs_.Push(user);
  }

  void FlushIfFull() {
    reservation_.Resize(pairs_.bytes());
    if (pairs_.bytes() >= most_bytes_) Flush();
  }

  void Flush() {
    const PhaseScope phase(worker_.recorder(), Phase::kSort);
    SortIdPairs(pairs_.span());
    Array<Id> list;
    for (size_t at = 0; at < pairs_.size();) {
      const Id user = pairs_[at + 1];
      list.Clear();
      for (size_t bytes = 0; at < pairs_.size() && pairs_[at + 1] == user && bytes < fragment_bytes_; at += 2) {
        if (!list.empty() && list[list.size() - 1] == pairs_[at]) continue;
        list.Push(pairs_[at]);
        bytes += BytesOfId(pairs_[at]);
      }
      key_.Clear();
      PutIdKey(key_, user);
      EndGroupedKey(key_, key_.size());
      value_.Clear();
      value_.Put(link_);
      EncodeIds<Id>(list, value_);
      out_.Add(worker_, key_.view(), value_.view());
    }
    pairs_.Clear();
  }

 private:
  Worker& worker_;
  const Link link_;
  const size_t most_bytes_;
  const size_t fragment_bytes_;
  Reservation reservation_;
  RowWriter& out_;
  IdArray<Id> pairs_;
  Buffer key_;
  Buffer value_;
};

// One worker's side of merging fragments into segments.
template <class Id>
class SegmentWriter {
 public:
  SegmentWriter(Runtime runtime, bool directed, size_t segment_bytes)
      : runtime_(runtime), directed_(directed), segment_bytes_(segment_bytes) {}

  void Write(Worker& worker, GroupReader& fragments, RowSink& out) {
    worker_ = &worker;
    out_ = &out;
    user_key_ = fragments.key();
    index_ = 0;
    ++nodes;
    std::optional<Sorter> overflow;
    while (const std::optional<Row> fragment = fragments.Next()) {
      IdArray<Id>& ids = gathered_[fragment->value().front() == kFollowedBy ? 1 : 0];
      const size_t before = ids.size();
      ids.AppendEncoded(fragment->value().substr(1));
      MergeIfShort(ids.span(), before);
      if (ids.bytes() > runtime_.cluster.budget().floor() / 2)
        MoveGatheredTo(overflow ? *overflow : overflow.emplace(runtime_));
    }
    if (overflow) {
      MergeSorted(*overflow);
    } else {
      MergeGathered();
    }
    if (index_ > 0) hub_keys.Append(user_key_);
    EndSegment(index_ > 0);
  }

  uint64_t nodes = 0;
  uint64_t follows = 0;
  uint64_t friends = 0;
  Buffer hub_keys;

 private:
  Link LinkOf(size_t side) const { return !directed_ ? kFriend : side == 0 ? kFollows : kFollowedBy; }

  // The vector sort costs a system call for its seed, which a short list cannot repay.
  void MergeIfShort(std::span<Id> ids, size_t middle) {
    constexpr size_t kShort = 1024;
    if (middle == 0 || ids.size() > kShort) return;
    earlier_.Resize(middle);
    std::copy_n(ids.begin(), middle, earlier_.begin());
    for (size_t i = 0, j = middle, to = 0; i < middle; ++to) {
      const bool later = j < ids.size() && ids[j] < earlier_[i];
      ids[to] = later ? ids[j] : earlier_[i];
      i += later ? 0 : 1;
      j += later ? 1 : 0;
    }
  }

  void MergeGathered() {
    for (IdArray<Id>& ids : gathered_) {
      const std::span<Id> all = ids.span();
      if (!std::is_sorted(all.begin(), all.end())) SortIds(all);
      ids.Truncate(std::unique(all.begin(), all.end()) - all.begin());
    }
    const auto& [out, in] = gathered_;
    for (size_t i = 0, j = 0; i < out.size() || j < in.size();) {
      const bool from_out = j == in.size() || (i < out.size() && out[i] <= in[j]);
      const bool from_in = i == out.size() || (j < in.size() && in[j] <= out[i]);
      Add(from_out ? out[i] : in[j], (from_out ? LinkOf(0) : 0) | (from_in ? LinkOf(1) : 0));
      i += from_out ? 1 : 0;
      j += from_in ? 1 : 0;
    }
    for (IdArray<Id>& ids : gathered_) ids.Clear();
  }

  void MoveGatheredTo(Sorter& sorter) {
    for (size_t side = 0; side < gathered_.size(); ++side) {
      for (const Id id : gathered_[side].view()) {
        key_.Clear();
        PutIdKey(key_, id);
        row_.Clear();
        AppendRow(row_, key_.view(), BytesOf(LinkOf(side)));
        sorter.Add(*worker_, row_.view());
      }
      gathered_[side].Clear();
    }
  }

  void MergeSorted(Sorter& sorter) {
    MoveGatheredTo(sorter);
    sorter.Sort(*worker_);
    for (GroupReader neighbour(*worker_, sorter, WholeKey); neighbour.NextGroup();) {
      uint8_t link = 0;
      while (const std::optional<Row> row = neighbour.Next()) link |= row->value().front();
      std::string_view key = neighbour.key();
      Add(TakeIdKey<Id>(key), link);
    }
  }

  void Add(Id neighbour, uint8_t link) {
    if (neighbours_.bytes() >= segment_bytes_) EndSegment(true);
    neighbours_.Push(neighbour);
    if (directed_) links_.Put(link);
    follows += link & kFollows;
    friends += link == kFriend ? 1 : 0;
  }

  void EndSegment(bool of_hub) {
    key_.Clear();
    key_.Append(user_key_);
    key_.Put(BigEndian(index_++));
    value_.Clear();
    value_.Put(of_hub);
    value_.PutText(links_.view());
    EncodeIds(neighbours_.view(), value_);
    row_.Clear();
    AppendRow(row_, key_.view(), value_.view());
    out_->Consume(*worker_, row_.view());
    neighbours_.Clear();
    links_.Clear();
  }

  Runtime runtime_;
  const bool directed_;
  const size_t segment_bytes_;
  Worker* worker_ = nullptr;
  RowSink* out_ = nullptr;
  std::string_view user_key_;
  uint32_t index_ = 0;
  std::array<IdArray<Id>, 2> gathered_;  // Whom the user follows, and who follows the user.
  Array<Id> earlier_;
  IdArray<Id> neighbours_;
  Buffer links_;
  Buffer key_;
  Buffer value_;
  Buffer row_;
};

template <class Id>
struct SegmentWriters final : Group::Consumer {
  SegmentWriters(Runtime runtime, bool directed, size_t segment_bytes, RowSink& sink)
      : writers(runtime.cluster.threads(), runtime, directed, segment_bytes), out(sink) {}

  void Take(Worker& worker, GroupReader& group) override { writers[worker].Write(worker, group, out); }
  void Finish(Worker& worker) override { out.Finish(worker); }

  PerWorker<SegmentWriter<Id>> writers;
  RowSink& out;
};

template <class Id>
void SendFragments(Cluster& cluster, Worker& worker, EdgeStore& edges, const Census& census, bool directed,
                   RowSink& to) {
  // Nothing else is at work yet, so a quarter of the budget can be taken without asking.
  const size_t batch_bytes = std::min(cluster.sizing().worker_bytes / 4, 8 * kMiB) / (directed ? 2 : 1);
  RowWriter out(cluster, to);
  Fragmenter<Id> forward(cluster, worker, directed ? kFollows : kFriend, batch_bytes, out);
  Fragmenter<Id> followers(cluster, worker, kFollowedBy, batch_bytes, out);
  Fragmenter<Id>& backward = directed ? followers : forward;
  edges.Drain<Id>(worker, census, [&](std::span<const Id> ids) {
    for (size_t at = 0; at < ids.size(); at += 2) {
      forward.Add(ids[at], ids[at + 1]);
      backward.Add(ids[at + 1], ids[at]);
    }
    forward.FlushIfFull();
    backward.FlushIfFull();
  });
  forward.Flush();
  followers.Flush();
  out.Finish(worker);
}

size_t SegmentBytes(const Cluster& cluster, const Census& census) {
  const uint64_t for_balance = std::max(2 * census.id_bytes / cluster.workers() / 32, 16 * kKiB);
  return std::min({for_balance, cluster.sizing().worker_bytes / 128, kMiB});
}

}  // namespace

template <class Id>
void Segment<Id>::Decode(Row row) {
  std::string_view key = row.key();
  user_ = TakeIdKey<Id>(key);
  ByteReader in(row.value());
  of_hub_ = in.Get<bool>();
  links_ = in.GetText();
  neighbours_.Clear();
  neighbours_.AppendEncoded(in.rest());
}

template <class Id>
std::span<const Id> Segment<Id>::Linked(Link link, Array<Id>& scratch) const {
  if (links_.empty()) return neighbours_.view();
  scratch.Resize(links_.size());
  size_t count = 0;
  for (size_t i = 0; i < links_.size(); ++i) {
    scratch[count] = neighbours_[i];
    count += (links_[i] & link) == link ? 1 : 0;
  }
  return {scratch.data(), count};
}

template <class Id>
Adjacency<Id>::Adjacency(Runtime runtime, EdgeStore& edges, const Census& census, bool directed) : segments(runtime) {
  Cluster& cluster = runtime.cluster;
  SegmentWriters<Id> merge(runtime, directed, SegmentBytes(cluster, census), segments);
  Graph graph(runtime);
  auto& by_user = graph.Add<Group>(runtime, merge, Group::Order::kByKey);
  graph.Add<Produce>([&](Worker& worker) { SendFragments<Id>(cluster, worker, edges, census, directed, by_user); });
  graph.Run();

  std::vector<uint64_t> sums(3);
  Buffer own_hubs;
  for (int thread = 0; thread < cluster.threads(); ++thread) {
    const SegmentWriter<Id>& writer = merge.writers.at(thread);
    sums = {sums[0] + writer.nodes, sums[1] + writer.follows, sums[2] + writer.friends};
    own_hubs.Append(writer.hub_keys.view());
  }
  sums = AllSum(cluster.network(), cluster.worker(0), sums);
  nodes = sums[0];
  pairs = sums[2] / 2;
  edge_count = directed ? sums[1] : pairs;
  for (const std::string& keys : AllGather(cluster.network(), cluster.worker(0), own_hubs.view())) {
    for (std::string_view rest = keys; !rest.empty();) hubs.Push(TakeIdKey<Id>(rest));
  }
  SortIds(hubs.span());
}

#define MUSTER_INSTANTIATE(Id) \
  template class Segment<Id>;  \
  template struct Adjacency<Id>;
MUSTER_FOR_EACH_ID_TYPE(MUSTER_INSTANTIATE)
#undef MUSTER_INSTANTIATE

}  // namespace muster::graph

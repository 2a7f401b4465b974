// A user's candidates are the followers of those it follows; one that turns up n times has n mutual friends. All of a
// user's counting happens on its owner, in memory if one look at the lists is enough and through a sorter if not.
#include "graph/suggest.h"

#include <queue>

namespace muster::graph {
namespace {

// Outweighs any count. It marks a user's friends.
constexpr uint64_t kNoCandidate = uint64_t{1} << 62;

// The best k of one user's candidates, which must be offered in ascending order.
template <class Id>
class Shortlist {
 public:
  Shortlist(uint64_t k, const LineStyle& style) : k_(k), style_(style) {}

  void Offer(Id candidate, uint64_t count) {
    if (count >= kNoCandidate || (best_.size() == k_ && count <= best_.top().count)) return;
    if (best_.size() == k_) best_.pop();
    name_.Clear();
    style_.AppendName(name_, candidate);
    best_.push({count, offers_++, std::string(name_.view())});
  }

  // Also empties the list.
  void Write(Worker& worker, Id user, RowWriter& out) {
    if (best_.empty()) return;
    std::vector<Entry> worst_first;
    for (; !best_.empty(); best_.pop()) worst_first.push_back(best_.top());
    Buffer lines;
    lines.Put(Piece::kLines);
    for (auto entry = worst_first.rbegin(); entry != worst_first.rend(); ++entry) {
      style_.AppendName(lines, user);
      lines.Append(',' + entry->name + ',' + std::to_string(entry->count) + '\n');
    }
    Buffer key;
    SetLineKey(key, user, user);
    out.Add(worker, key.view(), lines.view());
  }

 private:
  struct Entry {  // NOLINT(cppcoreguidelines-pro-type-member-init)
    bool operator<(const Entry& other) const {
      return count != other.count ? count > other.count : order < other.order;
    }

    uint64_t count;
    uint64_t order;
    std::string name;
  };

  const uint64_t k_;
  const LineStyle& style_;
  std::priority_queue<Entry> best_;  // The worst on top.
  uint64_t offers_ = 0;
  Buffer name_;
};

template <class Id>
class CandidateCounter {
 public:
  CandidateCounter(Runtime runtime, bool single_pass, uint64_t k, const LineStyle& style, RowSink& sink)
      : single_pass_(single_pass),
        most_gathered_(std::min<uint64_t>(runtime.cluster.budget().floor(), 1 << 26) / sizeof(Id)),
        shortlist_(k, style),
        partial_counts_(runtime),
        out_(runtime.cluster, sink) {}

  void Visit(Worker& worker, const Segment<Id>& segment, const ResidentLists<Id>& lists) {
    const Id user = segment.user();
    bool whole = single_pass_ && !segment.of_hub();
    const auto put_aside = [&](Id candidate, uint64_t count) { PutAside(worker, user, candidate, count); };
    const std::span<const Id> users = lists.users();
    for (const Id followee : lists.Within(segment.Linked(kFollows, scratch_))) {
      for (size_t list = LowerBound(users, followee); list < users.size() && users[list] == followee; ++list) {
        for (const Id follower : lists.ListAt(list)) gathered_.Push(follower);
        if (gathered_.size() < most_gathered_) continue;
        whole = false;
        CountGathered(user, {}, put_aside);
        worker.Poll();
      }
    }
    const std::span<const Id> friends = segment.Linked(kFriend, scratch_);
    if (whole) {
      CountGathered(user, friends, [&](Id candidate, uint64_t count) { shortlist_.Offer(candidate, count); });
      return shortlist_.Write(worker, user, out_);
    }
    CountGathered(user, friends, put_aside);
    // Counts that were put aside earlier, or come from another segment, may be of these friends.
    for (const Id id : friends) put_aside(id, kNoCandidate);
  }

  void Finish(Worker& worker) {
    partial_counts_.Sort(worker);
    IdArray<Id> user;
    for (GroupReader pair(worker, partial_counts_, WholeKey); pair.NextGroup();) {
      std::string_view key = pair.key();
      if (const Id next = TakeIdKey<Id>(key); user.empty() || next != user[0]) {
        if (!user.empty()) shortlist_.Write(worker, user[0], out_);
        user.Clear();
        user.Push(next);
      }
      uint64_t count = 0;
      while (const std::optional<Row> row = pair.Next()) {
        count = std::min(kNoCandidate, count + Load<uint64_t>(row->value().data()));
      }
      shortlist_.Offer(TakeIdKey<Id>(key), count);
    }
    if (!user.empty()) shortlist_.Write(worker, user[0], out_);
    out_.Finish(worker);
  }

 private:
  template <class Take>
  void CountGathered(Id user, std::span<const Id> friends, const Take& take) {
    SortIds({gathered_.data(), gathered_.size()});
    auto next_friend = friends.begin();
    for (size_t first = 0, last = 0; first < gathered_.size(); first = last) {
      const Id candidate = gathered_[first];
      while (last < gathered_.size() && gathered_[last] == candidate) ++last;
      while (next_friend != friends.end() && *next_friend < candidate) ++next_friend;
      if (candidate != user && (next_friend == friends.end() || *next_friend != candidate))
        take(candidate, last - first);
    }
    gathered_.Clear();
  }

  void PutAside(Worker& worker, Id user, Id candidate, uint64_t count) {
    key_.Clear();
    PutIdKey(key_, user);
    PutIdKey(key_, candidate);
    row_.Clear();
    AppendRow(row_, key_.view(), BytesOf(count));
    partial_counts_.Add(worker, row_.view());
  }

  const bool single_pass_;
  const size_t most_gathered_;
  Shortlist<Id> shortlist_;
  Sorter partial_counts_;
  RowWriter out_;
  Array<Id> gathered_;
  Array<Id> scratch_;
  Buffer key_;
  Buffer row_;
};

template <class Id>
class Suggester final : public ListVisitor<Id> {
 public:
  Suggester(Runtime runtime, bool single_pass, uint64_t k, const LineStyle& style, RowSink& out)
      : counters_(runtime.cluster.threads(), runtime, single_pass, k, style, out) {}

  void Visit(Worker& worker, const Segment<Id>& segment, const ResidentLists<Id>& lists) override {
    counters_[worker].Visit(worker, segment, lists);
  }
  void Finish(Worker& worker) override { counters_[worker].Finish(worker); }

 private:
  PerWorker<CandidateCounter<Id>> counters_;
};

}  // namespace

template <class Id>
void AddSuggestions(Graph& graph, ListJoin<Id>& join, uint64_t k, const LineStyle& style, RowSink& out) {
  graph.Add<VisitLists<Id>>(join, graph.Add<Suggester<Id>>(graph.runtime(), join.single_pass(), k, style, out));
}

#define MUSTER_INSTANTIATE(Id) \
  template void AddSuggestions<Id>(Graph&, ListJoin<Id>&, uint64_t, const LineStyle&, RowSink&);
MUSTER_FOR_EACH_ID_TYPE(MUSTER_INSTANTIATE)
#undef MUSTER_INSTANTIATE

}  // namespace muster::graph

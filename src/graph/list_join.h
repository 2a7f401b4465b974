// Brings each user's list together with the lists of that user's neighbours.
//
// A rank is sent, once, each list that any of its own users needs. It loads as many of those as its budget holds, and
// its workers go through their own users' lists beside them. If they do not all fit, that repeats for the rest.
#pragma once

#include <atomic>

#include "graph/adjacency.h"
#include "ops/rows/sorter.h"

namespace muster::graph {

// The lists that a rank holds in one pass, by ascending user. A hub's has several parts, which may span passes.
template <class Id>
class ResidentLists {
 public:
  std::span<const Id> users() const { return users_.view(); }
  std::span<const Id> ListAt(size_t index) const {
    return entries_.view().subspan(starts_[index], starts_[index + 1] - starts_[index]);
  }

  // The part of an ascending list of users that lies within this pass.
  std::span<const Id> Within(std::span<const Id> wanted) const {
    if (users_.empty()) return {};
    const auto first = std::lower_bound(wanted.begin(), wanted.end(), users_[0]);
    return {first, std::upper_bound(first, wanted.end(), users_[users_.size() - 1])};
  }

  // Whether `entry` lies between the ends of what this pass has of `user`'s list, which must be something.
  bool Spans(Id user, Id entry) const {
    const auto [first, end] = std::ranges::equal_range(users(), user);
    return ListAt(first - users().begin()).front() <= entry && entry <= ListAt(end - users().begin() - 1).back();
  }

  size_t bytes() const { return users_.bytes() + entries_.bytes() + starts_.bytes().size(); }
  void Clear();
  void Add(Row row);

 private:
  IdArray<Id> users_;
  Array<size_t> starts_;
  IdArray<Id> entries_;
};

// Whoever works on the lists. All workers of the rank call it at once.
template <class Id>
class ListVisitor {
 public:
  virtual ~ListVisitor() = default;

  // In each pass, for each of this worker's segments in order.
  virtual void Visit(Worker& worker, const Segment<Id>& segment, const ResidentLists<Id>& lists) = 0;
  virtual bool Ready(Worker& /*worker*/) { return true; }
  virtual void Finish(Worker& worker) = 0;
};

template <class Id>
class ListJoin {
 public:
  enum class Need : uint8_t {
    kFriendsFollowees,    // A user needs whom each friend follows, for the pairs that it handles.
    kFolloweesFollowers,  // A user needs who follows each user that it follows.
  };

  // Collective. Sends the lists.
  ListJoin(Runtime runtime, Adjacency<Id>& adjacency, Need need);

  // Whether every rank holds all that it needs at once.
  bool single_pass() const { return single_pass_; }

  // This worker's part of the passes, for a stage to run. Once only.
  Task Run(Worker& worker, ListVisitor<Id>& visitor);

 private:
  bool LoadPass(Worker& worker);

  Cluster& cluster_;
  Adjacency<Id>& adjacency_;
  const uint64_t most_bytes_;
  PerWorker<Sorter> received_;
  Merger merger_;
  bool single_pass_ = true;
  Reservation reservation_;
  ResidentLists<Id> lists_;
  bool last_pass_ = false;
  std::atomic<uint64_t> passes_loaded_ = 0;
  std::atomic<uint64_t> visits_ended_ = 0;
};

// The stage that runs the passes.
template <class Id>
class VisitLists final : public Stage {
 public:
  VisitLists(ListJoin<Id>& join, ListVisitor<Id>& visitor) : join_(join), visitor_(visitor) {}
  Task Run(Worker& worker) override { return join_.Run(worker, visitor_); }

 private:
  ListJoin<Id>& join_;
  ListVisitor<Id>& visitor_;
};

}  // namespace muster::graph

#pragma once

#include "graph/edge_store.h"
#include "graph/intersect.h"

namespace muster::graph {

// How a user is linked to a neighbour. Every link of an undirected graph is kFriend.
enum Link : uint8_t { kFollows = 1, kFollowedBy = 2, kFriend = kFollows | kFollowedBy };

// A user's neighbours in order or, for a hub, a stretch of them. A hub is a user whose list is too long for one
// segment: too long for a small part of the budget, or for a small part of one worker's share of the graph.
template <class Id>
class Segment {
 public:
  // The row must outlive the segment's use.
  void Decode(Row row);

  Id user() const { return user_; }
  bool of_hub() const { return of_hub_; }

  // The neighbours whose link includes `link`. `scratch` may be used to hold them.
  std::span<const Id> Linked(Link link, Array<Id>& scratch) const;

 private:
  Id user_{};
  bool of_hub_ = false;
  std::string_view links_;  // One for each neighbour; empty in an undirected graph.
  IdArray<Id> neighbours_;
};

// The graph as lists. A user's segments lie, in order, with the worker that owns the user's key, and each worker's
// users ascend. They spill like any rows.
template <class Id>
struct Adjacency {
  // Collective. Empties `edges`.
  Adjacency(Runtime runtime, EdgeStore& edges, const Census& census, bool directed);

  bool IsHub(Id user) const { return std::binary_search(hubs.view().begin(), hubs.view().end(), user); }

  // Which of two friends' owners works on the pair: the one that is no hub, so that a hub's pairs are spread over all
  // workers; else the smaller.
  bool Handles(Id user, bool user_is_hub, Id other) const {
    return user_is_hub == IsHub(other) ? user < other : !user_is_hub;
  }

  KeptRows segments;
  IdArray<Id> hubs;  // Of the whole graph, ascending.
  uint64_t nodes = 0;
  uint64_t edge_count = 0;
  uint64_t pairs = 0;  // Of friends.
};

}  // namespace muster::graph

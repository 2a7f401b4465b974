// The mutual friends of every pair of friends.
#pragma once

#include "exec/graph.h"
#include "graph/lines.h"
#include "graph/list_join.h"

namespace muster::graph {

// Whether AddMutualLines makes each worker's rows in the order of their keys.
template <class Id>
bool LinesComeInOrder(const Adjacency<Id>& adjacency, const ListJoin<Id>& join) {
  return join.single_pass() && adjacency.hubs.empty();
}

// Adds the stage that gives `out` the line of each pair.
template <class Id>
void AddMutualLines(Graph& graph, Adjacency<Id>& adjacency, ListJoin<Id>& join, const LineStyle& style, RowSink& out);

// Collective. How many names those lines would hold.
template <class Id>
uint64_t CountMutual(Runtime runtime, Adjacency<Id>& adjacency, ListJoin<Id>& join, bool directed);

}  // namespace muster::graph

#pragma once

#include "exec/graph.h"
#include "graph/lines.h"
#include "graph/list_join.h"

namespace muster::graph {

// Adds the stage that gives `out`, in no order, a row of lines for each user: the `k` other users who are not its
// friends and with whom it has most mutual friends. `join` must have the followees' followers.
template <class Id>
void AddSuggestions(Graph& graph, ListJoin<Id>& join, uint64_t k, const LineStyle& style, RowSink& out);

}  // namespace muster::graph

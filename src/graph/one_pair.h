#pragma once

#include "exec/graph.h"
#include "graph/lines.h"

namespace muster::graph {

// Collective. Runs `graph` with stages that give `out`, in no order, the pieces of one line: the mutual friends of
// any two users. It needs no lists. Throws if the graph lacks either user.
template <class Id>
void RunOnePair(Graph& graph, EdgeStore& edges, const Census& census, bool directed,
                const std::array<std::string, 2>& users, const LineStyle& style, RowSink& out);

}  // namespace muster::graph

// The aggregates that need all of a group's values: quantiles, mode, list and string_agg.
#pragma once

#include "sql/run/states.h"

namespace muster::sql {

// Returns where the groups' states go, and adds to `inputs` where the step's rows go.
RowSink& AddOrderedAggregates(const Wiring& wiring, const AggregateStep& step, const States& states, ChunkSink& next,
                              std::vector<ChunkSink*>& inputs);

}  // namespace muster::sql

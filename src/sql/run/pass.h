#pragma once

#include "sql/run/schedule.h"
#include "sql/run/step_meters.h"
#include "sql/sources/catalog.h"

namespace muster::sql {

struct Result {
  const Node* node;
  Exprs needs;
  std::function<ChunkSink&(const Wiring&)> add_sink;
};

// What the passes for the same statements have in common.
struct PassContext {
  Job& job;
  Catalog& catalog;
  StepMeters* meters = nullptr;
  std::vector<Graph::State> findings;  // Of the caller, on which it depends whether a pass holds.
  bool speculates = true;
  std::map<const Source*, size_t> prefixes_tried;
};

// Collective. Runs the rounds of one schedule. False if the results are void. The `last` pass also reads the sources
// that nothing needs, if a name has yet to be found in them.
[[nodiscard]] bool RunPass(PassContext& context, const Plan& plan, const std::vector<Result>& results,
                           const StoredNodes& stored, bool last);

}  // namespace muster::sql

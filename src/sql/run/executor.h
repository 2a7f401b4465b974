// Runs plans on the engine.
#pragma once

#include "sql/run/wiring.h"

namespace muster::sql {

struct Result {
  const Node* node;
  Exprs needs;
  std::function<ChunkSink&(const Wiring&)> add_sink;
};

// A pass over the data may have to be made again: when a value does not fit the type that was guessed, when a LIMIT
// was not reached in the part of an input that was tried, or when a split did not start where it was trusted to. An
// executor serves all passes for the same statements.
class Executor {
 public:
  Executor(Job& job, Catalog& catalog) : job_(job), catalog_(catalog) {}

  // Collective. False if the results are void: the statements must be bound again, and run again. They are
  // too if the caller's own check, `holds`, fails after a pass that is otherwise good.
  [[nodiscard]] bool Run(const Plan& plan, const std::vector<Result>& results, const std::function<bool()>& holds = {});

 private:
  class Pass;

  Job& job_;
  Catalog& catalog_;
  bool speculates_ = true;
  std::map<const Source*, size_t> prefixes_tried_;
};

}  // namespace muster::sql

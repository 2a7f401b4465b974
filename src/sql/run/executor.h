// Runs plans on the engine.
#pragma once

#include "sql/run/pass.h"

namespace muster::sql {

// A pass over the data may have to be made again: when a value does not fit the type that was guessed, when a LIMIT
// was not reached in the part of an input that was tried, or when a split did not start where it was trusted to. An
// executor serves all passes for the same statements.
class Executor {
 public:
  Executor(Job& job, Catalog& catalog) : context_{job, catalog} {}

  // What the caller's check learns from the next Run, for checkpoints.
  void set_findings(std::vector<Graph::State> findings) { context_.findings = std::move(findings); }

  // Collective. The plan must have been optimised. False if the results are void: the statements must be bound again,
  // and run again. They are too if the caller's own check, `holds`, fails after a pass that is otherwise good.
  [[nodiscard]] bool Run(const Plan& plan, const std::vector<Result>& results, const std::function<bool()>& holds = {},
                         StepMeters* meters = nullptr);

 private:
  [[nodiscard]] bool RunAfterRecursions(const Plan& plan, const std::vector<Result>& results, StoredNodes& stored,
                                        bool last);
  [[nodiscard]] bool Recurse(const Plan& plan, const Node* node, StoredNodes& stored);

  PassContext context_;
};

// A result that goes to `rows`. After the pass, call CountStored.
Result Storing(const Node* node, const Exprs& columns, StoredRows& rows);
// Collective.
void CountStored(Job& job, StoredRows& rows);

}  // namespace muster::sql

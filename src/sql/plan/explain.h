#pragma once

#include "sql/plan/plan.h"

namespace muster::sql {

struct ExplainedStep {
  const Node* node;  // Null for the output.
  size_t depth;
  std::string text;
  bool is_repeat = false;
};

// A line for each step, each before those that it reads. A step that several read is explained once.
std::vector<ExplainedStep> Explain(const Plan& plan, const Node* node, const Exprs& results);

}  // namespace muster::sql

// The optimiser's passes, in the order in which they run. Each returns new roots.
#pragma once

#include "sql/optimise/estimates.h"

namespace muster::sql {

// Where `estimates` is null, a pass does not optimise.

// Turns correlated subqueries into joins.
Nodes Decorrelate(Plan& plan, const Nodes& roots, Estimates* estimates);

// Moves each condition as near to the scans as gives the same rows, which is how those of WHERE come to be joins'.
// Tells a window if only its top rows are used.
Nodes PushFilters(Plan& plan, const Nodes& roots);

// Joins the tables of each FROM so that the results on the way are small.
Nodes OrderJoins(Plan& plan, const Nodes& roots, Estimates& estimates);

// Turns each JoinStep into hash joins, with the smaller side indexed.
Nodes PlanJoins(Job& job, Plan& plan, const Nodes& roots, Estimates* estimates);

// Rebuilds a plan from the leaves up. `replace` gets each node, and what its inputs have become.
Nodes Rewrite(const Nodes& roots, FunctionRef<const Node*(const Node* node, Nodes inputs)> replace);

// How often each node is read, a root counting once.
std::map<const Node*, size_t> CountUses(const Nodes& roots);

}  // namespace muster::sql

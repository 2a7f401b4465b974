#pragma once

#include "sql/plan/plan.h"

namespace muster::sql {

// Joins each left row to the one right row that meets the conditions and is nearest by their inequality. Throws
// Refusal.
const Node* AsofJoin(Plan& plan, JoinStep::Kind kind, const Node* left, const Node* right, const Exprs& conditions);

}  // namespace muster::sql

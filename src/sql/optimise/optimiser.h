// From a plan as a query states it to one that runs, and runs fast. Its choices depend on the query and the files
// alone, and none changes the rows or their order. Columns need no pass: a step only carries those that are needed.
#pragma once

#include "sql/plan/plan.h"

namespace muster::sql {

// Collective, as it samples sources. Replaces each of `roots`. Unless it `optimises`, it only does what is needed for
// the plan to run at all, in the plainest way; the tests compare the two.
void Optimise(Job& job, Plan& plan, Nodes& roots, bool optimises);

}  // namespace muster::sql

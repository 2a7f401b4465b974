#pragma once

#include "profile/step_profile.h"
#include "sql/plan/explain.h"

namespace muster::sql {

// What EXPLAIN and EXPLAIN ANALYZE print.
std::string TextOf(const std::vector<ExplainedStep>& steps);
std::string TextOf(const std::vector<StepProfile>& steps);

}  // namespace muster::sql

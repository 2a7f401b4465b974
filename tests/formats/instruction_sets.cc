#include "formats/instruction_sets.h"

#include <hwy/targets.h>

#include "support/vector_targets.h"

namespace muster::testing {

void OnEachInstructionSet::SetUp() { hwy::SetSupportedTargetsForTest(GetParam()); }
void OnEachInstructionSet::TearDown() { hwy::SetSupportedTargetsForTest(0); }

INSTANTIATE_TEST_SUITE_P(Readers, OnEachInstructionSet, ::testing::ValuesIn(VectorTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

}  // namespace muster::testing

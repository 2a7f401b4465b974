#include "support/instruction_sets.h"

#include <hwy/targets.h>

#include "support/vector_targets.h"

namespace muster::testing {

void OnEachInstructionSet::SetUp() { hwy::SetSupportedTargetsForTest(GetParam()); }
void OnEachInstructionSet::TearDown() { hwy::SetSupportedTargetsForTest(0); }

INSTANTIATE_TEST_SUITE_P(Vectors, OnEachInstructionSet, ::testing::ValuesIn(VectorTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(OnEachInstructionSet);

}  // namespace muster::testing

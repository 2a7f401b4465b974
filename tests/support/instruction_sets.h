#pragma once

#include <gtest/gtest.h>

namespace muster::testing {

// Its tests run once for each instruction set that this machine has.
class OnEachInstructionSet : public ::testing::TestWithParam<int64_t> {
 protected:
  void SetUp() override;
  void TearDown() override;
};

}  // namespace muster::testing

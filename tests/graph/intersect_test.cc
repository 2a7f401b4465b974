#include "graph/intersect.h"

#include <set>

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "base/array.h"
#include "base/random.h"
#include "support/vector_targets.h"

namespace muster::graph {
namespace {

template <class Id>
void ExpectAgreesWithASet(Id offset) {
  Random random(1);
  for (int round = 0; round < 1500; ++round) {
    const uint64_t range = uint64_t{1} << random.Between(2, round % 50 == 0 ? 15 : 9);
    std::array<std::set<Id>, 2> sets;
    std::array<Array<Id>, 2> lists;
    for (size_t side = 0; side < 2; ++side) {
      for (uint64_t n = random.Below(range) >> random.Below(6); n > 0; --n)
        sets[side].insert(offset + random.Below(range));
      for (const Id id : sets[side]) lists[side].Push(id);
      for (int i = 0; i < 8; ++i) lists[side].Push(offset + random.Below(range));  // Padding that could match.
      lists[side].Resize(sets[side].size());
    }
    std::vector<uint32_t> expected;
    for (uint32_t i = 0; i < lists[0].size(); ++i) {
      if (sets[1].contains(lists[0][i])) expected.push_back(i);
    }
    std::vector<uint32_t> found(lists[0].size() + 8);
    found.resize(Intersect(std::span<const Id>(lists[0]), std::span<const Id>(lists[1]), found.data()));
    ASSERT_EQ(found, expected) << "round " << round;
  }
}

TEST(Intersect, AgreesWithASetOnEachInstructionSet) {
  for (const int64_t target : testing::VectorTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    ExpectAgreesWithASet<uint32_t>((1U << 31) - 100);
    ExpectAgreesWithASet<uint64_t>((uint64_t{1} << 63) - 100);
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace muster::graph

// The vector code that updates states with doubles, against plain references.
#include "sql/run/double_updates.h"

#include <cmath>

#include "base/array.h"
#include "base/random.h"
#include "columns/row_codec.h"
#include "sql/run/wide_sum.h"
#include "support/instruction_sets.h"

namespace muster::testing {
namespace {

double AwkwardDouble(Random& random) {
  if (random.Percent(15)) return random.Pick(std::array{0.0, -0.0, 0x1p-12, 0x1p52, -0x1p52, 0x1p-13, 1e300, 5e-324});
  const double number = std::ldexp(static_cast<double>(random.Below(uint64_t{1} << 53)), int(random.Below(100)) - 90);
  return random.Percent(50) ? number : -number;
}

TEST_P(OnEachInstructionSet, DoublesAreSummedAndComparedAsOneByOne) {
  constexpr size_t kGroups = 3;
  using State = std::array<char, 1 + sql::kWideBytes + sizeof(uint64_t)>;
  constexpr size_t kLargestAt = 1 + sql::kWideBytes;
  size_t with_outliers = 0;
  for (uint64_t seed = 0; seed < 500; ++seed) {
    Random random(seed);
    const uint64_t flip = seed % 2 == 0 ? 0 : UINT64_MAX;
    std::array<State, kGroups> fast{};
    std::array<State, kGroups> plain{};
    Array<double> numbers;
    std::vector<char*> states;
    bool all_added = true;
    for (uint64_t rows = random.Below(40); rows > 0; --rows) {
      const double number =
          random.Percent(1) ? random.Pick(std::array<double, 3>{NAN, -NAN, -INFINITY}) : AwkwardDouble(random);
      const size_t group = random.Below(kGroups);
      numbers.Push(number);
      states.push_back(fast[group].data());
      all_added &= sql::TryAddDouble(&plain[group][1], number);
      char* const largest = &plain[group][kLargestAt];
      Store(largest, std::max(Load<uint64_t>(largest), OrderedBits(number) ^ flip));
    }
    EXPECT_EQ(sql::AddDoubles(numbers.data(), states, 1), all_added) << "seed " << seed;
    sql::KeepLargestDoubles(numbers.data(), flip, states, kLargestAt);
    ASSERT_EQ(fast, plain) << "seed " << seed;
    with_outliers += all_added ? 0 : 1;
  }
  EXPECT_GT(with_outliers, 100U);
}

}  // namespace
}  // namespace muster::testing

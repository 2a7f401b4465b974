#include "ops/aggregate.h"

#include <gtest/gtest.h>

#include "support/stages.h"

namespace muster::testing {
namespace {

class LongestThenLargest final : public Combiner {
 public:
  static std::string_view Pick(std::string_view a, std::string_view b) {
    return std::pair(a.size(), a) < std::pair(b.size(), b) ? b : a;
  }

  size_t folds_below() const override { return 0; }
  void FoldAll(std::span<const Fold> /*folds*/) const override { FAIL(); }
  void Combine(std::string_view state, std::string_view value, Buffer& combined) const override {
    combined = Buffer(Pick(state, value));
  }
};

Outcome RunAggregate(const Layout& layout, const Pairs& input, const Combiner& combiner, PairSink& sink) {
  return RunOn(layout, [&](Runtime runtime) {
    Graph graph(runtime);
    graph.Add<PairSource>(runtime.cluster, input, graph.Add<Aggregate>(runtime, combiner, layout.ranks - 1, sink));
    graph.Run();
  });
}

TEST(Aggregate, SumsLikeAMap) {
  for (const size_t keys : {1, 30, 3000}) {
    const Pairs input = RandomPairs(keys, 6000, keys);
    std::map<std::string, uint64_t> sums;
    for (const auto& [key, value] : input) sums[key] += Load<uint64_t>(value.data());
    Pairs expected;
    for (const auto& [key, sum] : sums) expected.emplace_back(key, NumberBytes(sum));

    for (const Layout& layout : kHarshLayouts) {
      PairSink sink;
      const Outcome outcome = RunAggregate(layout, input, SumCombiner(1), sink);
      EXPECT_EQ(sink.Sorted(), expected) << layout;
      EXPECT_EQ(sink.finished(), layout.ranks * layout.threads);
      if (keys == 3000 && layout.memory <= 64 * kKiB) {
        EXPECT_GT(outcome.Total(&Counters::spilled_bytes), 0U) << layout;
      }
    }
  }
}

TEST(Aggregate, CombinesValuesThatChangeSizeLikeAMap) {
  Pairs input = RandomPairs(5, 4000, 700);
  std::map<std::string, std::string> expected;
  for (auto& [key, value] : input) {
    const auto number = Load<uint64_t>(value.data());
    value.assign(number % 7 == 0 ? number : number % 20, static_cast<char>('a' + number % 26));
    expected[key] = std::string(LongestThenLargest::Pick(expected[key], value));
  }
  for (const Layout& layout : kHarshLayouts) {
    PairSink sink;
    RunAggregate(layout, input, LongestThenLargest(), sink);
    EXPECT_EQ(sink.Sorted(), Pairs(expected.begin(), expected.end())) << layout;
  }
}

TEST(Aggregate, ASmallTableEndsOnItsRankAndOnlyCountsTravel) {
  const Pairs input(100'000, {"hot", NumberBytes(1)});
  PairSink sink;
  const Outcome outcome = RunAggregate({4, 2}, input, SumCombiner(1), sink);
  EXPECT_EQ(sink.of_worker(6), (Pairs{{"hot", NumberBytes(100'000)}}));
  EXPECT_LT(outcome.Total(&Counters::shuffled_bytes), 200U);
}

TEST(Aggregate, ALargeTableIsSpreadOverAllWorkers) {
  Pairs input;
  for (uint64_t i = 0; i < 100'000; ++i) input.emplace_back(NumberBytes(i), "");
  PairSink sink;
  RunAggregate({2, 2}, input, SumCombiner(0), sink);
  for (int worker = 0; worker < 4; ++worker) EXPECT_NEAR(sink.of_worker(worker).size(), 25'000, 1000);
}

TEST(Aggregate, GroupsThatFitInMemoryNeverSpillHoweverManyRowsTheyHave) {
  constexpr uint64_t kGroups = 6000;  // Too many for a worker's first table.
  Pairs input;
  for (uint64_t i = 0; i < 60 * kGroups; ++i) input.emplace_back(NumberBytes(i * 7 / 2 % kGroups), NumberBytes(1));
  PairSink sink;
  const Outcome outcome = RunAggregate({1, 2, 2 * kMiB}, input, SumCombiner(1), sink);
  uint64_t rows = 0;
  for (const auto& [key, count] : sink.Sorted()) rows += Load<uint64_t>(count.data());
  EXPECT_EQ(rows, input.size());
  EXPECT_GT(outcome.Total(&Counters::shuffled_bytes), kMiB);
  EXPECT_EQ(outcome.Total(&Counters::spilled_bytes), 0U);
}

TEST(Aggregate, ARowFarLargerThanAMessageArrivesIntact) {
  Pairs input;
  for (uint64_t i = 1; i <= 1000; ++i) input.emplace_back(std::string(1000, 'k'), NumberBytes(i));
  PairSink sink;
  const Outcome outcome =
      RunAggregate({.ranks = 5, .memory = 16 * kKiB, .frame_bytes = 64}, input, SumCombiner(1), sink);
  EXPECT_EQ(sink.Sorted(), (Pairs{{std::string(1000, 'k'), NumberBytes(500'500)}}));
  EXPECT_GT(outcome.Total(&Counters::shuffled_bytes), 4 * 1000U);
}

}  // namespace
}  // namespace muster::testing

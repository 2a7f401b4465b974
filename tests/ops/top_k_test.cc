#include "ops/top_k.h"

#include <gtest/gtest.h>

#include "support/stages.h"

namespace muster::testing {
namespace {

TEST(Sorter, IsAStableSortAtAnyBudget) {
  const Pairs input = RandomPairs(3, 20'000, 5000);
  Pairs expected = input;
  std::stable_sort(expected.begin(), expected.end(), [](auto& a, auto& b) { return a.first < b.first; });
  for (const uint64_t memory : {16 * kKiB, 512 * kKiB, 256 * kMiB}) {
    Pairs sorted;
    const Outcome outcome = RunOn({.memory = memory}, [&](Runtime runtime) {
      Worker& worker = runtime.cluster.worker(0);
      Sorter sorter(runtime);
      for (const auto& [key, value] : input) {
        Buffer row;
        AppendRow(row, key, value);
        sorter.Add(worker, row.view());
        ASSERT_LE(runtime.cluster.budget().used(), memory);
      }
      sorter.Sort(worker);
      while (const std::optional<Row> row = sorter.Next(worker)) sorted.emplace_back(row->key(), row->value());
    });
    EXPECT_EQ(sorted, expected) << memory;
    EXPECT_EQ(outcome.Total(&Counters::spilled_bytes) > 0, memory < kMiB);
  }
}

using Placed = std::vector<std::pair<uint64_t, std::string>>;

Placed Model(const Pairs& input, TopK::Limit limit) {
  Placed placed;
  for (const Pair& pair : input) placed.emplace_back(0, pair.first);
  std::sort(placed.begin(), placed.end());
  for (size_t i = 0; i < placed.size(); ++i) {
    const auto tie = [&](size_t at) { return placed[at].second.substr(0, limit.tie_bytes); };
    placed[i].first = i > 0 && limit.tie_bytes > 0 && tie(i) == tie(i - 1) ? placed[i - 1].first : i + 1;
  }
  std::erase_if(placed, [&](const auto& row) { return row.first > limit.k; });
  return placed;
}

// All limits run in one graph, so their merges compete for the same workers.
TEST(TopK, AgreesWithSortingEverything) {
  const std::vector<TopK::Limit> limits = {{0}, {1}, {10}, {10, 2}, {700, 8}, {2500}, {}, {}};
  for (const size_t count : {0, 2, 3000}) {
    const Pairs input = RandomPairs(9, count, 2000);
    for (const Layout& layout : kHarshLayouts) {
      std::vector<Placed> results(limits.size());
      RunOn(layout, [&](Runtime runtime) {
        Graph graph(runtime);
        std::vector<RowSink*> sinks;
        for (size_t i = 0; i < limits.size(); ++i) {
          const auto take = [&, i](Worker&, uint64_t place, Row row) { results[i].emplace_back(place, row.key()); };
          sinks.push_back(&graph.Add<TopK>(runtime, limits[i], take));
        }
        graph.Add<PairSource>(runtime.cluster, input, graph.Add<Tee>(sinks));
        graph.Run();
      });
      for (size_t i = 0; i < limits.size(); ++i) EXPECT_EQ(results[i], Model(input, limits[i])) << i << ", " << layout;
    }
  }
}

TEST(Gather, TakesRowsFromProducersThatNeverPause) {
  Pairs input = RandomPairs(4, 5000, 5000);
  std::sort(input.begin(), input.end());
  for (const Layout& layout : kHarshLayouts) {
    size_t seen = 0;
    RunOn(layout, [&](Runtime runtime) {
      Graph graph(runtime);
      auto& gather = graph.Add<Gather>(runtime, [&](Worker&, Row row) { ASSERT_EQ(row.key(), input[seen++].first); });
      graph.Add<PairSource>(runtime.cluster, input, gather);
      graph.Run();
    });
    EXPECT_EQ(seen, input.size());
  }
}

}  // namespace
}  // namespace muster::testing

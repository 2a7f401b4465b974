#include <gtest/gtest.h>

#include "ops/group.h"
#include "ops/sort.h"
#include "support/stages.h"

namespace muster::testing {
namespace {

// Rows with grouped keys, ordered within their group by their number.
Pairs Grouped(Pairs pairs) {
  for (size_t i = 0; i < pairs.size(); ++i) {
    Buffer key;
    key.PutText(pairs[i].first);
    const size_t group_bytes = key.size();
    PutKey(key, i);
    EndGroupedKey(key, group_bytes);
    pairs[i].first = key.view();
  }
  return pairs;
}

// Joins each group's values. Of groups whose key has an odd length it reads only the first.
struct Concatenate final : Group::Consumer {
  void Take(Worker& /*worker*/, GroupReader& group) override {
    std::string values;
    while (const std::optional<Row> row = group.Next()) {
      values += row->value();
      if (group.key().size() % 2 == 1) break;
    }
    const std::scoped_lock lock(mutex);
    EXPECT_TRUE(groups.emplace(group.key(), values).second);
  }
  void Finish(Worker& /*worker*/) override {}

  std::mutex mutex;
  std::map<std::string, std::string> groups;
};

TEST(Group, StreamsEachGroupsValuesInOrderLikeAMap) {
  for (const size_t keys : {1, 2, 2000}) {  // With few, a group is many times the smaller budgets.
    const Pairs input = Grouped(RandomPairs(keys, 5000, keys));
    std::map<std::string, std::string> expected;
    for (const auto& [key, value] : input) {
      std::string& values = expected[std::string(GroupOf(key))];
      if (values.empty() || GroupOf(key).size() % 2 == 0) values += value;
    }
    for (const Layout& layout : kHarshLayouts) {
      Concatenate consumer;
      const Outcome outcome = RunOn(layout, [&](Runtime runtime) {
        Graph graph(runtime);
        graph.Add<PairSource>(runtime.cluster, input, graph.Add<Group>(runtime, consumer));
        graph.Run();
      });
      EXPECT_EQ(consumer.groups, expected) << layout;
      if (layout.memory <= 64 * kKiB) {
        EXPECT_GT(outcome.Total(&Counters::spilled_bytes), 0U) << keys << " keys on " << layout;
      }
    }
  }
}

void RunSort(const Layout& layout, const Pairs& input, Sort::Cuts cuts, PairSink& sink) {
  RunOn(layout, [&](Runtime runtime) {
    Graph graph(runtime);
    graph.Add<PairSource>(runtime.cluster, input, graph.Add<Sort>(runtime, sink, cuts));
    graph.Run();
  });
}

TEST(Sort, GivesTheWorkersAscendingRangesAndKeepsGroupsWhole) {
  for (const size_t count : {0, 2, 4000}) {  // With two rows, most workers have none.
    const Pairs input = Grouped(RandomPairs(2, count, 300));
    Pairs expected = input;
    std::sort(expected.begin(), expected.end());
    for (const Layout& layout : kHarshLayouts) {
      for (const auto cuts : {Sort::Cuts::kAnywhere, Sort::Cuts::kByGroup}) {
        PairSink sink;
        RunSort(layout, input, cuts, sink);
        EXPECT_EQ(sink.InWorkerOrder(), expected) << layout;
        std::map<std::string_view, int> owners;
        for (int worker = 0; cuts == Sort::Cuts::kByGroup && worker < layout.ranks * layout.threads; ++worker) {
          for (const Pair& row : sink.of_worker(worker))
            ASSERT_EQ(owners.emplace(GroupOf(row.first), worker).first->second, worker);
        }
      }
    }
  }
}

TEST(Sort, BalancesEvenWhenAllKeysAreEqualButForTheirPosition) {
  PairSink sink;
  RunSort({4, 2}, Grouped(Pairs(40'000, {"same", ""})), Sort::Cuts::kAnywhere, sink);
  for (int worker = 0; worker < 8; ++worker) EXPECT_NEAR(sink.of_worker(worker).size(), 5000, 1000);
}

}  // namespace
}  // namespace muster::testing

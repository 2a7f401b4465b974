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
      const auto order = &layout == &kHarshLayouts[4] || keys == 2 ? Group::Order::kByKey : Group::Order::kAny;
      Concatenate consumer;
      const Outcome outcome = RunOn(layout, [&](Runtime runtime) {
        Graph graph(runtime);
        graph.Add<PairSource>(runtime.cluster, input, graph.Add<Group>(runtime, consumer, order));
        graph.Run();
      });
      EXPECT_EQ(consumer.groups, expected) << layout;
      if (layout.memory <= 64 * kKiB) {
        EXPECT_GT(outcome.Total(&Counters::spilled_bytes), 0U) << keys << " keys on " << layout;
      }
    }
  }
}

Outcome RunSort(const Layout& layout, const Pairs& input, UnsortedRows::Cuts cuts, PairSink& sink,
                Sort::Ranges ranges = Sort::Ranges::kByWorker, const std::string& first_key = "") {
  return RunOn(layout, [&](Runtime runtime) {
    Graph graph(runtime);
    auto& unsorted = graph.Add<UnsortedRows>(runtime, cuts);
    graph.Add<Sort>(runtime, unsorted, ranges, sink, first_key);
    graph.Add<PairSource>(runtime.cluster, input, unsorted);
    graph.Run();
  });
}

TEST(Sort, GivesTheWorkersAscendingRangesAndKeepsGroupsWhole) {
  for (const size_t count : {0, 2, 4000}) {  // With two rows, most workers have none.
    const Pairs input = Grouped(RandomPairs(2, count, 300));
    Pairs expected = input;
    std::sort(expected.begin(), expected.end());
    for (const Layout& layout : kHarshLayouts) {
      for (const auto cuts : {UnsortedRows::Cuts::kAnywhere, UnsortedRows::Cuts::kByGroup}) {
        PairSink sink;
        RunSort(layout, input, cuts, sink);
        EXPECT_EQ(sink.InWorkerOrder(), expected) << layout;
        std::map<std::string_view, int> owners;
        for (int worker = 0; cuts == UnsortedRows::Cuts::kByGroup && worker < layout.ranks * layout.threads; ++worker) {
          for (const Pair& row : sink.of_worker(worker))
            ASSERT_EQ(owners.emplace(GroupOf(row.first), worker).first->second, worker);
        }
      }
    }
  }
}

TEST(Sort, BalancesEvenWhenAllKeysAreEqualButForTheirPosition) {
  PairSink sink;
  RunSort({4, 2}, Grouped(Pairs(40'000, {"same", ""})), UnsortedRows::Cuts::kAnywhere, sink);
  for (int worker = 0; worker < 8; ++worker) EXPECT_NEAR(sink.of_worker(worker).size(), 5000, 1000);
}

TEST(Sort, WorkersTakeTurnsAtManyRanges) {
  Pairs input = Grouped(RandomPairs(3, 20'000, 5000));
  for (Pair& row : input) row.second.assign(600, 'v');
  for (const auto ranges : {Sort::Ranges::kByRank, Sort::Ranges::kInTurn}) {
    PairSink sink;
    RunSort({2, 2}, input, UnsortedRows::Cuts::kAnywhere, sink, ranges);
    std::map<std::string, int> owners;
    for (int worker = 0; worker < 4; ++worker) {
      EXPECT_TRUE(std::ranges::is_sorted(sink.of_worker(worker)));
      for (const Pair& row : sink.of_worker(worker)) owners[row.first] = worker;
    }
    EXPECT_EQ(owners.size(), input.size());
    std::string turns;
    for (const auto& [key, worker] : owners) {
      if (!turns.ends_with('0' + worker)) turns += static_cast<char>('0' + worker);
    }
    EXPECT_EQ(turns, ranges == Sort::Ranges::kByRank ? "0101010123232323" : "0123012301230123");
  }
}

// Once to wait for the splitters and once in their range, but not again to be sorted there.
TEST(Sort, SpillsRowsOfFourTimesTheBudgetOnlyTwice) {
  Pairs input = Grouped(RandomPairs(5, 32 * 1024, 30'000));
  uint64_t bytes = 0;
  for (Pair& row : input) {
    row.second.assign(1000, 'v');
    bytes += row.first.size() + row.second.size();
  }
  PairSink sink;
  const Outcome outcome = RunSort({1, 2, 8 * kMiB}, input, UnsortedRows::Cuts::kAnywhere, sink);
  std::ranges::sort(input);
  EXPECT_TRUE(sink.InWorkerOrder() == input);
  EXPECT_GT(outcome.Total(&Counters::spilled_bytes), bytes * 3 / 2);
  EXPECT_LT(outcome.Total(&Counters::spilled_bytes), bytes * 9 / 4);
}

TEST(Sort, LeavesOutTheRowsBeforeItsFirstKey) {
  for (const size_t count : {0, 1, 4000}) {
    Pairs input = RandomPairs(4, count, 300);
    for (Pair& row : input) row.second = "v";  // Equal keys come in any order.
    Pairs sorted = input;
    std::ranges::sort(sorted);
    for (const std::string& first : {count > 0 ? sorted[count / 2].first : "a", std::string(300, '\xff')}) {
      const Pairs expected(std::ranges::lower_bound(sorted, Pair{first, ""}), sorted.end());
      for (const Layout& layout : kHarshLayouts) {
        PairSink sink;
        RunSort(layout, input, UnsortedRows::Cuts::kAnywhere, sink, Sort::Ranges::kByWorker, first);
        EXPECT_EQ(sink.InWorkerOrder(), expected) << layout;
      }
    }
  }
}

TEST(Sorter, OrdersKeysThatShareMostBytesLikeAStableSort) {
  for (size_t seed = 0; seed < Seeds(24); ++seed) {
    Random random(seed);
    const std::string common(random.Below(300), static_cast<char>(seed % 2));
    Pairs input(random.Below(4) == 0 ? seed % 3 : 1500);
    for (size_t i = 0; i < input.size(); ++i) {
      std::string key = common.substr(0, common.size() - random.Below(std::min<size_t>(common.size(), seed % 5) + 1));
      for (size_t at = seed % 7; at < key.size(); at += 1 + seed)
        key[at] = static_cast<char>(random.Percent(8) ? 255 : 0);
      input[i] = {key, NumberBytes(i)};
    }
    Pairs sorted;
    RunOn({}, [&](Runtime runtime) {
      Worker& worker = runtime.cluster.worker(0);
      Sorter sorter(runtime);
      Buffer block;
      for (const auto& [key, value] : input) AppendRow(block, key, value);
      sorter.Add(worker, block.view());
      sorter.Sort(worker);
      while (const std::optional<Row> row = sorter.Next(worker)) sorted.emplace_back(row->key(), row->value());
    });
    std::ranges::stable_sort(input, {}, &Pair::first);
    EXPECT_EQ(sorted, input) << seed;
  }
}

}  // namespace
}  // namespace muster::testing

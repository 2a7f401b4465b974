#include "ops/join.h"

#include <gtest/gtest.h>

#include "support/effort.h"
#include "support/stages.h"

namespace muster::testing {
namespace {

using Matches = std::vector<std::tuple<std::string, std::string, std::optional<std::string>>>;

struct Joined final : Join::Consumer {
  void Take(Worker& worker, Row left, std::optional<std::string_view> right) override {
    const std::scoped_lock lock(mutex);
    matches.emplace_back(left.key(), left.value(), right);
    ++by_worker[worker.id()];
  }
  void Finish(Worker& /*worker*/) override {}

  double Skew(int workers) const {
    size_t most = 0;
    for (const auto& [worker, rows] : by_worker) most = std::max(most, rows);
    return static_cast<double>(most * workers) / static_cast<double>(matches.size());
  }

  std::mutex mutex;
  Matches matches;
  std::map<int, size_t> by_worker;
};

Outcome RunJoin(const Layout& layout, JoinKind kind, const Pairs& left, const Pairs& right, Joined& joined) {
  Outcome outcome = RunOn(layout, [&](Runtime runtime) {
    Graph graph(runtime);
    auto& join = graph.Add<Join>(runtime, kind, joined);
    graph.Add<PairSource>(runtime.cluster, left, join.left());
    graph.Add<PairSource>(runtime.cluster, right, join.right());
    graph.Run();
  });
  std::sort(joined.matches.begin(), joined.matches.end());
  return outcome;
}

Matches Model(JoinKind kind, const Pairs& left, const Pairs& right) {
  const std::multimap<std::string, std::string> index(right.begin(), right.end());
  Matches matches;
  for (const auto& [key, value] : left) {
    const bool matched = !key.empty() && index.contains(key);
    if (kind == (matched ? JoinKind::kSemi : JoinKind::kLeft)) matches.emplace_back(key, value, std::nullopt);
    if (!matched || kind == JoinKind::kSemi) continue;
    for (auto [match, end] = index.equal_range(key); match != end; ++match)
      matches.emplace_back(key, value, match->second);
  }
  std::sort(matches.begin(), matches.end());
  return matches;
}

// Keys 1 to `last`, after `copies` rows of `key`.
Pairs Numbered(size_t last, size_t copies = 0, const std::string& key = "0") {
  Pairs pairs(copies, {key, "v"});
  for (size_t i = 1; i <= last; ++i) pairs.emplace_back(std::to_string(i), "v");
  return pairs;
}

TEST(Join, AgreesWithAMultimap) {
  const std::vector<std::pair<Pairs, Pairs>> cases = {{RandomPairs(1, 1500, 3000), RandomPairs(1, 700, 5000)},
                                                      {RandomPairs(2, 2000, 500), RandomPairs(2, 5, 500)},
                                                      {Numbered(300, 900), Numbered(600, 3)},
                                                      {Numbered(300, 3), Numbered(100, 2000)},
                                                      {Numbered(5), {}},
                                                      {{}, Numbered(5)}};
  size_t tried = 0;
  for (const auto& [left, right] : cases) {
    for (const JoinKind kind : {JoinKind::kInner, JoinKind::kLeft, JoinKind::kSemi}) {
      const Matches expected = Model(kind, left, right);
      for (uint64_t left_to_try = Seeds(kHarshLayouts.size()); left_to_try > 0; --left_to_try) {
        const Layout& layout = kHarshLayouts[tried++ % kHarshLayouts.size()];
        Joined joined;
        RunJoin(layout, kind, left, right, joined);
        ASSERT_TRUE(joined.matches == expected) << left.size() << " x " << right.size() << ", " << layout;
      }
    }
  }
}

TEST(Join, AHotKeyOnEitherSideIsSpreadOverTheWorkers) {
  const std::string wide(100, 'v');
  Pairs hot = Numbered(1000, 9000);
  for (auto& [key, value] : hot) value = wide;
  const Pairs cool = Numbered(1000, 2);
  for (const uint64_t memory : {256 * kKiB, 256 * kMiB}) {  // Too little to broadcast a side, and plenty.
    for (const bool hot_on_left : {true, false}) {
      Joined joined;
      const Outcome outcome =
          RunJoin({4, 1, memory}, JoinKind::kInner, hot_on_left ? hot : cool, hot_on_left ? cool : hot, joined);
      EXPECT_EQ(joined.matches.size(), 19'000U);
      EXPECT_LT(joined.Skew(4), 1.5);
      // Only a right side is broadcast. Otherwise the hot rows are dealt out, and so three in four travel.
      const bool broadcast = hot_on_left && memory > kMiB;
      EXPECT_EQ(outcome.Total(&Counters::shuffled_bytes) > 9000 * wide.size() / 2, !broadcast) << memory;
    }
  }
}

TEST(Join, NullKeysMatchNothingAndAreNotShuffled) {
  const Layout layout{4, 1, 32 * kKiB};
  Joined inner;
  Joined outer;
  Joined without_nulls;
  RunJoin(layout, JoinKind::kInner, Numbered(100, 900, ""), Numbered(100, 1, ""), inner);
  const Outcome with = RunJoin(layout, JoinKind::kLeft, Numbered(100, 900, ""), Numbered(100, 4, ""), outer);
  const Outcome without = RunJoin(layout, JoinKind::kLeft, Numbered(100), Numbered(100), without_nulls);
  EXPECT_EQ(inner.matches.size(), 100U);
  EXPECT_EQ(outer.matches.size(), 1000U);
  EXPECT_LT(outer.Skew(4), 1.2);
  EXPECT_EQ(with.Total(&Counters::shuffled_bytes), without.Total(&Counters::shuffled_bytes));
  // Under a broadcast no left row would travel, whatever its key.
  Joined keyed;
  const Outcome control = RunJoin(layout, JoinKind::kLeft, Numbered(1000), Numbered(100, 4, ""), keyed);
  EXPECT_GT(control.Total(&Counters::shuffled_bytes), with.Total(&Counters::shuffled_bytes) + 900);
}

TEST(Join, ASmallSideIsBroadcastAndTheLargeOneStaysPut) {
  Joined joined;
  const Outcome outcome = RunJoin({2, 2}, JoinKind::kInner, Numbered(50'000), Numbered(10), joined);
  EXPECT_EQ(joined.matches.size(), 10U);
  EXPECT_LT(outcome.Total(&Counters::shuffled_bytes), 1000U);
}

TEST(Join, TheExchangeEndsEveryTimeWhenMostPartitionsAreEmpty) {
  for (int run = 0; run < 50; ++run) {
    Joined joined;
    const Outcome outcome = RunJoin({4, 2, 64 * kKiB, 64}, JoinKind::kInner, Numbered(100), Numbered(100), joined);
    ASSERT_EQ(joined.matches.size(), 100U);
    // Most of the 200 rows travel, and once: a broadcast would send 700.
    ASSERT_GT(outcome.Total(&Counters::shuffled_bytes), 100 * Row::kHeaderBytes);
    ASSERT_LT(outcome.Total(&Counters::shuffled_bytes), 700 * Row::kHeaderBytes);
  }
}

}  // namespace
}  // namespace muster::testing

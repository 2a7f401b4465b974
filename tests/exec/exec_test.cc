#include <gmock/gmock.h>

#include "base/random.h"
#include "ops/aggregate.h"
#include "support/files.h"
#include "support/stages.h"

namespace muster::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

constexpr std::string_view kNested = R"({"a":[{"v":9},{"v":9}],"s":"},{\"v\":9}","v":1})";

std::string ArrayOf(size_t records) {
  return "[" + Repeat(std::string(kNested) + ",", records - 1) + std::string(kNested) + "]";
}

TEST(Scan, TheOthersTakeASlowRanksShare) {
  const TempDir dir;
  const std::string path = dir.Write("f", ArrayOf(20'000));
  for (const int slow : {0, 2}) {
    const auto dawdle = [&](Worker& worker) { std::this_thread::sleep_for(worker.id() == slow ? 300ms : 1ms); };
    const Scanned scanned = ScanJson({path}, Field("v"), {{.ranks = 4}, 2000, dawdle});
    EXPECT_EQ(scanned.rows, std::vector<std::string>(20'000, "1"));
    // Half an equal share. It gets far less, except under the sanitizers, where the others are slow too.
    EXPECT_LT(scanned.counters[slow].records, 20'000U / 4 / 2);
  }
}

TEST(Scan, OneLongLineIsSharedWithoutASecondReading) {
  const TempDir dir;
  const std::string text = ArrayOf(20'000);
  const auto steady = [](Worker&) { std::this_thread::sleep_for(5ms); };
  const Scanned scanned = ScanJson({dir.Write("f", text)}, Field("v"), {{2, 2}, 4999, steady});
  for (const Counters& worker : scanned.counters) EXPECT_GT(worker.records, 20'000U / 4 / 5);
  EXPECT_EQ(scanned.Total(&Counters::reread_splits), 0U);
  EXPECT_EQ(scanned.Total(&Counters::bytes), text.size());
}

TEST(Scan, NothingReadUnderAWrongGuessIsSeen) {
  // Each record is far longer than a guess looks, and full of what would be bad records.
  const TempDir dir;
  const std::string record = R"({"a":[)" + Repeat(R"({"v":"bad"},{"v":9},)", 10'000) + R"({}],"v":1})";
  const std::string path = dir.Write("f", Repeat(record + "\n", 12));
  const auto slow = [](Worker&) { std::this_thread::sleep_for(20ms); };
  const Scanned scanned = ScanJson({path}, Field("v", Type::kUnsigned), {{3, 2}, 150'000, slow});
  EXPECT_EQ(scanned.failure, "");
  EXPECT_EQ(scanned.rows, std::vector<std::string>(12, "1"));
  EXPECT_GT(scanned.Total(&Counters::reread_splits), 0U);
}

TEST(Scan, ACompressedStreamIsDealtToAllRanks) {
  const TempDir dir;
  const std::string text = ArrayOf(20'000);
  const auto steady = [](Worker&) { std::this_thread::sleep_for(2ms); };
  const Scanned scanned = ScanJson({dir.Write("f.gz", Gzip(text))}, Field("v"), {{3, 1}, 5000, steady});
  EXPECT_EQ(scanned.rows, std::vector<std::string>(20'000, "1"));
  for (const Counters& worker : scanned.counters) EXPECT_GT(worker.records, 0U);
  EXPECT_EQ(scanned.Total(&Counters::bytes), text.size());
}

TEST(Scan, ManyFilesOfMixedKindsKeepTheirOrder) {
  const TempDir dir;
  Random random(1);
  std::vector<std::string> expected;
  for (int file = 100; file < 140; ++file) {
    std::string text;
    for (uint64_t rows = random.Below(200); rows > 0; --rows) {
      expected.push_back(std::to_string(expected.size()));
      text += "{\"v\":" + expected.back() + "}\n";
    }
    dir.Write(std::to_string(file), file % 3 == 0 ? text : file % 3 == 1 ? Gzip(text) : Zstd(text));
  }
  for (const Layout& layout : kHarshLayouts)
    EXPECT_EQ(ScanJson({dir.path()}, Field("v"), {layout, 300}).rows, expected);
}

TEST(Scan, CorruptionIsBlamedOnTheCompressedDataNotOnTheJson) {
  const TempDir dir;
  std::string text;
  for (uint64_t i = 0; i < 50'000; ++i) text += "{\"v\":" + std::to_string(Random(i).Next()) + "}\n";
  std::string stored = Gzip(text);
  stored.replace(stored.size() / 4, 4, "oops");
  for (const Layout& layout : kAwkwardLayouts) {
    EXPECT_THAT(ScanJson({dir.Write("f.gz", stored)}, Field("v", Type::kUnsigned), {layout, 10'000}).failure,
                HasSubstr("cannot read gzip: the data is corrupt"));
  }
}

// Finishes a sink only once `open` says so.
class Gate final : public Stage {
 public:
  Gate(std::function<bool()> open, RowSink& out) : open_(std::move(open)), out_(out) {}

  Task Run(Worker& worker) override {
    const auto deadline = std::chrono::steady_clock::now() + 60s;
    while (!open_()) {
      if (std::chrono::steady_clock::now() > deadline) throw Error("the other results waited for this one");
      std::this_thread::sleep_for(1ms);
      co_await Until([] { return true; });
    }
    Buffer row;
    AppendRow(row, "key", NumberBytes(1));
    out_.Consume(worker, row.view());
    out_.Finish(worker);
  }

 private:
  std::function<bool()> open_;
  RowSink& out_;
};

// One result cannot end until the other two have, on every rank. Merging them in any fixed order would never finish.
TEST(Graph, NoMergeWaitsForAnotherResults) {
  for (size_t late = 0; late < 3; ++late) {
    std::array<PairSink, 3> results;
    const SumCombiner sum(1);
    RunOn({.ranks = 3}, [&](Runtime runtime) {
      Graph graph(runtime);
      for (size_t i = 0; i < 3; ++i) {
        const auto open = [&, i] {
          return i != late || runtime.cluster.rank() != 1 ||
                 results[(i + 1) % 3].finished() + results[(i + 2) % 3].finished() == 6;
        };
        graph.Add<Gate>(open, graph.Add<Aggregate>(runtime, sum, graph.NextResultRank(), results[i]));
      }
      graph.Run();
    });
    for (int i = 0; i < 3; ++i) EXPECT_EQ(results[i].of_worker(i), (Pairs{{"key", NumberBytes(3)}}));
  }
}

TEST(Graph, AFailureOnOneWorkerEndsAllOfThem) {
  const Pairs input = RandomPairs(1, 5000, 5000);
  const SumCombiner sum(1);
  for (const Layout& layout : kHarshLayouts) {
    PairSink sink;
    const auto job = [&](Runtime runtime) {
      Graph graph(runtime);
      const auto fail_on_last = [&](Worker& worker, Row row, RowWriter& out) {
        if (worker.id() == runtime.cluster.workers() - 1) throw Error("broken");
        out.Add(worker, row);
      };
      auto& transform =
          graph.Add<Transform>(runtime.cluster, fail_on_last, graph.Add<Aggregate>(runtime, sum, 0, sink));
      graph.Add<PairSource>(runtime.cluster, input, transform);
      graph.Run();
    };
    EXPECT_EQ(TryOn(layout, job).failure, "broken");
    EXPECT_EQ(sink.finished(), 0);
  }
}

}  // namespace
}  // namespace muster::testing

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/random.h"
#include "formats/ring/ring_reader.h"
#include "support/files.h"
#include "support/ring_bytes.h"
#include "support/stages.h"

namespace muster::testing {
namespace {

using ::testing::HasSubstr;

Scanned ScanRing(const std::string& path, const ScanSetup& setup = {}) {
  return ScanFiles({path}, RingFormat({}), {Type::kText, Type::kUnsigned}, setup);
}

// The failure, or else the number of rows and the last one's first byte; the same at every split size, and compressed.
std::string RingOutcome(const std::string& bytes) {
  const TempDir dir;
  const auto read = [](const std::string& path, uint64_t split) {
    const Scanned scanned = ScanRing(path, {{.threads = 3}, split});
    if (!scanned.failure.empty()) return scanned.failure.substr(scanned.failure.find(": ") + 2);
    return fmt::format("{} rows{}", scanned.rows.size(),
                       !scanned.rows.empty() && scanned.rows.back()[0] == '~' ? ", cut" : "");
  };
  std::string first = read(dir.Write("f", bytes), 0);
  for (const uint64_t split : {1, 13, 100}) {
    EXPECT_EQ(read(dir / "f", split), first) << split;
    EXPECT_EQ(read(dir.Write("f.gz", Gzip(bytes)), split), first) << split;
  }
  return first;
}

TEST(RingReader, FindsEveryItemOnAnySplitsEvenWhereBodiesLookLikeItems) {
  const TempDir dir;
  Random random(1);
  uint64_t wrong_guesses = 0;
  for (const RingBytes ring : {RingBytes{10}, RingBytes{11, true}, RingBytes{12}, RingBytes{10, true}}) {
    std::string file = ring.StateChange(1, 5, 0, "t");
    std::vector<std::string> expected = {fmt::format("{}|{}", file, ring.format)};
    for (int i = 0; i < 150; ++i) {
      const std::string data(random.Below(40), static_cast<char>(random.Below(32)));
      const std::array items = {ring.Item(30, data), ring.Built({1, 2}, data), ring.Item(40'000, data),
                                ring.Item(30, Repeat(ring.Item(30, data), 8), 3)};
      const std::string& item = random.Pick(items);
      file += item;
      expected.push_back(fmt::format("{}|{}", item, ring.format));
    }
    for (const Layout& layout : kAwkwardLayouts) {
      const uint64_t split = 20 + random.Below(500);
      const Scanned scanned = ScanRing(dir.Write("f", file), {layout, split});
      EXPECT_EQ(scanned.rows, expected) << layout << ", splits of " << split;
      wrong_guesses += scanned.Total(&Counters::reread_splits);
    }
  }
  EXPECT_GT(wrong_guesses, 0U);
}

TEST(RingReader, SeldomGuessesWronglyAmongBuiltEvents) {
  const TempDir dir;
  const Scanned scanned =
      ScanRing(dir.Write("f", Repeat(RingBytes().Built({1, 2, 3}, "abcdefghijk"), 5000)), {{.threads = 3}, 4099});
  EXPECT_EQ(scanned.rows.size(), 5000U);
  EXPECT_LT(scanned.Total(&Counters::reread_splits) * 10, scanned.Total(&Counters::splits));
}

TEST(RingReader, ACutItemIsMarkedAndACorruptSizeIsAnError) {
  const RingBytes ring;
  const std::string event = ring.Item(30, "abcdefgh");
  const std::string built = ring.Built({1, 2}, "abcd");
  EXPECT_EQ(RingOutcome(""), "0 rows");
  EXPECT_EQ(RingOutcome(event + event.substr(0, 3)), "2 rows, cut");
  EXPECT_EQ(RingOutcome(event + event.substr(0, 19)), "2 rows, cut");
  EXPECT_EQ(RingOutcome(event + built.substr(0, built.size() - 52)), "2 rows, cut");
  EXPECT_THAT(RingOutcome(event + ring.Words({7, 30, 4}) + event), HasSubstr("byte 20: the data is corrupt here"));
  EXPECT_THAT(RingOutcome(event + ring.Words({0xFFFFFFF0, 30, 4}) + event),
              HasSubstr("byte 20: the data is corrupt here"));
  EXPECT_THAT(RingOutcome(event + ring.Words({5000, 30, 4}) + event), HasSubstr("byte 20: the size 5000 is corrupt"));
  EXPECT_THAT(RingOutcome(ring.FormatItem() + ring.Words({16, 30, 20, 0})),
              HasSubstr("byte 16: an item of 16 bytes cannot have a body header of 20"));
  EXPECT_THAT(RingOutcome("name,value\na,1\n"), HasSubstr("byte 0: this is not a file of ring items"));
}

TEST(RingItem, FieldsLieWhereEachFormatAndByteOrderPutsThem) {
  for (const int format : {10, 11, 12}) {
    for (const bool big_endian : {false, true}) {
      const RingBytes ring{format, big_endian};
      const std::string end = ring.StateChange(2, 258, 9, "title");
      EXPECT_EQ(JudgeRingFormat(ring.Item(30, "") + end, {.format_of_first = 11}), format);
      const StateChange change = RingItem(end, format).AsStateChange();
      EXPECT_EQ(std::tuple(change.run, change.elapsed_s, change.title), std::tuple(258, 9, "title"));
      for (const bool incremental : {false, true}) {
        const Scalers scalers = RingItem(ring.Scalers(4, 513, incremental), format).AsScalers();
        EXPECT_EQ(std::tuple(scalers.end_s, scalers.incremental, scalers.counts),
                  std::tuple(4, incremental, std::vector{513U}));
      }
    }
  }
}

TEST(RingItem, ABodyHeaderMayBeLongerAndACountMayNotOverrun) {
  const RingBytes ring;
  const std::string longer = ring.Words({36, 30, 24, 1, 0, 6, 0, 99}) + "body";
  EXPECT_EQ(RingItem(longer, 12).body().bytes(), "body");
  EXPECT_EQ(RingItem(longer, 12).body_header()->source, 6U);
  EXPECT_THROW(RingItem(ring.Item(20, ring.Words({0, 0, 0, 1, 0x40000000, 1, 0})), 12).AsScalers(), Unreadable);
  EXPECT_THROW(RingItem(ring.Item(11, ring.Words({0, 0, 2, 1, 0}) + std::string("a\0b", 3)), 12).AsStrings(),
               Unreadable);
}

}  // namespace
}  // namespace muster::testing

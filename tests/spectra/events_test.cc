#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "formats/ring/ring_item.h"
#include "support/files.h"
#include "support/program.h"
#include "support/ring_bytes.h"

namespace muster::testing {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;

json Census(const std::string& arguments, int ranks = 0) {
  const Finished run = Muster("events --json " + arguments, ranks);
  EXPECT_EQ(run.exit_code, 0) << run.err;
  return json::parse(run.out);
}

// "1:5,30:2" as an object.
json CountsOf(const std::string& list) {
  json counts = json::object();
  for (const auto entry : absl::StrSplit(list, ',', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(entry, ':');
    counts[parts.first] = std::stoull(parts.second);
  }
  return counts;
}

// The figures of expected.tsv that need no decoder, by walking the items.
std::map<std::string, uint64_t> FiguresOf(std::string_view bytes, int format) {
  std::map<std::string, uint64_t> figures;
  for (; !bytes.empty(); bytes.remove_prefix(RingHeader(bytes.data()).size)) {
    const RingItem item(bytes.substr(0, RingHeader(bytes.data()).size), format);
    if (item.type() == RingType::kScalers) {
      for (const uint32_t count : item.AsScalers().counts) figures["scaler_sum"] += count;
    }
    if (item.type() == RingType::kPacketTypes || item.type() == RingType::kMonitoredVariables)
      figures["strings"] += item.AsStrings().size();
    if (item.type() == RingType::kEventCount) figures["last_trigger_count"] = item.AsEventCount().triggers;
    if (item.type() != RingType::kPhysicsEvent) continue;
    for (const unsigned char byte : item.body().bytes()) figures["body_byte_sum"] += byte;
    figures["with_body_header"] += item.body_header() ? 1 : 0;
    if (item.body_header() && item.body_header()->timestamp != UINT64_MAX)
      figures["timestamp_sum"] += item.body_header()->timestamp;
    if (!IsBuilt(item.body())) continue;
    ForEachFragment(item.body(), [&](const Fragment& fragment) {
      figures["fragment_timestamp_sum"] += fragment.timestamp;
      figures["fragment_body_bytes"] += RingItem(fragment.payload.bytes(), format).body().size();
    });
  }
  return figures;
}

TEST(Events, RealFilesGiveTheExpectedFigures) {
  REQUIRE_DATA();
  const std::vector<std::string> lines = Lines(ReadFile(DataFile("events/expected.tsv")));
  ASSERT_GT(lines.size(), 1U);
  for (size_t line = 1; line < lines.size(); ++line) {
    const std::vector<std::string> cells = absl::StrSplit(lines[line], '\t');
    SCOPED_TRACE(cells[0]);
    std::map<std::string, std::string> expected;
    for (const auto figure : absl::StrSplit(cells[8], ' ')) expected.insert(absl::StrSplit(figure, '='));
    const auto number = [&](const char* name) {
      return expected.contains(name) ? json::parse(expected[name]) : json(0);
    };
    const std::string path = DataFile("events/" + cells[0]);
    const json census = Census(path);
    EXPECT_EQ(census["format"], std::stoi(cells[2]));
    EXPECT_EQ(census["format_declared"], cells[3] == "declared");
    EXPECT_EQ(census["items"], CountsOf(cells[4]));
    EXPECT_EQ(census["run"], cells[5].empty() ? json() : json::parse(cells[5]));
    EXPECT_EQ(census["title"], cells[5].empty() ? json() : json(cells[6]));
    EXPECT_EQ(census["begin_unix"], cells[5].empty() ? json() : number("begin_unix"));
    EXPECT_EQ(census["duration_s"], number("end_seconds"));
    EXPECT_EQ(census["physics_bytes"], number("body_bytes"));
    EXPECT_EQ(census["built_events"], number("built_events"));
    EXPECT_EQ(census["fragments_by_source"], CountsOf(expected["fragments_by_source"]));
    for (const auto& [name, value] : FiguresOf(ReadFile(path), census["format"]))
      EXPECT_EQ(number(name.c_str()), value) << name;
    EXPECT_EQ(Census(path + " --threads 3 --split-size 500"), census);
  }
}

TEST(Events, SegmentsAreOneRunInTheOrderOfTheirNumbers) {
  const TempDir dir;
  const RingBytes ring{12, true};
  dir.Write("run-0007-09.evt",
            ring.FormatItem() + Repeat(ring.StateChange(1, 7, 0, "[exit]"), 2) + ring.Scalers(1, 0xFFFFFFFF, false));
  dir.Write("run-0007-10.evt.gz", Gzip(ring.Built({1, 2}, "ab") + ring.Scalers(2, 4, false)));
  dir.Write("run-0007-100.evt", Repeat(ring.StateChange(2, 7, 3, ""), 2) + "cut");
  dir.Write("run-0007.sha512", "digest\n");
  const json census = Census(dir.path());
  EXPECT_EQ(
      census["runs"].dump(),
      R"([{"begin_unix":1700000000,"duration_s":3.0,"ended":true,"run":7,"scalers":{"0":[4294967300]},"title":"[exit]","triggers":{}}])");
  EXPECT_EQ(census["fragments_by_source"], CountsOf("1:1,2:1"));
  const Finished run = Muster("events --quiet " + dir.path());
  EXPECT_THAT(run.out, HasSubstr("Run 7, \"[exit]\"\n  began 2023-11-14 22:13:20 UTC; lasted 3 s"));
  EXPECT_THAT(Lines(run.err),
              ::testing::ElementsAre(HasSubstr("segment 11 is missing"),
                                     HasSubstr("run-0007-100.evt: byte 226: the last item is cut short")));
}

TEST(Events, AFormatItemHoldsUntilTheNext) {
  const TempDir dir;
  std::string both;
  for (const RingBytes ring : {RingBytes{11}, RingBytes{12}})
    both += ring.FormatItem() + ring.StateChange(1, ring.format, 0, "t") + ring.Scalers(1, 5);
  const json runs = Census("- <" + dir.Write("f", both))["runs"];
  ASSERT_EQ(runs.size(), 2U);
  for (const json& run : runs)
    EXPECT_EQ(std::tuple(run["title"], run["scalers"]["0"][0], run["ended"]), std::tuple("t", 5, false));

  const RingBytes ring;
  EXPECT_THAT(Muster("events " + dir.Write("g", RingBytes{13}.FormatItem())).err,
              HasSubstr("g: byte 0: the data is of format 13"));
  EXPECT_THAT(Muster("events " + dir.Write("g", ring.FormatItem() + ring.Item(20, "abc"))).err,
              HasSubstr("g: byte 16: a field or count runs past"));
  EXPECT_EQ(Census("--ring-format 10 " + dir.Write("g", ring.Item(30, "ab")))["physics_bytes"], 6);
  EXPECT_EQ(Census(dir.Write("g", ""))["format"], nullptr);
}

TEST(Events, AGeneratedRunIsSeededAndAddsUpOnAnyRanks) {
  const TempDir dir;
  for (const char* name : {"a.evt", "b.evt"}) Muster("gen events --size 5000000 --out " + dir / name);
  EXPECT_TRUE(ReadFile(dir / "a.evt") == ReadFile(dir / "b.evt"));
  EXPECT_THAT(ReadFile(dir / "a.tcl"), HasSubstr("spectrum pid 2"));
  const json census = Census(dir / "a.evt");
  for (const json& count : {census["items"]["30"], census["triggers"]["0"], census["scalers"]["0"][0]})
    EXPECT_EQ(count, 100'000);
  EXPECT_EQ(census["duration_s"], 5);
  REQUIRE_MPI();
  EXPECT_EQ(Census(dir / "a.evt", 3), census);
}

}  // namespace
}  // namespace muster::testing

#include <absl/strings/str_split.h>

#include "spectra/analysis/decoders/ddas_hit.h"
#include "spectra/spectra_job.h"
#include "support/ring_bytes.h"

namespace muster::testing {
namespace {

using ::testing::HasSubstr;

std::map<std::string, std::string> ExpectedFigures(const std::string& file) {
  for (const std::string& line : Lines(ReadFile(DataFile("events/expected.tsv")))) {
    if (!line.starts_with(file + '\t')) continue;
    std::map<std::string, std::string> figures;
    for (const auto figure : absl::StrSplit(line.substr(line.rfind('\t') + 1), ' ')) {
      figures.insert(std::pair<std::string, std::string>(absl::StrSplit(figure, '=')));
    }
    return figures;
  }
  return {};
}

// Prints each parameter that is set, with how often and the sum of its values, which must be whole and below 65,536.
constexpr const char* kSums = R"(
set source [attach -list]; start; vwait RunState
foreach entry [parameter -list] { spectrum [lindex $entry 0] 1 [lindex $entry 0] {{0 65536 65536}} }
attach -file [string range $source 6 end]; start; vwait RunState
foreach entry [spectrum -list] {
  lassign {0 0} count sum
  foreach cell [scontents [lindex $entry 1]] { lassign $cell x n; incr count $n; incr sum [expr {$x * $n}] }
  if {$count} { puts "[lindex $entry 1] $count $sum" }
})";

TEST(DdasHit, GivesTheExpectedFigures) {
  REQUIRE_DATA();
  const std::string file = ReadFile(DataFile("events/ddas-built-v12.evt"));
  std::map<std::string, uint64_t> sums;
  double cfd_ns = 0;
  const auto add_hit = [&](const RingItem& item, uint32_t /*source*/) {
    spectra::DdasHit hit;
    EXPECT_EQ(hit.Parse(item.body()), nullptr);
    ++sums["hits"];
    sums["address_sum"] += hit.address;
    sums["energy_sum"] += hit.energy;
    sums["coarse_ns_sum"] += hit.coarse_ns;
    sums["cfd_failed"] += hit.cfd_failed ? 1 : 0;
    cfd_ns += hit.cfd_ns;
    for (size_t at = 0; at < hit.energy_sums.size(); at += 4) sums["esum_sum"] += hit.energy_sums.u32(at);
    for (size_t at = 0; at < hit.qdc_sums.size(); at += 4) sums["qdc_sum"] += hit.qdc_sums.u32(at);
    for (size_t at = 0; at < hit.external_clock.size(); at += 8) sums["ext_clock_sum"] += hit.external_clock.u64(at);
    for (size_t at = 0; at < hit.trace.size(); at += 2) sums["trace_sum"] += hit.trace.u16(at);
    return true;
  };
  for (std::string_view rest = file; !rest.empty(); rest.remove_prefix(RingHeader(rest.data()).size)) {
    const RingItem item(rest.substr(0, RingHeader(rest.data()).size), 12);
    if (item.type() == RingType::kPhysicsEvent) ForEachPayload(item.body(), 12, add_hit);
  }
  auto expected = ExpectedFigures("ddas-built-v12.evt");
  EXPECT_EQ(sums.size(), 9U);
  for (const auto& [name, sum] : sums) EXPECT_EQ(std::to_string(sum), expected[name]) << name;
  EXPECT_EQ(cfd_ns, std::stod(expected["cfd_ns_sum"]));
}

TEST_F(SpectraJob, RealFilesGiveTheExpectedFigures) {
  REQUIRE_DATA();
  const auto total = [&](const std::string& file, const std::string& options, const std::string& pattern) {
    dir_.Write("sums", Batch(kSums, fmt::format("--source {} {}", DataFile("events/" + file), options)).out);
    return InFolder(fmt::format("awk '$1 ~ /{}/ {{n += $2; s += $3}} END {{printf \"%d %d\", n, s}}' sums", pattern))
        .out;
  };
  for (const std::string file : {"alltypes-v10.evt", "alltypes-v11.evt", "alltypes-v12.evt"}) {
    auto expected = ExpectedFigures(file);
    EXPECT_EQ(total(file, "", "raw"), expected["words"] + " " + expected["word_sum"]);
    EXPECT_EQ(total(file, "", "raw.00"), "10 " + expected["first_word_sum"]);
  }
  EXPECT_EQ(total("nscldaq-filter-run0.evt", "", "raw.00"),
            "174 " + ExpectedFigures("nscldaq-filter-run0.evt")["first_word_sum"]);
  auto ddas = ExpectedFigures("ddas-built-v12.evt");
  EXPECT_EQ(total("ddas-built-v12.evt", "--decoder ddas", "[0-9]$"), ddas["hits"] + " " + ddas["energy_sum"]);

  auto par = ExpectedFigures("pipeline.par");
  const Finished run = Batch(
      std::string("foreach p {det.e det.t} {spectrum $p S [list zero $p] {{0 1 1}}; spectrum n$p 1 $p {{0 1e6 1}}}\n") +
          "pseudo zero {} {return 0}; pseudo twice det.e {expr {2 * ${det.e}}}; spectrum twice S {zero twice} {{0 1 "
          "1}}" +
          kAnalyse +
          "puts [list ${det.gain} [channel -get ndet.e 0] [expr {[channel -get twice 0] / 2.0}] [channel -get ndet.t "
          "0] [channel -get det.t 0].0]",
      "--decoder parameters --source " + DataFile("events/pipeline.par"));
  EXPECT_EQ(run.out, fmt::format("{} {} {} {} {}\n", par["var:det.gain"], par["n:det.e"], par["sum:det.e"],
                                 par["n:det.t"], par["sum:det.t"]));
}

std::string Halves(const RingBytes& ring, const std::vector<uint32_t>& halves) {
  std::string bytes;
  for (const uint32_t half : halves) bytes += ring.Number(half, 2);
  return bytes;
}

TEST_F(SpectraJob, TheSkeletonReadsEveryLengthInBothByteOrders) {
  for (const RingBytes ring : {RingBytes{10}, RingBytes{11}, RingBytes{12, true}}) {
    std::string file = ring.StateChange(1, 1, 0, "") + ring.Item(30, Halves(ring, {9, 1})) + ring.Item(30, "");
    std::vector<uint32_t> words = {1};
    for (; words.size() < 14; words.push_back(words[0]++))
      file += ring.Item(30, Halves(ring, words), words.size() % 2 == 0 ? std::optional(1U) : std::nullopt);
    const Finished run = Batch(kSums, "--source " + dir_.Write("f.evt", file));
    std::string expected;
    for (int i = 0; i < 10; ++i) expected += fmt::format("event.raw.{:02} {} {}\n", i, 12 - i, (12 - i) * (i + 1));
    EXPECT_EQ(run.out, expected + "event.sum 11 33\n");
    EXPECT_THAT(run.err, HasSubstr(fmt::format("rejected, 2 events; the first is at {}: byte {}:", dir_ / "f.evt",
                                               ring.StateChange(1, 1, 0, "").size())));
  }
}

TEST_F(SpectraJob, CaenAndMadcModulesAreReadInEveryFraming) {
  const std::vector<uint32_t> words = {0x4A000400, 0x48030064, 0x48041FFF, 0x48052001,
                                       0x481F40C8, 0x4C000001,  // Slot 9: two values, an overflow, one under threshold.
                                       0xFFFFFFFF, 0x06000000,  // Filler, and a module with no data.
                                       0x40070005, 0x04021FFF, 0x04034001, 0x0480FFFF,
                                       0,          0xC0000001,  // Id 7: a value, one out of range, a time, fill.
                                       0x1A000100, 0x18060007, 0x1C000001};  // Slot 3, a 16-channel model.
  const RingBytes ring;
  std::string bare;
  for (const uint32_t word : words) bare += ring.Number(word);
  const auto half = [&](size_t value) { return ring.Number(value, 2); };
  const size_t halves = bare.size() / 2;
  const std::string stack = half(0x2000 | halves) + bare;
  std::string file = ring.Built({4}, stack);
  for (const std::string& body : {bare, stack, half(halves + 1) + bare, ring.Number(halves + 2) + bare,
                                  half(0x1003) + bare.substr(0, 6) + half(halves - 2) + bare.substr(6) + half(0xFFFF),
                                  bare.substr(0, 20), bare + ring.Number(0x12345678 & ~0x07000000)}) {
    file += ring.Item(30, body);
  }
  dir_.Write("f.evt", file);
  const Finished run =
      Batch(std::string("decoder -map caen16 3 {{} {} {} mine}") + kSums, "--source f.evt --decoder caen madc32");
  EXPECT_EQ(run.out, "caen.09.03 6 600\ncaen.09.31 6 1200\nmadc32.07.02 6 49146\nmine 6 42\n");
  EXPECT_THAT(run.err, HasSubstr("caen could not read, and so rejected, 2 events"));
  EXPECT_EQ(Batch(std::string("decoder madc32 -source 4") + kSums, "--source f.evt").out, "madc32.07.02 1 8191\n");
}

}  // namespace
}  // namespace muster::testing

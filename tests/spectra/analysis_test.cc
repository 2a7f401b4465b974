#include <cmath>

#include <hwy/targets.h>
#include <nlohmann/json.hpp>

#include "base/random.h"
#include "spectra/analysis/columns.h"
#include "spectra/spectra_job.h"
#include "support/effort.h"
#include "support/vector_targets.h"

namespace muster::testing {
namespace {

using ::testing::HasSubstr;

TEST(Columns, AgreeWithTheReferenceOnEveryInstructionSet) {
  using namespace spectra;
  for (const int64_t target : VectorTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    Random random(1);
    const auto coordinate = [&] { return static_cast<float>(random.Below(40)) / random.Pick(std::array{4.0F, 3.0F}); };
    for (int round = 0; round < 500; ++round) {
      const Axis axis{coordinate() - 14, random.Pick(std::array{2.0, 8.0, 9.7, 4095.0}),
                      static_cast<uint32_t>(random.Between(1, 40))};
      Gate gate{.type = random.Percent(50) ? GateType::kContour : GateType::kBand};
      for (uint64_t left = random.Between(3, 9); left > 0; --left) gate.points.push_back({coordinate(), coordinate()});
      std::array<std::array<double, 64>, 2> values{};
      for (auto& column : values) {
        for (double& value : column) {
          value = random.Pick(
              std::array<double, 6>{coordinate(), coordinate(), axis.PlaceOf(random.Below(42)), NAN, 1e300, -INFINITY});
        }
      }
      CellColumn cells{};
      CellsOf(axis, values[0].data(), ~RowSet{0}, cells);
      const Shape shape(gate);
      const RowSet inside = InsideOf(shape, values[0].data(), values[1].data(), ~RowSet{0});
      for (int row = 0; row < 64; ++row) {
        ASSERT_EQ(cells[row], axis.CellOf(values[0][row])) << hwy::TargetName(target);
        ASSERT_EQ((inside >> row & 1) != 0, shape.Holds(values[0][row], values[1][row])) << hwy::TargetName(target);
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_F(SpectraJob, EveryTypeAgreesWithANaiveModel) {
  for (int seed = 0; seed < (Thorough() ? 10 : 1); ++seed) {
    ASSERT_EQ(InFolder(fmt::format("python3 {} . {}", SourceFile("tests/spectra/model.py"), seed)).err, "");
    const std::string script = ReadFile(dir_ / "model.tcl");
    const std::vector<std::string> expected = Lines(ReadFile(dir_ / "expected.txt"));
    ASSERT_GT(expected.size(), 40U);
    // The small budget leaves the workers no room for copies of all the spectra.
    for (const auto& [ranks, options] :
         {std::pair(0, "--threads 1 --split-size 1M"), std::pair(0, "--threads 3 --split-size 1"),
          std::pair(0, "--threads 4 --memory 1M"), std::pair(1, ""), std::pair(2, "--threads 1"),
          std::pair(3, "--threads 2"), std::pair(5, "--threads 1 --split-size 3000")}) {
      const Finished run = Batch(script, fmt::format("--source events.par {}", options), ranks);
      EXPECT_EQ(Lines(run.out), expected) << ranks << options << run.err;
    }
  }
}

TEST_F(SpectraJob, CommandsGiveTheirResults) {
  GenerateRun();
  for (const int ranks : {0, 3}) {
    const Finished run = Batch(ReadFile(SourceFile("tests/spectra/commands.tcl")), "--memory 128M --threads 2", ranks);
    EXPECT_THAT(run.out, ::testing::MatchesRegex("1[0-9][0-9] checks\n")) << run.err;
    EXPECT_THAT(run.err, HasSubstr(R"(a channel of "narrow" is full at 32,767)"));
  }
}

TEST_F(SpectraJob, WorkersWithoutRoomForACopySendIncrements) {
  GenerateRun("4M");
  const auto bytes_sent = [&](const std::string& options) {
    EXPECT_EQ(Batch("source run.tcl", "--source run.evt --threads 2 --profile p.json " + options, 3).exit_code, 0);
    return nlohmann::json::parse(ReadFile(dir_ / "p.json"))["shuffled_bytes"].get<uint64_t>();
  };
  // A copy sends each cell once, and a list each time that it is hit.
  EXPECT_GT(bytes_sent("--out tight --memory 5M"), bytes_sent("--out roomy"));
  EXPECT_GT(ReadFile(dir_ / "roomy").size(), 500'000U);
  EXPECT_TRUE(ReadFile(dir_ / "roomy") == ReadFile(dir_ / "tight"));
}

TEST_F(SpectraJob, RealDefinitionFilesLoad) {
  REQUIRE_DATA();
  const auto counts = [&](const std::string& file) {
    return Batch(fmt::format("source {}\n", DataFile("spectra/" + file)) +
                     "puts [list [llength [spectrum -list]] [llength [gate -list]] [llength [treeparameter -listnew]] "
                     "[llength [lsearch -all -not -index {1 0} [apply -list] -TRUE-]]]",
                 "--memory 1G")
        .out;
  };
  EXPECT_EQ(counts("E19035_v3.tcl"), "535 106 0 22\n");
  EXPECT_EQ(counts("BGOarray_definitions.tcl"), "19 0 792 0\n");
  EXPECT_EQ(counts("elastic-7li.tcl"), "2086 0 0 0\n");
}

}  // namespace
}  // namespace muster::testing

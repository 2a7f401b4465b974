#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "planning/scaling.h"
#include "support/files.h"
#include "support/program.h"

namespace muster::testing {
namespace {

using planning::Estimate;
using planning::Scaling;
using ::testing::HasSubstr;

TEST(Scaling, KarpFlattAndAmdahlOfTheReferenceRun) {
  const Scaling scaling({{1, 1, false, {{661, 661}}}, {1, 8, false, {{101, 700, 20}}}, {1, 16, true, {{900, 900}}}});
  EXPECT_NEAR(scaling.points[1].speedup, 6.54, 0.005);
  EXPECT_NEAR(*scaling.points[1].karp_flatt, 0.032, 0.0005);
  EXPECT_NEAR(scaling.points[1].work_growth, 700.0 / 661, 1e-12);
  ASSERT_EQ(scaling.fits.size(), 1U);
  EXPECT_NEAR(1 / scaling.fits[0].serial_fraction, 31, 0.5);  // The oversubscribed layout has no say.
  EXPECT_THAT(ScalingText(scaling),
              HasSubstr("serial fraction of 3.2%, which caps the speed-up at 31.5x. Measured on 1 x 8: 3.0%"));
}

TEST(Scaling, LayoutsSlowerThanOneWorkerHaveNoFit) {
  EXPECT_THAT(ScalingText(Scaling({{1, 1, false, {{1, 1}}}, {2, 1, false, {{3, 1, 2}}}})),
              HasSubstr("On ranks, Amdahl's law has no fit"));
}

TEST(Scaling, OneWorkerAloneGivesNoNan) {
  const Scaling scaling({{1, 1, false, {{1, 0}}}});
  EXPECT_THAT(ScalingText(scaling) + ScalingPage(scaling, "job"),
              ::testing::Not(::testing::ContainsRegex("[^a-z](nan|inf)")));
}

TEST(Estimate, IntervalsAreThoseOfTheSignTest) {
  const Estimate five = Estimate::Of({3, 1, 5, 2, 4});
  EXPECT_THAT((std::array{five.median, five.low, five.high, five.coverage}), ::testing::ElementsAre(3, 1, 5, 0.9375));
  const Estimate ten = Estimate::Of({1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
  EXPECT_THAT((std::array{ten.median, ten.low, ten.high, ten.coverage}),
              ::testing::ElementsAre(5.5, 2, 9, 1 - 22.0 / 1024));
}

class Scale : public ::testing::Test {
 protected:
  Finished Run(const std::string& arguments) const {
    return Shell(fmt::format("cd {}; {} scale {}", dir_.path(), Program(), arguments));
  }

  const TempDir dir_;
  const std::string lines_ = dir_.Write("lines", Repeat("1 2\n", 100));
};

TEST_F(Scale, MeasuresTheSerialTimeAndMarksCrowdedLayouts) {
  const Finished run = Run(fmt::format("--workers 2,999 --repeat 1 --json -- {} faults tail lines --split-size 8",
                                       Program("tests/user_program")));
  const nlohmann::json layouts = nlohmann::json::parse(run.out)["layouts"];
  ASSERT_EQ(layouts.size(), 3U);
  EXPECT_EQ(layouts[0]["karp_flatt"], nullptr);
  EXPECT_GT(layouts[1]["serial_s"], 0.9);
  EXPECT_LT(layouts[1]["serial_s"], layouts[1]["median_s"]);
  EXPECT_EQ(layouts[2]["oversubscribed"], true);
}

TEST_F(Scale, ComparesFilesAndPartsAcrossRanks) {
  REQUIRE_MPI();
  Muster("gen graph --users 300 --out " + dir_ / "g");
  std::string launcher = Launcher(1);
  launcher.erase(launcher.find(" -n "));
  const Finished run =
      Run(fmt::format("--workers 2 --ranks 3 --repeat 2 --launcher '{}' -- muster friends g --out parts/", launcher));
  EXPECT_THAT(run.out, ::testing::AllOf(HasSubstr("3 x 2"), HasSubstr("Every layout gave the one worker's output")))
      << run.err;
  EXPECT_THAT(NamesIn(dir_.path()), ::testing::ElementsAre("g", "lines", "parts"));
}

TEST_F(Scale, ADifferentOutputOrAFailureEndsIt) {
  const Finished unsteady = Run(fmt::format("--workers 2 -- {} faults unsteady lines", Program("tests/user_program")));
  EXPECT_EQ(unsteady.exit_code, 1);
  EXPECT_THAT(unsteady.err, HasSubstr("differs from that of the first run"));
  // The job's input grows with each run, and only its output file shows that.
  dir_.Write("grow", fmt::format("echo $RANDOM $RANDOM >>lines; exec {} friends lines --out o \"$@\"", Program()));
  EXPECT_THAT(Run("--workers 2 -- bash grow").err, HasSubstr("differs from that of the first run"));
  EXPECT_THAT(Run("--workers 2 -- friends absent").err, HasSubstr("cannot open absent"));
  EXPECT_THAT(Run("--workers 2 --report lines -- friends 'li*'").err, HasSubstr("--report would replace lines"));
  EXPECT_THAT(Run("--workers 2 -- friends -").err, HasSubstr("reads standard input"));
  EXPECT_THAT(Run("--workers 2 -- true").err, HasSubstr("wrote no profile"));
  for (const char* wrong :
       {"--workers 2", "--workers 0 -- friends lines", "--workers 2 -- friends lines --threads 3"}) {
    EXPECT_EQ(Run(wrong).exit_code, 2) << wrong;
  }
}

}  // namespace
}  // namespace muster::testing

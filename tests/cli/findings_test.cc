// Stages each fault that the closing summary can name.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/files.h"
#include "support/program.h"

namespace muster::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;

// Most of these jobs sleep instead of working, so that they take as long on any machine.
class Findings : public ::testing::Test {
 protected:
  std::string Staged(const std::string& fault, const std::string& options, const std::string& before = "") const {
    return Shell(fmt::format("{}{} faults {} {} {}", before, Program("tests/user_program"), fault, lines_, options))
        .err;
  }

  const TempDir dir_;
  const std::string lines_ = dir_.Write("lines", Repeat("123456789\n", 400));
};

#define REQUIRE_TWO_CPUS() \
  if (Shell("nproc").out == "1\n") GTEST_SKIP() << "there is only one CPU"

TEST_F(Findings, AHealthyRunHasNone) {
  REQUIRE_TWO_CPUS();
  const std::string summary = Staged("none", "--threads 2 --split-size 50");
  EXPECT_THAT(summary, ContainsRegex("makespan .* s, total work .* s, skew 1.*shuffled, 0 B spilled"));
  EXPECT_THAT(summary, ::testing::Not(HasSubstr("try:")));
  Muster("gen tweets --size 30M --out " + dir_ / "t.json");
  EXPECT_THAT(Muster(fmt::format("tweets {} --places {}", dir_ / "t.json", dir_ / "t.places.json")).err,
              ::testing::AllOf(HasSubstr("makespan"), ::testing::Not(HasSubstr("try:"))));
}

TEST_F(Findings, AHotKey) {
  EXPECT_THAT(Staged("hot", "--threads 2"),
              ContainsRegex(R"(hot key: key \("<b>", 7\) has about (8|9).% of the rows of group_by_key)"));
}

TEST_F(Findings, TooFewKeys) {
  EXPECT_THAT(Staged("few", "--threads 2"), HasSubstr("100% of the grouped rows, and 1 of 2 workers none"));
}

TEST_F(Findings, IdleWorkers) {
  EXPECT_THAT(Staged("none", "--threads 2 --split-size 1M"),
              HasSubstr("idle workers: 1 of 2 workers got next to none"));
}

TEST_F(Findings, ASlowRank) {
  REQUIRE_MPI();
  REQUIRE_TWO_CPUS();
  EXPECT_THAT(Staged("slow", "--threads 1 --split-size 50", Launcher(2)),
              HasSubstr("slow host: a worker of rank 1 on "));
}

TEST_F(Findings, ThreadsBoundToOneCore) {
  const std::string bind = "taskset -c $(taskset -cp $$ | sed 's/.*: //; s/[-,].*//') ";
  EXPECT_THAT(Staged("none", "--threads 4 --split-size 50", bind),
              HasSubstr("threads bound to one core: the process had 4 threads on 1 CPU"));
  REQUIRE_MPI();
  REQUIRE_TWO_CPUS();
  EXPECT_THAT(Staged("none", "", Launcher(1) + bind), HasSubstr("threads bound to one core: rank 0 was bound"));
}

TEST_F(Findings, InputThatCannotBeSplit) {
  const std::string run =
      fmt::format("(sleep 2; cat {0}) | {1} faults none - --threads 2", lines_, Program("tests/user_program"));
  EXPECT_THAT(Shell(run).err, HasSubstr("input that cannot be split: standard input is a pipe"));
}

TEST_F(Findings, Spilling) {
  Muster("gen graph --size 2M --out " + dir_ / "g");
  EXPECT_THAT(Muster(fmt::format("friends {} --count --threads 1 --memory 1M --spill {}", dir_ / "g", dir_.path())).err,
              ContainsRegex("spilling: .* spilled to " + dir_.path()));
}

TEST_F(Findings, ASerialTail) {
  EXPECT_THAT(Staged("tail", "--threads 2 --split-size 50"),
              ContainsRegex("serial tail: worker 0 worked alone for (0.9|1\\.)"));
}

TEST_F(Findings, AJobTooShortForItsRanks) {
  REQUIRE_MPI();
  // Rank 1 comes late, so that the start takes long whichever MPI this is.
  const std::string job = fmt::format("{} friends {}", Program(), dir_.Write("g", "1 2\n"));
  EXPECT_THAT(Shell(Launcher(1) + job + " : -n 1 sh " + dir_.Write("late", "sleep 1; exec " + job)).err,
              HasSubstr("too short for its ranks: starting 2 ranks took"));
}

}  // namespace
}  // namespace muster::testing

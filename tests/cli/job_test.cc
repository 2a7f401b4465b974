// What every job does, seen through muster tweets.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <simdjson.h>

#include "support/effort.h"
#include "support/files.h"
#include "support/program.h"

namespace muster::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class AnyJob : public ::testing::Test {
 protected:
  AnyJob() { Muster("gen tweets --tweets 3000 --out " + dir_ / "t.json"); }
  std::string On(const std::string& input) const {
    return fmt::format("tweets {} --places {} ", input, dir_ / "t.places.json");
  }

  const TempDir dir_;
  const std::string job_ = On(dir_ / "t.json");
};

TEST_F(AnyJob, WrongUsageIsOneLineAndExitCode2) {
  for (const std::string& arguments : {std::string(), std::string("twets"), std::string("tweets x"), job_ + "--top 0",
                                       job_ + "--memory lots", job_ + "--match best", job_ + "--nonsense"}) {
    const Finished run = Muster(arguments);
    EXPECT_EQ(run.exit_code, 2) << arguments;
    EXPECT_EQ(Lines(run.err).size(), 1U) << run.err;
  }
  EXPECT_THAT(Muster("tweets --help").out, HasSubstr("--split-size"));
  EXPECT_THAT(Muster("tweets --help").out, HasSubstr("[OPTIONS] INPUT..."));
  EXPECT_THAT(Muster("sql SELECT one two").err, HasSubstr("not expected: one two;"));
  REQUIRE_MPI();
  const Finished run = Muster(job_ + "--top 0", 3);
  EXPECT_EQ(run.exit_code, 2);
  EXPECT_THAT(Lines(run.err), ElementsAre(HasSubstr("--top takes a whole number")));
}

TEST_F(AnyJob, TheProfileAccountsForEveryWorkerAndRecord) {
  REQUIRE_MPI();
  Shell("gzip -1 " + dir_ / "t.json");
  ASSERT_EQ(Muster(On(dir_ / "t.json.gz") + "--threads 2 --profile " + dir_ / "p.json", 2).exit_code, 0);
  simdjson::dom::parser parser;
  const simdjson::dom::element profile = parser.load(dir_ / "p.json");
  EXPECT_EQ(uint64_t{profile["format"]}, 1U);
  EXPECT_EQ(uint64_t{profile["records"]}, 3000U);
  EXPECT_GE(double{profile["skew"]}, 1);
  uint64_t records = 0;
  double work = 0;
  for (const simdjson::dom::element worker : profile["workers"]) {
    records += uint64_t{worker["records"]};
    work += double{worker["busy_s"]};
  }
  EXPECT_EQ(records, 3000U);
  for (const simdjson::dom::element worker : profile["workers"]) {
    EXPECT_NEAR((double{worker["busy_s"]} + double{worker["wait_s"]}) / double{profile["wall_s"]}, 1, 0.001);
  }
  EXPECT_GT(uint64_t{profile["ranks"].at(0)["sent_bytes"].at(1)}, 0U);
  EXPECT_GT(uint64_t{profile["ranks"].at(1)["memory"].at(0)["bytes"]}, 1U << 20);
  EXPECT_NEAR(work, double{profile["total_work_s"]}, 1e-6);
  EXPECT_EQ(uint64_t{profile["workers"].at(3)["rank"]}, 1U);

  std::map<std::string_view, double> seconds;
  for (const simdjson::dom::element phase : profile["phases"]) {
    EXPECT_EQ(simdjson::dom::array(phase["spans"]).size(), 4U);
    for (const simdjson::dom::element spent : phase["seconds"]) seconds[phase["name"]] += double{spent};
  }
  for (const char* phase : {"wait", "read", "decompress", "scan", "reduce"}) EXPECT_GT(seconds[phase], 0) << phase;
}

TEST_F(AnyJob, MoreThreadsThanCpusIsAWarningThatNamesTheFlag) {
  const Finished run = Shell(
      fmt::format("taskset -c $(taskset -cp $$ | sed 's/.*: //; s/[-,].*//') {} {} --threads 8", Program(), job_));
  EXPECT_EQ(run.out, Muster(job_).out);
  EXPECT_THAT(run.err, HasSubstr("8 threads share 1 CPU; if a launcher bound the process, use mpirun --bind-to none"));
}

TEST_F(AnyJob, TooManyThreadsAndTooMuchMemoryAreBothSaid) {
  const Finished run = Shell(fmt::format(
      "SLURM_CPUS_ON_NODE=1 SLURM_MEM_PER_NODE=100 taskset -c $(taskset -cp $$ | sed 's/.*: //; s/[-,].*//') "
      "{} {} --threads 8 --memory 1G",
      Program(), job_));
  EXPECT_THAT(run.err, HasSubstr("8 threads share 1 CPU"));
  EXPECT_THAT(run.err, HasSubstr("only 100.0 MiB; the job may be killed"));
}

TEST_F(AnyJob, ASignalEndsItCleanlyEvenWhileItWaitsForInput) {
  const Finished run = Shell(fmt::format(
      "cd {}; mkfifo pipe; {} {} --out out & until [ -n \"$(ls -A out 2>&-)\" ]; do sleep 0.05; done; kill $!; wait $!",
      dir_.path(), Program(), On("pipe")));
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_EQ(run.err, "muster: stopped by SIGTERM\n");
  EXPECT_THAT(NamesIn(dir_ / "out"), ElementsAre());
}

TEST_F(AnyJob, TheNextRunClearsWhatAKilledOneLeftButNotWhatALiveOneIsWriting) {
  const Finished run = Shell(fmt::format(
      R"sh(cd {0}; mkfifo pipe; hidden() {{ ls -A out 2>&- | grep -c '[.]part$'; }}
      {1} {2} --out out & until [ "$(hidden)" = 5 ]; do sleep 0.05; done
      {1} {3} --out out >/dev/null; hidden
      kill -KILL $!; wait $!; hidden
      {1} {3} --out out >/dev/null; hidden)sh",
      dir_.path(), Program(), On("pipe"), job_));
  EXPECT_EQ(run.out, "5\n5\n0\n");
}

TEST_F(AnyJob, RanksThatWaitLongOrAreAllSuspendedAreNotTakenForLost) {
  REQUIRE_MPI();
  const Finished run = Shell(fmt::format(
      R"sh(cd {0}; mkfifo pipe; {1}{2} {3} --rank-timeout 2 --out out &
      until [ -d out ]; do sleep 0.05; done; sleep 2.5
      ranks=$(pgrep -f '^[^ ]*/muster tweets pipe --places {0}'); kill -STOP $ranks || exit 9; sleep 3; kill -CONT $ranks
      cat t.json >pipe; wait $!)sh",
      dir_.path(), Launcher(3), Program(), On("pipe")));
  EXPECT_EQ(run.exit_code, 0) << run.err;
  EXPECT_EQ(run.out, Muster(job_).out);
}

TEST_F(AnyJob, ARankThatNeverStartsMpiEndsIt) {
  REQUIRE_MPI();
  const Finished run = Muster(job_ + "--rank-timeout 1 : -n 1 sleep 200", 1);
  EXPECT_NE(run.exit_code, 0);
  EXPECT_THAT(run.err, HasSubstr("not every rank had started MPI after 15 s"));
}

TEST_F(AnyJob, ProgressIsDrawnOnlyOnATerminal) {
  const std::string slow = fmt::format("(cat {}; sleep 1) | {} {}", dir_ / "t.json", Program(), On("-"));
  EXPECT_THAT(Shell(fmt::format("script -qec \"{}\" /dev/null", slow)).out, HasSubstr(" read  "));
  EXPECT_THAT(Shell(slow).err, ::testing::Not(HasSubstr("\r")));
}

TEST_F(AnyJob, OutputsNeverLandOnInputsOrOnEachOther) {
  EXPECT_THAT(Muster(job_ + "--profile " + dir_ / "t.json").err, HasSubstr("is both an input and an output"));
  EXPECT_THAT(Muster(job_ + "--report " + dir_ / "t.json").err, HasSubstr("is both an input and an output"));
  EXPECT_THAT(Muster(job_ + "--report " + dir_ / "x --trace " + dir_ / "x").err, HasSubstr("two different outputs"));
  EXPECT_THAT(Muster(job_ + "--out " + dir_ / "out >&-").err, HasSubstr("cannot write standard output"));
  EXPECT_THAT(ReadFile(dir_ / "out/task1.csv"), ::testing::Not(HasSubstr("Authors")));
}

TEST_F(AnyJob, MistakesInStartingItAreNamedAtOnce) {
  EXPECT_THAT(Muster(job_ + dir_ / "t.json").err, HasSubstr("more than once"));
  EXPECT_THAT(Muster(job_ + "--spill " + dir_ / "absent").err, HasSubstr("cannot spill to"));
  EXPECT_THAT(Shell(fmt::format("SLURM_CPUS_ON_NODE=1 SLURM_MEM_PER_NODE=100 {} {} --memory 1G", Program(), job_)).err,
              HasSubstr("only 100.0 MiB; the job may be killed"));
  REQUIRE_MPI();
  EXPECT_THAT(Muster(fmt::format("{0} : -n 1 {1} {0} --match original", job_, Program()), 1).err,
              HasSubstr("rank 1 has other options"));
}

TEST_F(AnyJob, ManyZstdFilesStayWithinASmallBudget) {
  const Finished run =
      Shell(fmt::format("cd {0}; mkdir z; {1} gen tweets --size 12M --out - --quiet | zstd -q --long=23 >z/0; for i in "
                        "1 2 3 4 5 6 7; do cp z/0 z/$i; "
                        "done; /usr/bin/time -o peak -f %M {1} {2} --memory 16M --threads 8 >/dev/null && cat peak",
                        dir_.path(), Program(), On("z")));
  EXPECT_LT(std::stoi(run.out), PromisedKib(16));
}

TEST_F(AnyJob, CopiesThatMpiDidNotJoinAreRefused) {
  REQUIRE_MPI();
  const Finished run = Shell(fmt::format("{}PMI_SIZE=4 {} {}", WithoutLeakCheck(), Program(), job_));
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(run.err, HasSubstr("started as 4 copies that MPI did not join"));
}

}  // namespace
}  // namespace muster::testing

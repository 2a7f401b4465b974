// What muster makes of a launcher's variables. tests/system/slurm has the cases that need srun itself.
#include "support/in_folder.h"

namespace muster::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

class Launchers : public ShellInFolder {
 protected:
  Launchers() { dir_.Write("g", "1 2\n"); }

  // Of a launch that is over. Starting MPI with them aborts, or is refused.
  const std::string stale_ = "SLURM_STEP_NUM_TASKS=4 SLURM_JOBID=1 SLURM_STEP_ID=0 SLURM_NODELIST=n SLURM_PROCID=";
};

TEST_F(Launchers, CopiesOfEveryKindThatMpiDidNotJoinAreRefused) {
  for (const std::string variables :
       {"MV2_COMM_WORLD_SIZE=2 MV2_COMM_WORLD_RANK=0", "PMI_PORT=localhost:0 PMI_ID=1",
        "PMI_PORT=localhost:0 PMI_ID=0 MPI_LOCALNRANKS=2", "PALS_RANKID=1", "PALS_RANKID=0 PALS_LOCAL_SIZE=2"}) {
    const Finished run = Sh(WithoutLeakCheck() + variables + " muster friends g");
    EXPECT_NE(run.exit_code, 0) << variables;
    EXPECT_EQ(run.out, "") << variables;
    // MPICH takes PMI_PORT for its own, and fails before muster can.
    if (HaveMpi() && !variables.starts_with("PMI_PORT")) {
      EXPECT_THAT(run.err, HasSubstr("that MPI did not join"));
    }
    EXPECT_EQ(Sh(variables + " muster friends g --no-launcher").out, "[1, 2]:\n") << variables;
  }
  EXPECT_EQ(Sh(WithoutLeakCheck() + "PALS_RANKID=0 PALS_LOCAL_SIZE=1 muster friends g").out, "[1, 2]:\n");
}

TEST_F(Launchers, TheInnermostOneCounts) {
  EXPECT_EQ(Sh(stale_ + "0 MV2_COMM_WORLD_SIZE=1 muster friends g").out, "[1, 2]:\n");
}

TEST_F(Launchers, NoLauncherHoldsForWrongUsageToo) {
  const Finished run = Sh(stale_ + "0 muster friends g --no-launcher --threads none");
  EXPECT_EQ(run.exit_code, 2);
  EXPECT_THAT(run.err, StartsWith("muster: --threads takes"));
}

TEST_F(Launchers, CommandsWithoutRanksWorkInAShellThatInheritedTheVariables) {
  Sh("muster friends g --profile p.json");
  dir_.Write("script", R"(set -e
      muster --version | grep -c ^muster; muster friends --help | grep -c ^Usage
      muster gen graph --users 2 --out made; muster report p.json | grep -c '<html'
      muster scale --workers 1 --repeat 1 --json -- friends made >scaled; test -s scaled)");
  for (const char* rank : {"0", "3"}) {
    const Finished run = Sh(stale_ + rank + " bash script");
    EXPECT_EQ(run.exit_code, 0) << run.err;
    EXPECT_EQ(run.out, "1\n1\n1\n");
  }
}

TEST_F(Launchers, CommandsWithoutRanksActOnceUnderOneAndWaitForNobody) {
  REQUIRE_MPI();
  for (const std::string command : {"muster --version", "muster gen graph --users 2 --out - --quiet"}) {
    const Finished run = Sh(fmt::format("timeout 20 {}{} : -n 1 true", Launcher(3), command));
    EXPECT_EQ(run.exit_code, 0) << run.err;
    EXPECT_EQ(run.out, Sh(command).out);
  }
  EXPECT_THAT(Lines(Sh(Launcher(2) + "muster scale --workers 1 -- friends g").err),
              ::testing::ElementsAre(HasSubstr("starts the ranks itself")));
}

TEST_F(Launchers, AJobBehindAWrapperStillJoins) {
  REQUIRE_MPI();
  const Finished run = Sh(Launcher(2) + "sh -c 'timeout 60 muster friends g; true'");
  EXPECT_EQ(run.out, "[1, 2]:\n");
  EXPECT_THAT(run.err, HasSubstr("on 2 ranks"));
}

// tee does what srun does: it feeds every rank, and stops when one of them does not read.
TEST_F(Launchers, OtherRanksDrainTheirCopyOfStandardInput) {
  REQUIRE_MPI();
  Sh("muster gen graph --size 1M --out big; mkfifo first second");
  for (const std::string input : {"-", "/dev/stdin"}) {
    const Finished run =
        Sh(fmt::format("tee first <big >second & timeout 60 {0}sh -c '{1} <first' : -n 1 sh -c '{1} <second'",
                       Launcher(1), "exec muster friends --count " + input));
    EXPECT_EQ(run.exit_code, 0) << run.err;
    EXPECT_EQ(run.out, Sh("muster friends --count big").out);
  }
}

TEST_F(Launchers, OtherRanksLeaveAloneAPipeThatIsSharedOrNotRead) {
  REQUIRE_MPI();
  Sh("muster gen graph --size 1M --out big; mkfifo pipe");
  // The writer waits until both ranks have the pipe open.
  const Finished shared =
      Sh(fmt::format("{{ until [ $(ls | grep -c ^open) = 2 ]; do sleep 0.02; done; cat big; }} >pipe & "
                     "{}sh -c 'exec <pipe; touch open$$; exec muster friends --count -'",
                     Launcher(2)));
  EXPECT_EQ(shared.out, Sh("muster friends --count big").out);
  const std::string job = "muster friends big --out /dev/null";
  EXPECT_EQ(Sh(fmt::format("{0}{1} : -n 1 sh -c 'echo kept | {{ {1}; cat; }}'", Launcher(1), job)).out, "kept\n");
}

}  // namespace
}  // namespace muster::testing

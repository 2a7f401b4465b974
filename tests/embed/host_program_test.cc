#include "support/in_folder.h"

namespace muster::testing {
namespace {

using ::testing::HasSubstr;

Finished RunHost(int ranks, const std::string& mode) {
  return Shell(fmt::format("{}env --default-signal {} {}", Launcher(ranks), Program("tests/host_program"), mode));
}

void ExpectAllJobsRun(const Finished& run) {
  EXPECT_EQ(run.exit_code, 0) << run.err;
  EXPECT_THAT(run.out, ::testing::MatchesRegex(
                           "6452301\nexit code 0\n5 rows\nexit code 1\n[^\n]*0x[^\n]*\n6 rows\nsignals as before\n"));
  EXPECT_THAT(run.err, HasSubstr("host_program: as asked"));
}

TEST(HostProgram, RunsManyJobsAndKeepsItsSignals) { ExpectAllJobsRun(RunHost(0, "")); }

TEST(HostProgram, StartsMpiOnceOrUsesTheHosts) {
  REQUIRE_MPI();
  ExpectAllJobsRun(RunHost(3, ""));
  ExpectAllJobsRun(RunHost(3, "mpi"));
}

TEST(HostProgram, MpiWithoutThreadsIsRefused) {
  REQUIRE_MPI();
  EXPECT_THAT(RunHost(2, "plain-mpi").out, HasSubstr("call MPI_Init_thread with MPI_THREAD_SERIALIZED"));
}

TEST(HostProgram, ARankThatEndsIsMissedAtOnce) {
  REQUIRE_MPI();
  const Finished run = RunHost(3, "leave");
  EXPECT_EQ(run.exit_code, 0) << run.err;
  EXPECT_THAT(run.out, HasSubstr("exit code 0\nanother rank has ended; all ranks must run the same jobs\n"));
}

}  // namespace
}  // namespace muster::testing

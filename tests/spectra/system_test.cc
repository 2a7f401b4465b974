// muster spectra among other programs.
#include "spectra/spectra_job.h"

namespace muster::testing {
namespace {

using ::testing::HasSubstr;

TEST_F(SpectraJob, ChildrenAreNotTakenForRanks) {
  REQUIRE_MPI();
  GenerateRun();
  dir_.Write("child", Program() + " events run.evt --quiet\n");
  dir_.Write("source", fmt::format("sh child >piped && {} gen events --size 1M --out - --quiet\n", Program()));
  const Finished run = Batch(
      "source run.tcl; exec sh child >execed; close [open {|sh child >opened} w]\n"
      "attach -pipe sh source",
      "--out piped.spec --rank-timeout 5", 2);
  ASSERT_EQ(run.exit_code, 0) << run.err;
  for (const char* name : {"execed", "opened", "piped"}) EXPECT_EQ(ReadFile(dir_ / name), InFolder("sh child").out);
  ASSERT_EQ(Batch("source run.tcl", "--source run.evt --out file.spec").exit_code, 0);
  EXPECT_TRUE(ReadFile(dir_ / "piped.spec") == ReadFile(dir_ / "file.spec"));
}

TEST_F(SpectraJob, ASourceThatIsRewrittenDuringItsRunFailsIt) {
  GenerateRun();
  // The pipe is opened once the file has been read, and the run lasts until it is closed.
  const Finished run =
      InFolder(fmt::format("mkfifo pipe; {} spectra run.tcl --source run.evt pipe --batch --out all.spec & "
                           "{{ touch -d yesterday run.evt; }} >pipe; wait $!",
                           Program()));
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(run.err, HasSubstr("run.evt changed while it was being read"));
  EXPECT_THAT(NamesIn(dir_.path()), ::testing::Not(::testing::Contains("all.spec")));
  // Between runs it may change.
  EXPECT_EQ(Batch(std::string("source run.tcl; attach -file run.evt; exec touch run.evt") + kAnalyse +
                  "exec touch run.evt; attach -file run.evt")
                .exit_code,
            0);
}

}  // namespace
}  // namespace muster::testing

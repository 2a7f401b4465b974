#include "spectra/spectra_job.h"

namespace muster::testing {
namespace {

using ::testing::HasSubstr;

class LiveSpectra : public SpectraJob {
 protected:
  void ExpectScriptPasses(const std::string& name, int ranks = 0, const std::string& wrapper = "") const {
    const Finished run = InFolder(fmt::format("export MUSTER_COMMAND=\"{}{}\"; {} {}", Launcher(ranks), Program(),
                                              wrapper, Python("spectra/" + name)));
    EXPECT_EQ(run.out, "done\n") << run.err;
  }
};

TEST_F(LiveSpectra, EveryRouteAndTheDisplayOnThreads) {
  GenerateRun();
  ExpectScriptPasses("rest.py");
}

TEST_F(LiveSpectra, EveryRouteAndTheDisplayOnFourRanks) {
  REQUIRE_MPI();
  GenerateRun();
  ExpectScriptPasses("rest.py", 4);
}

TEST_F(LiveSpectra, TheServersRefuseWhatTheyMust) {
  const std::string isolated = R"(unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' --)";
  if (InFolder(isolated + " true").exit_code != 0) GTEST_SKIP() << "network namespaces cannot be made here";
  ExpectScriptPasses("guards.py", 0, isolated);
}

class Displayer : public LiveSpectra, public ::testing::WithParamInterface<std::tuple<std::string, int>> {};

TEST_P(Displayer, WorksInChromium) {
  const auto [script, ranks] = GetParam();
  if (ranks > 0) REQUIRE_MPI();
  GenerateRun("2M");
  ExpectScriptPasses("displayer/" + script + ".py", ranks);
}

INSTANTIATE_TEST_SUITE_P(Live, Displayer,
                         ::testing::Combine(::testing::Values("main_path", "reading", "editing", "layouts", "piped"),
                                            ::testing::Values(0, 4)),
                         [](const auto& one) {
                           return fmt::format("{}_{}", std::get<0>(one.param), std::get<1>(one.param));
                         });

TEST_F(LiveSpectra, TheDisplayersMainPathWorksInFirefox) {
  GenerateRun("2M");
  ExpectScriptPasses("displayer/main_path.py", 0, "MUSTER_BROWSER=firefox");
}

TEST_F(LiveSpectra, AnOutsideDisplayerGetsItsEnvironment) {
  dir_.Write("SpecTclInit.tcl", "set DisplayType qtpy; set DisplayMegabytes 2; set HTTPDPort 28731");
  dir_.Write("bin/CutiePie",
             "#!/bin/sh\necho $XAMINE_SHMEM $XAMINE_SHMEM_SIZE $RESThost $RESTport $MIRRORport >part; mv part seen; "
             "exec sleep 600");
  dir_.Write(
      "typed",
      "while {![file exists seen]} {after 10}; puts \"[shmemkey] [shmemsize] 127.0.0.1 $HTTPDPort $MirrorPort\"; exit");
  const Finished run =
      InFolder(fmt::format("chmod +x bin/*; PATH=$PWD/bin:$PATH {} spectra --mirror 0 <typed", Program()));
  EXPECT_THAT(run.out, ::testing::MatchesRegex("XA.. 2097152 127.0.0.1 28731 [0-9]+\n")) << run.err;
  EXPECT_EQ(ReadFile(dir_ / "seen"), run.out);
}

TEST_F(LiveSpectra, AProfileDoesNotHoldTheToken) {
  Batch("", "--http 0 --token hush --profile p.json");
  EXPECT_THAT(ReadFile(dir_ / "p.json"), HasSubstr("--token SECRET"));
}

}  // namespace
}  // namespace muster::testing

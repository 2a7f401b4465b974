#include "spectra/spectra_job.h"
#include "support/ring_bytes.h"

namespace muster::testing {
namespace {

using ::testing::HasSubstr;

TEST_F(SpectraJob, ProcessorsAreToldEverythingInStreamOrder) {
  const RingBytes ring;
  const std::string events = Repeat(ring.Built({2, 1, 2}, ring.Number(5, 2)), 300);
  dir_.Write("f.evt", ring.StateChange(1, 3, 0, "") + events + ring.Scalers(1, 4) + events +
                          ring.StateChange(3, 3, 0, "") + events + ring.StateChange(4, 3, 0, "") +
                          ring.Item(30, ring.Number(7, 2), 2) + ring.Built({2}, ring.Number(13, 2)) +
                          ring.Built({2}, "") + ring.StateChange(2, 3, 0, "") + events);
  InFolder("ln -s " + BuiltFile("tests/libtest_plugin.so") + " linked.so");
  dir_.Write("SpecTclInit.tcl", "set gain 1.5");
  const std::string script =
      std::string("plugin linked.so; trace add variable RunNumber write {set gain [expr {$gain * 2}];#}\n") +
      "set names {worker.heard sink.heard worker.role sink.role fragments}; foreach p $names {spectrum $p 1 $p {{0 64 "
      "64}}}" +
      kAnalyse + "foreach p $names {puts [scontents $p]}; puts $Statistics(EventsRejected)";
  const std::string heard = "{0 300} {3 300} {7 300} {17 300} {37 1}\n";
  for (const int ranks : {0, 2, 3}) {
    const Finished run = Batch(script, "--source f.evt --threads 2 --split-size 2000", ranks);
    EXPECT_EQ(run.out, heard + heard + "{1 1201}\n{2 1201}\n{34 1200}\n2\n") << run.err;
    EXPECT_THAT(run.err, HasSubstr("fragments could not read, and so rejected, 1 event"));
  }
}

TEST_F(SpectraJob, APluginOfAnotherVersionIsRefused) {
  EXPECT_THAT(Batch("", "--plugin " + BuiltFile("tests/libother_version_plugin.so")).err,
              HasSubstr("was built for version 2"));
  EXPECT_THAT(Batch("", "--plugin job.tcl").err, HasSubstr("cannot load the plugin"));
}

TEST_F(SpectraJob, TheExampleBuildsAgainstTheInstalledPackage) {
  const Finished built = InFolder(fmt::format(
      "cmake --install {} --prefix prefix && cmake -G Ninja -S {} -B plugin -DCMAKE_PREFIX_PATH=$PWD/prefix && "
      "cmake --build plugin",
      BuiltFile(""), SourceFile("examples/plugin")));
  ASSERT_EQ(built.exit_code, 0) << built.out << built.err;
  GenerateRun();
  const auto analyse = [&](int ranks) {
    return InFolder(fmt::format(
        "{}prefix/bin/muster spectra run.tcl {} --plugin plugin/libtelescope.so --source run.evt --out - --batch",
        Launcher(HaveMpi() ? ranks : 0), SourceFile("examples/plugin/telescope.tcl")));
  };
  const Finished alone = analyse(0);
  EXPECT_THAT(alone.out, ::testing::ContainsRegex("\"event.interval\"\\)\n[^\n]*\n-+\n\\(0\\) [0-9]{3}\n"));
  EXPECT_THAT(alone.err, ::testing::Not(HasSubstr("warning")));
  EXPECT_TRUE(analyse(5).out == alone.out);
}

}  // namespace
}  // namespace muster::testing

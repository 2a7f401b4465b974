// Users' SpecTcl code, built against muster.
#include "base/sanitizers.h"
#include "spectra/spectra_job.h"
#include "support/ring_bytes.h"

namespace muster::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class TailoredProgram : public SpectraJob {
 protected:
  // With only the processor `used`.
  Finished Run(const std::string& used, const std::string& script, const std::string& options = "--source f.evt",
               int ranks = 0) const {
    dir_.Write("job.tcl", "pman clear default; pman add default " + used + "\n" + script);
    return InFolder(
        fmt::format("{}{} job.tcl --batch --quiet {}", Launcher(ranks), Program("tests/tailored_program"), options));
  }

  static std::string Events(const RingBytes& ring, std::initializer_list<int> actions) {
    std::string events;
    for (const int action : actions) events += ring.Item(30, ring.Number(action, 2) + ring.Number(10, 2), 2);
    return events;
  }

  // Installs muster, and builds a copy of the folder by its own Makefile, in own/.
  void Make(const std::string& folder) const {
    const Finished built =
        InFolder(fmt::format("cmake --install {} --prefix prefix && cp -r {} own && chmod -R u+w own && make -j2 -C "
                             "own INSTDIR=$PWD/prefix/lib/muster/spectcl",
                             BuiltFile(""), folder));
    ASSERT_EQ(built.exit_code, 0) << built.err;
  }
};

TEST_F(TailoredProgram, ProcessorsHearEverythingInOrderAndShareTheirVariablesWithTcl) {
  for (const bool swapped : {false, true}) {
    const RingBytes ring{.big_endian = swapped};
    dir_.Write("f.evt", ring.StateChange(1, 3, 0, "a run") + Repeat(Events(ring, {1, 2, 3, 4, 5, 6}), 100) +
                            ring.Scalers(1, 4) + ring.StateChange(2, 3, 0, "a run"));
    const Finished run = Run("words", R"(
        puts [own]; puts [pman ls-evp]; puts [treeparameter -list pair.*]; unset gain; set gain 3
        parameter by_id 100; foreach p {value by_id late} {spectrum $p 1 $p {{0 64 64}}}
        start; vwait RunState
        foreach p {value by_id late} {puts [scontents $p]}
        puts [list $seen $Statistics(EventsRejected)]
        set seen 0; attach -file f.evt; start; vwait RunState; puts $seen)");
    const std::string heard = "open f.evt\nbegin 3 a run\nscalers 1\nend 12\neof\n";
    EXPECT_EQ(
        run.out,
        "attach\ninitialize 2\nmine\nAnonymous::2 ddas words\n{pair.09 4096 0 4096 1 unknown} {pair.10 4096 0 4096 1 "
        "unknown}\n" +
            heard + "{7 100} {30 100}\n{10 100}\n{6 100}\n600.0 300\n" + heard + "600.0\n")
        << run.err;
    EXPECT_THAT(run.err, AllOf(HasSubstr("words could not read, and so rejected, 200 events"),
                               HasSubstr("value is read, but not set")));
  }
}

TEST_F(TailoredProgram, EachRankHasItsOwnCopyAndThreadsAreNotHeeded) {
  REQUIRE_MPI();
  const RingBytes ring;
  dir_.Write("f.evt", Repeat(Events(ring, {1, 5, 6}), 3000));
  dir_.Write("SpecTclInit.tcl", "set gain 50; set extra 3");
  const std::string script =
      "mpi::send workers {set gain [expr {$gain - 1}]}; puts [treeparameter -list late]; parameter by_id 100; foreach "
      "p {value by_id late} {spectrum $p 1 $p {{0 64 64}}}";
  EXPECT_THAT(Run("words", script, "--source f.evt --out alone.spec --threads 2").err,
              HasSubstr("--threads is not heeded"));
  const Finished run = Run("words", script, "--source f.evt --out ranks.spec --split-size 500", 3);
  EXPECT_EQ(std::ranges::count(Lines(run.out), "initialize 5"), 3) << run.out << run.err;
  EXPECT_THAT(run.out, HasSubstr("{late 64 0 64 1 ns}"));
  EXPECT_THAT(ReadFile(dir_ / "alone.spec"), HasSubstr("(40) 3000"));
  EXPECT_EQ(ReadFile(dir_ / "ranks.spec"), ReadFile(dir_ / "alone.spec"));
}

TEST_F(TailoredProgram, ACrashNamesTheProcessorAndItsEvent) {
  if (kSanitized) GTEST_SKIP() << "a sanitizer would report the crash too";
  const RingBytes ring;
  const std::string before = Repeat(Events(ring, {1}), 1000);
  dir_.Write("f.evt", before + Events(ring, {7, 1}));
  const Finished run = Run("words", "");
  EXPECT_NE(run.exit_code, 0);
  EXPECT_THAT(run.err, HasSubstr(fmt::format(
                           "the processor words crashed with a segmentation fault, on the event at byte {} of f.evt",
                           before.size())));
  dir_.Write("f.evt", Events(ring, {8}));
  const Finished exited = Run("words", "");
  EXPECT_EQ(exited.exit_code, 1);
  EXPECT_THAT(exited.err, HasSubstr("the processor words called exit, on the event at byte 0"));
}

TEST_F(TailoredProgram, NscldaqsClassesFindTheFragments) {
  const RingBytes ring;
  dir_.Write("f.evt", ring.Built({2, 1}, ring.Number(5, 2)) + ring.Built({7}, ring.Number(9, 2)));
  EXPECT_EQ(Run("Anonymous::2", "").out, "attach\ninitialize 2\n2:5\n1:5\n7:9\n");
  dir_.Write("f.evt", Events(ring, {1}));
  EXPECT_THAT(Run("Anonymous::2", "").err, HasSubstr("it is not a built event"));
}

TEST_F(TailoredProgram, TheDdasUnpackerGivesEveryHit) {
  REQUIRE_DATA();
  dir_.Write("hits", Run("ddas", "", "--source " + DataFile("events/ddas-built-v12.evt")).out);
  EXPECT_EQ(InFolder("awk 'NF == 5 { ++hits; at += $1; energy += $2 } END { print hits, at, energy }' hits").out,
            "380 796050 11752004\n");
}

TEST_F(TailoredProgram, TheExampleGivesTheSpectraOfTheBuiltInDecoder) {
  GenerateRun();
  const std::string options = " run.tcl --source run.evt --out - --batch --quiet";
  const Finished run = InFolder(Program("examples/telescope_app") + options);
  ASSERT_GT(run.out.size(), 10'000U) << run.err;
  EXPECT_TRUE(run.out == InFolder(Program() + " spectra" + options).out);
  if (kSanitized) return;  // A user's Makefile does not link the sanitizers.
  Make(SourceFile("examples/spectcl"));
  EXPECT_TRUE(run.out == InFolder("own/SpecTcl" + options).out);
}

TEST_F(TailoredProgram, TheBgoArraysCodeBuildsAndStartsAsItIs) {
  REQUIRE_DATA();
  if (kSanitized) GTEST_SKIP() << "its Makefile does not link the sanitizers";
  Make(DataFile("tailored/bgo-array"));
  dir_.Write("own/job.tcl", "puts \"\\n$SpecTclRCHasRun $DisplayMegabytes [pman current] [llength [spectrum -list]]\"");
  const Finished run =
      InFolder("cd own; ./SpecTcl " + DataFile("spectra/BGOarray_definitions.tcl") + " job.tcl --batch");
  EXPECT_THAT(run.out, HasSubstr("\n1 200 default UnpackB 19\n")) << run.err;
}

TEST_F(TailoredProgram, TheSplitPolesCodeFillsWhatASeparateDecodingDoes) {
  REQUIRE_DATA();
  if (kSanitized) GTEST_SKIP() << "its Makefile does not link the sanitizers";
  Make(DataFile("tailored/sps-dpp"));
  const std::string events = DataFile("events/sps-built-run1.evt");
  dir_.Write("own/all.tcl",
             "foreach p [treeparameter -list PSD_PHA_e.*] {spectrum [lindex $p 0] 1 [lindex $p 0] {{0 65536 65536}}}");
  for (const int ranks : {0, HaveMpi() ? 4 : 0}) {
    const Finished run =
        InFolder(fmt::format("cd own; {}./SpecTcl test1.tcl all.tcl --source {} --split-size 4K --out got.spec --batch "
                             ">&2 && {} {} got.spec",
                             Launcher(ranks), events, Python("spectra/split_pole.py"), events));
    EXPECT_EQ(run.out, "done\n") << run.err;
  }
}

}  // namespace
}  // namespace muster::testing

// Fits, unpackers, filter and cluster files, and SpecTcl's own answers.
#include "spectra/spectra_job.h"
#include "support/ring_bytes.h"

namespace muster::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

TEST_F(SpectraJob, CountsAsSpecTclDidAndReadsWhatItWrote) {
  REQUIRE_DATA();
  const std::string folder = DataFile("spectcl-answers");
  const Finished run =
      Batch("source " + folder + "/definitions.tcl", "--out ours.spec --source " + folder + "/events.evt.gz");
  ASSERT_EQ(run.exit_code, 0) << run.err;
  InFolder("zcat " + folder + "/spectcl.spec.gz >theirs.spec");
  const Finished read = Batch(R"(spectrum gd.long gd {a b} {{0 1 1} {-5 7 133}}; set file [open theirs.spec]
      while {![eof $file]} {sread -nobind -replace $file}
      foreach name {s.long gd.long gd.word} {puts [lindex [spectrum -list $name] 0 4 end]})",
                              "--out read.spec");
  EXPECT_EQ(read.out, "10.300000 3000.699951 177\n-5.000000 7.000000 133\n0.000000 133.000000 133\n") << read.err;
  EXPECT_THAT(read.err, HasSubstr("SpecTcl did not save the y limits of \"gd.word\""));
  const Finished compared = InFolder(Python("spectra/spectcl_answers.py") + " ours.spec theirs.spec read.spec");
  EXPECT_EQ(compared.out, "done\n") << compared.err;
}

TEST_F(SpectraJob, FitsRecoverSeededPeaksAndAgreeWithSciPy) {
  if (InFolder("/usr/bin/python3 -c 'import scipy'").exit_code != 0) GTEST_SKIP() << "SciPy is not installed";
  const Finished run = InFolder(
      fmt::format("MUSTER_COMMAND=\"{}\" /usr/bin/python3 {}", Program(), SourceFile("tests/spectra/fits.py")));
  EXPECT_EQ(run.out, "done\n") << run.err;
}

TEST_F(SpectraJob, AFitOfNothingSaysWhy) {
  const std::string spectrum = "spectrum s 1 p {{0 100 100}}; spectrum two 2 {p q} {2 2};";
  for (const auto& [script, cause] : {std::pair("fit create f s 0 99 peaks", "no counts"),
                                      {"fit create f s 0 3 gaussian", "needs 5 to"},
                                      {"fit create f s 5 5 linear", "the lower first"},
                                      {"fit create f two 0 3 linear", "not a 1-D"},
                                      {"fit create f s 0 9 cubic", "no type of fit"},
                                      {"fit create f s 0 9 peaks -at 50", "lies outside"},
                                      {"fit create f s 0 9 linear; spectrum -delete s; fit proc f", "no fit"}})
    EXPECT_THAT(Batch(spectrum + script).err, HasSubstr(cause));
  // Empty, and one count.
  EXPECT_EQ(Batch(spectrum +
                  "fit create f s 0 100 gaussian; channel -set s 7 1; fit update; catch {fit create g s 0 99 peaks}")
                .exit_code,
            0);
}

TEST_F(SpectraJob, AnUnpackerSendsEachSourcesFragmentsThroughItsPipeline) {
  const RingBytes ring;
  const auto fragment = [&](uint32_t source, uint64_t timestamp, int value) {
    const std::string payload = ring.Item(30, ring.Number(2, 2) + ring.Number(value, 2), source);
    return ring.Number(timestamp, 8) + ring.Words({source, static_cast<uint32_t>(payload.size()), 0}) + payload;
  };
  const auto built = [&](const std::string& fragments) {
    return ring.Item(30, ring.Number(4 + fragments.size()) + fragments, 9);
  };
  const std::string run =
      ring.StateChange(1, 1, 0, "") +
      Repeat(built(fragment(2, 3'000'000, 5) + fragment(1, 3'000'004, 6) + fragment(8, 0, 7)), 300) +
      built(fragment(1, 9'000'000, 9));
  dir_.Write("f.evt", run + run);
  const std::string script =
      std::string(R"(evbunpack create u 1 d; pman mk empty; pman mk top; pman add top u; pman use top
      evbunpack addprocessor u 1 empty; evbunpack addprocessor u 2 default
      set names {event.raw.00 d.sources d.unrecognized_source d.run_time d.1_present d.tdiffs.1-2}
      foreach p $names {spectrum $p 1 $p {{0 16 16}}}; spectrum n 1 d.event_no {{300 303 3}})") +
      kAnalyse + "foreach p [concat $names n] {puts [scontents $p]}";
  for (const int ranks : {0, 3}) {
    const Finished done = Batch(script, "--source f.evt --threads 2 --split-size 1000", ranks);
    EXPECT_EQ(done.out, "{5 600}\n{1 2} {3 600}\n{0 2} {1 600}\n{3 600} {9 2}\n{1 602}\n{4 600}\n{0 2} {1 2}\n")
        << done.err;
  }
}

TEST_F(SpectraJob, AnXdrFilterIsWrittenAlikeOnAnyWorkersAndReadBack) {
  GenerateRun();
  const std::string spectra =
      "spectrum a 1 event.raw.01 12; spectrum b 1 event.sum 13; gate low s {event.raw.00 {0 1000}};";
  const std::string script = spectra + R"(applygate low a b; set names {event.sum event.raw.01}
      for {set i 0} {$i < 900} {incr i} {set names [linsert $names 1 unset.$i]}
      filter f low $names; filter -file f.flt f; filter -enable f)";
  ASSERT_EQ(Batch(script, "--source run.evt --out gated.spec --threads 1").exit_code, 0);
  const std::string written = ReadFile(dir_ / "f.flt");
  EXPECT_EQ(written.size() % 8192, 0U);
  EXPECT_EQ(written.substr(8192 + 8, 6), "header") << "so many names take several";
  Batch(script, "--source run.evt --split-size 999", 3);
  EXPECT_TRUE(ReadFile(dir_ / "f.flt") == written);
  const Finished read = Batch(spectra + "attach -format filter -file f.flt", "--out read.spec");
  const std::string channels = "grep -h '^([0-9]' ";
  EXPECT_GT(InFolder(channels + "read.spec").out.size(), 1000U) << read.err;
  EXPECT_TRUE(InFolder(channels + "read.spec").out == InFolder(channels + "gated.spec").out);
}

TEST_F(SpectraJob, OldFilterFilesHaveFloatsAndEventsAfterTheirHeader) {
  const RingBytes xdr{.big_endian = true};
  const auto text = [&](std::string word) {
    return xdr.Number(word.size()) + word + std::string(-word.size() % 4, '\0');
  };
  const auto block = [&](const std::string& records) {
    return xdr.Number(4 + records.size()) + records + std::string(8188 - records.size(), 'x');
  };
  const std::string old = block(text("header") + xdr.Number(2) + text("a") + text("bb") + text("event") +
                                xdr.Words({2, 0x40400000}) + text("event") + xdr.Words({3, 0x3F800000, 0x40000000}));
  const std::string script =
      std::string("foreach p {a bb} {spectrum $p 1 $p {{0 8 8}}}") + kAnalyse + "puts [scontents a]/[scontents bb]";
  dir_.Write("f", old + block(text("event") + xdr.Number(1) + xdr.Number(0x4014000000000000, 8)) + block(""));
  EXPECT_EQ(Batch(script, "--source f").out, "{1 1} {5 1}/{2 1} {3 1}\n");
  dir_.Write("f", old + block(text("event") + xdr.Number(3)));
  EXPECT_THAT(Batch(script, "--source f").err, HasSubstr("f: byte 8192: the events in this block"));
  dir_.Write("f", old + "cut");
  const Finished cut = Batch(script, "--source f");
  EXPECT_THAT(cut.out + cut.err, AllOf(HasSubstr("{1 1}/"), HasSubstr("warning")));
}

TEST_F(SpectraJob, AClusterFileListsItsRuns) {
  GenerateRun();
  InFolder("cp run.evt 'a [1].evt'");
  dir_.Write("runs.clu", "\xEF\xBB\xBFrun.evt\r ~/a [1].evt \r\n");
  EXPECT_EQ(Batch(kAnalyse + std::string("puts $Statistics(EventsAnalyzed)"), "--source runs.clu").out, "41942\n");
  dir_.Write("runs.CLU", "\n");
  EXPECT_THAT(Batch("attach -file runs.CLU").err, HasSubstr("lists no event file"));
}

}  // namespace
}  // namespace muster::testing

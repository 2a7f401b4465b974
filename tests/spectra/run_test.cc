#include "spectra/spectra_job.h"
#include "support/effort.h"
#include "support/ring_bytes.h"

namespace muster::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

constexpr const char* kCountAll = "spectrum all 1 event.raw.00 {{0 65536 1}}\n";

TEST_F(SpectraJob, EveryKindOfSourceGivesTheSameSpectra) {
  GenerateRun();
  const std::string run = ReadFile(dir_ / "run.evt");
  const size_t boundary = 16 + 113 + 50 * 1000;
  dir_.Write("run-0001-9.evt", run.substr(0, boundary));
  dir_.Write("run-0001-10.evt.zst", Zstd(run.substr(boundary)));
  dir_.Write("run.gz", Gzip(run));
  const std::string expected = Batch("source run.tcl", "--source run.evt --out -").out;
  ASSERT_GT(expected.size(), 100'000U);
  EXPECT_TRUE(Batch("source run.tcl", "--source 'run-0001-*' --out -", 2).out == expected);
  EXPECT_TRUE(Batch("source run.tcl", "--source - --out - <run.gz").out == expected);
  EXPECT_TRUE(Batch("source run.tcl; attach -pipe cat run.gz | gzip -d", "--out -", 3).out == expected);
  EXPECT_TRUE(Batch("source run.tcl; start; vwait RunState; after 60000 exit", "--source run.evt --out -").out ==
              expected);
  const std::string growing = "exec sh -c {sleep 0.3; tail -c +70001 run.evt >>growing.evt} &";
  dir_.Write("growing.evt", run.substr(0, 70'000));
  EXPECT_TRUE(Batch("source run.tcl; " + growing, "--source growing.evt --follow --out -").out == expected);
}

TEST_F(SpectraJob, StoppingAndRedefiningLoseNoEvent) {
  GenerateRun("8M");
  const Finished run = Batch(std::string(kCountAll) + R"(
      start
      for {set stops 0} {$OnlineState ne "Halted"} {incr stops} {
        spectrum x 2 {event.raw.00 event.raw.01} {6 6}; gate g s [list event.sum [list 0 $stops]]; applygate g x
        after 1 {set woke 1}; vwait woke
        spectrum -delete x
        if {!$RunState} break
        stop
        if {[channel -get all 0] != $BuffersAnalyzed} { error "counts are missing" }
        start
      }
      puts [list [expr {$stops > 1}] [channel -get all 0]])",
                             "--source run.evt --split-size 1000", 3);
  EXPECT_EQ(run.out, "1 167772\n") << run.err;
}

TEST_F(SpectraJob, ScriptsActAtTheBeginningOfEachRun) {
  const RingBytes ring{11};
  const auto one_run = [&](uint32_t number) {
    return ring.StateChange(1, number, 0, "[exit 7] $x") + Repeat(ring.Item(30, ring.Words({0x10003, 0})), 500) +
           ring.Item(11, ring.Words({0, 0, 1, 1}) + std::string("exit 8") + '\0') + ring.StateChange(2, number, 0, "");
  };
  dir_.Write("f.evt", one_run(2) + one_run(5));
  EXPECT_EQ(Batch(std::string("spectrum sum 1 event.sum {{0 8 8}}; trace add variable RunNumber write {after 5; "
                              "update; set vars.w1 $RunNumber;#}") +
                      kAnalyse + "puts \"[scontents sum] $RunTitle\"",
                  "--source f.evt --threads 3 --split-size 100")
                .out,
            "{2 500} {5 500} [exit 7] $x\n");
}

TEST_F(SpectraJob, DamageIsNamedByFileAndOffset) {
  const RingBytes ring;
  const std::string good = Repeat(ring.Item(30, ring.Words({0x10002})), 1000);
  const Finished cut = Batch(std::string(kCountAll) + kAnalyse + "puts [channel -get all 0]",
                             "--source " + dir_.Write("f.evt", good + good.substr(0, 11)));
  EXPECT_EQ(cut.out, "1000\n");
  EXPECT_THAT(cut.err, HasSubstr("f.evt: byte 16000: the last item is cut short"));
  for (const std::string& bad :
       {ring.Words({3, 30, 4}), ring.Words({0xFFFFFFF0, 30, 4}), ring.Words({200'000'000, 30, 4}),
        ring.Words({99'999, 30, 4}), ring.Words({12, 30, 20}), ring.Item(20, ring.Words({0, 0, 0, 1, 99, 1, 0})),
        ring.Item(32768, ring.Words({5}))}) {
    dir_.Write("f.evt", ring.FormatItem() + good + bad + good);
    const Finished run = Batch(kCountAll, "--source f.evt --out never --memory 64M");
    EXPECT_EQ(run.exit_code, 1);
    EXPECT_THAT(Lines(run.err), ::testing::ElementsAre(HasSubstr("f.evt: byte 16016: ")));
    EXPECT_THAT(NamesIn(dir_.path()), ::testing::ElementsAre("f.evt", "job.tcl"));
  }
}

TEST_F(SpectraJob, AFailureEndsABatchJobWithOneMessage) {
  GenerateRun();
  dir_.Write("inner.tcl", "\n\nspectrum x 9 p 4");
  for (const auto& [script, message] : std::vector<std::pair<std::string, std::string>>{
           {"set a 1\nsource inner.tcl", "inner.tcl:3: \"9\" is no spectrum type"},
           {"proc f {} {\n error boom\n}\nf", "job.tcl:4: in line 2 of f: boom"},
           {"exec head -c 999 run.evt >g.evt; attach -follow -file g.evt; trace add variable RunNumber write {close "
            "[open g.evt w];#}",
            "while it was being followed"},
           {"vwait RunState", "would wait for ever, as no run is active"},
           {"pseudo p {} exit; attach -file run.evt", "a pseudo cannot exit"},
           {"gate t T {}; filter f t x; filter -file run.evt f; filter -enable f; attach -file run.evt",
            "disable it first"},
           {"after 1 {error late}; vwait forever", "late"},
           {"attach -pipe cat run.evt \\; exit 3; start; vwait RunState; puts never", "exited with code 3"},
           {"pseudo p event.sum {expr 1/0}; attach -file run.evt",
            "the pseudo p fails at run.evt: byte 129: divide by zero"}}) {
    for (const int ranks : {0, 3}) {
      const Finished run = Batch(script, "", ranks);
      EXPECT_EQ(std::pair(run.exit_code, run.out), std::pair(1, std::string())) << script;
      EXPECT_THAT(Lines(run.err), ::testing::ElementsAre(HasSubstr(message)));
    }
  }
  EXPECT_THAT(Batch("source run.tcl; exit", "--source run.evt --out early").err, HasSubstr("not read to its end"));
  EXPECT_EQ(Batch("catch {exit 5}; puts never").exit_code, 5);
  EXPECT_THAT(Batch("", "--source run.evt --out run.evt").err, HasSubstr("both an input and an output"));
}

TEST_F(SpectraJob, ASignalEndsAnyScript) {
  GenerateRun();
  for (const char* const script :
       {"while 1 {catch {while 1 {}}}", "attach -pipe sleep 100", "pseudo p {} {while 1 {}}; attach -file run.evt"}) {
    dir_.Write("job.tcl", std::string("close [open started w]; ") + script);
    const Finished run = InFolder(fmt::format(
        "rm -f started; {} spectra job.tcl --batch --out never & until [ -e started ]; do sleep 0.05; done; "
        "sleep 0.2; kill $!; wait $!",
        Program()));
    EXPECT_EQ(std::pair(run.exit_code, run.err), std::pair(1, std::string("muster: stopped by SIGTERM\n"))) << script;
    EXPECT_THAT(NamesIn(dir_.path()), ::testing::Not(::testing::Contains("never")));
  }
}

TEST_F(SpectraJob, ThePromptAnswersWhileASlowSourceIsAnalysed) {
  GenerateRun();
  // The source stays open until the prompt has seen the events that it sent.
  dir_.Write("typed",
             std::string(kCountAll) + R"(attach -pipe {head -c 629 run.evt; until [ -e seen ]; do sleep 0.05; done}
      start; nonsense
      while {[channel -get all 0] < 10} {
        after 20 {set woke 1}; vwait woke
      }
      puts "$RunState $OnlineState [channel -get all 0]"; close [open seen w])");
  const Finished run = InFolder(Program() + " spectra --quiet <typed");
  EXPECT_EQ(run.out, "1 Active 10\n");
  EXPECT_EQ(std::pair(run.exit_code, run.err),
            std::pair(0, std::string("muster: invalid command name \"nonsense\"\n")));
}

TEST_F(SpectraJob, StartUpFilesRunWithoutTheirGui) {
  GenerateRun();
  dir_.Write("SpecTclInit.tcl",
             "puts init[info commands spectrum]; set DisplayMegabytes 100; set vars.w2 0; proc one {} {return 1}");
  dir_.Write("SpecTclRC.tcl", R"(package require Tk; package require splash; package require img::jpeg
      set splash [splash::new -text 1 -progress 6]; splash::progress $splash {Loading} 0
      load $SpecTclHome/lib/libRootInterface.so; package require rootinterface
      foreach file {gui tkcon SpecTclGui} { source $SpecTclHome/Script/$file.tcl }
      set b [button .gui.b -text Go -command start]; $b configure -state normal; pack $b; wm title . x; ttk::label .l
      if {![winfo exists .x]} { puts rc }
      source SpecTclInit.tcl)");
  const Finished run = Batch(std::string("pseudo p {} one; spectrum p 1 p {{0 2 2}}; spectrum q 1 typo 4") + kAnalyse +
                                 "puts [scontents p][treevariable -list vars.w2]",
                             "--source run.evt --threads 2");
  EXPECT_EQ(run.out, "init\nrc\ninitspectrum\n{1 20971}{vars.w2 0 arbitrary/chan}\n");
  EXPECT_THAT(Lines(run.err),
              ::testing::ElementsAre(HasSubstr("no Tk"), AllOf(HasSubstr("1 parameter never set"), HasSubstr("typo"))));
  EXPECT_THAT(Batch("start; tkwait variable RunState; puts $BuffersAnalyzed", "--source run.evt").out,
              HasSubstr("20971"));
  EXPECT_EQ(Batch("puts $DisplayMegabytes", "--no-rc").out, "20\n");
  EXPECT_EQ(
      Batch("package require mpi; puts [file extension $splashImage][file tail $argv0]$mpi::environment$mpi::rank")
          .exit_code,
      0);
  dir_.Write("SpecTclInit.tcl", "source absent.tcl; load $SpecTclHome/lib/libtclhttpd.so; puts [file tail $argv0]");
  dir_.Write("SpecTclRC.tcl", "source absent.tcl");
  const Finished absent = Batch("");
  EXPECT_EQ(absent.out, "muster\n");
  EXPECT_THAT(absent.err, AllOf(HasSubstr("warning: an Init file sources \"absent.tcl\""),
                                HasSubstr("SpecTclRC.tcl:1: couldn't read")));
}

TEST_F(SpectraJob, MemoryStaysFlatWhenTheSourceIsFasterThanTheWorkers) {
  GenerateRun("8M");
  dir_.Write("job.tcl", "source run.tcl; attach -pipe {for i in $(seq 25); do cat run.evt; done}");
  const Finished run = InFolder(fmt::format(
      "/usr/bin/time -f %M -o peak {} spectra job.tcl --batch --threads 1 --memory 16M && cat peak", Program()));
  EXPECT_THAT(run.err, HasSubstr("4,194,300 events accepted"));
  EXPECT_LT(std::stoi(run.out), PromisedKib(16));
}

}  // namespace
}  // namespace muster::testing

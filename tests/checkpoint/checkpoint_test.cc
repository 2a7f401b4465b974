#include <filesystem>

#include "base/hash.h"
#include "base/sanitizers.h"
#include "ops/rows/rows.h"
#include "support/effort.h"
#include "support/in_folder.h"

namespace muster::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class Interrupted : public ShellInFolder, public ::testing::WithParamInterface<const char*> {
 protected:
  void Try(std::string_view mode, int trials) {
    const std::string_view job = GetParam();
    if (job.starts_with("sql") || job == "word_count") {
      if (!HaveCommand("sql") || Sh("muster sql 'SELECT 1' --out one.parquet").exit_code != 0) GTEST_SKIP();
    }
    if ((job == "spectra" && !HaveCommand("spectra")) || Program() != BuiltFile("muster")) GTEST_SKIP();
    const std::string launcher = HaveMpi() ? Launcher(1) : "";
    const Finished run = Sh(fmt::format("{} {} {} {} {} {}", Python("checkpoint/interrupt.py"), mode, job,
                                        BuiltFile("."), trials, launcher.substr(0, launcher.rfind('1'))));
    if (run.exit_code != 0) ADD_FAILURE() << run.err << run.out;
  }
};

TEST_P(Interrupted, AtRandomGivesTheUnbrokenResult) { Try("kills", kSanitized ? 2 : Thorough() ? 200 : 20); }

INSTANTIATE_TEST_SUITE_P(Checkpoints, Interrupted,
                         ::testing::Values("tweets", "friends", "spectra", "page_rank", "word_count", "mutual_friends",
                                           "sql_groups", "sql_widens", "sql_skips", "sql_sort", "sql_text",
                                           "sql_blocks", "sql_folders", "sql_copy", "sql_nested", "sql_join",
                                           "sql_windows", "sql_recursion", "sql_script"),
                         [](const auto& job) { return job.param; });

class FailingDisk : public Interrupted {};

TEST_P(FailingDisk, WarnsAndTheJobGoesOn) { Try("faults", kSanitized ? 3 : 20); }

INSTANTIATE_TEST_SUITE_P(Checkpoints, FailingDisk, ::testing::Values("tweets", "spectra", "sql_join", "sql_text"),
                         [](const auto& job) { return job.param; });

std::string WithFault(std::string_view fault) {
  return fmt::format("ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD={} DISK_FAULT={} ",
                     BuiltFile("tests/libdisk_faults.so"), fault);
}

// Has a checkpoint of `job` in ck/, and the one before it.
class Stopped : public ShellInFolder {
 protected:
  void SetUp() override {
    if (Program() != BuiltFile("muster")) GTEST_SKIP() << "nothing can be preloaded into an emulated program";
    ASSERT_EQ(Sh("muster gen tweets --size 8M --out t.json").exit_code, 0);
    expected_ = Sh(job_ + " --quiet").out;
    Stop(job_);
  }

  // There is a cut after each of some thousand splits, however fast the machine, and the signal comes at an early save.
  void Stop(const std::string& job) {
    const Finished run = Sh("rm -rf ck; " + WithFault("rename:8:-15") + job +
                            " --threads 1 --split-size 2K --checkpoint ck --checkpoint-every 0.000001");
    ASSERT_EQ(run.exit_code, 75) << run.err;
    EXPECT_THAT(run.err, HasSubstr("stopped by SIGTERM; the same command goes on from the checkpoint in ck"));
  }

  std::string Listing() const { return Sh("ls -l --full-time ck; cksum ck/*").out; }
  std::string Newest() const { return "ck/" + Sh("ls -v ck | grep manifest | tail -n 1 | tr -d '\\n'").out; }

  void ExpectRefusal(const std::string& command, std::string_view words) const {
    const std::string before = Listing();
    const Finished run = Sh(command + " --checkpoint ck");
    EXPECT_EQ(run.exit_code, 1) << command;
    EXPECT_THAT(run.err, HasSubstr(words));
    EXPECT_EQ(Listing(), before);
  }

  const std::string job_ = "muster tweets t.json --places t.places.json";
  std::string expected_;
};

TEST_F(Stopped, GoesOnReadsLessAndRemovesOnlyItsOwnFiles) {
  const Finished run = Sh("touch ck/notes.txt ck/muster-checkpoint-mine.rows; " + job_ +
                          " --checkpoint ck --profile p.json --threads 3 --memory 8M");
  EXPECT_EQ(run.out, expected_);
  EXPECT_THAT(run.err, HasSubstr("took over the work on "));
  EXPECT_THAT(NamesIn(dir_ / "ck"), ElementsAre("muster-checkpoint-mine.rows", "notes.txt"));
  const Finished read =
      Sh("python3 -c 'import json; print(sum(w[\"bytes\"] for w in json.load(open(\"p.json\"))[\"workers\"]))'");
  EXPECT_LT(std::stoul(read.out), std::filesystem::file_size(dir_ / "t.json"));
}

TEST_F(Stopped, AnotherJobIsRefusedByName) {
  ExpectRefusal(job_ + " --top 3", "--top was not given, and is \"3\"");
  ExpectRefusal("muster friends t.json", "the command was \"muster tweets\", and is \"muster friends\"");
  ExpectRefusal("sed 's/1gsyd/2gmel/' t.places.json >other.json; muster tweets t.json --places other.json",
                "the gazetteer has changed");
  ExpectRefusal("touch -r t.json then; touch -d yesterday t.json; " + job_,
                "the modification time of t.json has changed");
  ExpectRefusal("echo >>t.json; touch -r then t.json; " + job_, "the size of t.json was");
}

TEST_F(Stopped, AnotherQueryOrFormatOrSetOfFilesIsRefused) {
  if (!HaveCommand("sql")) GTEST_SKIP();
  const std::string query = "muster sql \"SELECT data.id FROM 'in/*.json'\"";
  Sh("mkdir in; cp t.json in/a.json; cp t.json in/b.json");
  Stop(query);
  ExpectRefusal("muster sql \"SELECT data.text FROM 'in/*.json'\"", "the query has changed");
  ExpectRefusal(query + " --out x.tsv", "the format or the compression of the output has changed");
  ExpectRefusal("cp t.json in/c.json; " + query, "in/c.json was not among the inputs");
  ExpectRefusal("rm in/[ac].json; " + query, "the input in/a.json is gone");
}

TEST_F(Stopped, WhatAScriptReadsMustNotChangeWhatItSets) {
  if (!HaveCommand("spectra")) GTEST_SKIP();
  const std::string job = "muster spectra run.tcl --no-rc --batch --source run.evt";
  Sh("muster gen events --size 4M --out run.evt; echo 'source more.tcl' >>run.tcl; echo 'channel -set raw.00 2 7' "
     ">more.tcl");
  Stop(job);
  ExpectRefusal("sed -i s/7/8/ more.tcl; " + job, "a count or a definition that a script sets has changed");
}

TEST_F(Stopped, OnlyTheJobsOwnOutputsMayBeNewer) {
  if (!HaveCommand("sql")) GTEST_SKIP();
  const std::string job = "muster sql \"COPY (SELECT 1 AS x) TO 'own.csv'; SELECT data.lang FROM 't.json', 'own.csv'\"";
  const std::string whole = Sh(job).out;
  Stop(job);
  ExpectRefusal("touch -r t.json then; touch t.json; " + job, "the modification time of t.json has changed");
  const Finished run = Sh("touch -r then t.json; " + job + " --checkpoint ck");
  EXPECT_EQ(run.out, whole);
  EXPECT_THAT(run.err, HasSubstr("took over"));
}

TEST_F(Stopped, AnotherFormatOrBuildIsRefused) {
  const std::string name = Newest();
  const std::string whole = Contents(name);
  const auto change = [&](size_t at) {
    std::string bytes = whole.substr(0, whole.size() - sizeof(uint64_t));
    ++bytes[at];
    dir_.Write(name, bytes + std::string(BytesOf(HashBytes(bytes))));
  };
  change(whole.find('\n') - 1);
  ExpectRefusal(job_, "its format is another, \"muster checkpoint, format 2\"");
  change(whole.find('\n') + 1 + sizeof(uint64_t));
  ExpectRefusal(job_, "another build of the program saved it");
}

TEST_F(Stopped, AFolderThatAJobHoldsIsRefused) {
  ExpectRefusal("flock ck/muster-checkpoint.lock " + job_, "a running job holds ck");
}

TEST_F(Stopped, DamageFallsBackToTheCheckpointBefore) {
  Sh("cp -a ck kept");
  for (const std::string& damage :
       {"truncate -s -9 " + Newest(), "truncate -s 0 " + Newest(), std::string("truncate -s -1 ck/*-0-0-0.rows")}) {
    const Finished run = Sh("rm -rf ck; cp -a kept ck; " + damage + "; " + job_ + " --checkpoint ck");
    EXPECT_EQ(run.out, expected_) << damage;
    EXPECT_THAT(run.err, HasSubstr("the job falls back to the one before")) << damage;
    EXPECT_THAT(run.err, HasSubstr("took over")) << damage;
  }
}

TEST_F(Stopped, DamageToBothStartsAgain) {
  const Finished run = Sh("for file in ck/*.rows; do printf ??? | dd of=$file bs=1 seek=30 conv=notrunc; done; " +
                          job_ + " --checkpoint ck");
  EXPECT_EQ(run.out, expected_);
  EXPECT_THAT(run.err, HasSubstr("fails its checksum; the job starts from its beginning"));
  EXPECT_THAT(run.err, Not(HasSubstr("took over")));
}

TEST_F(Stopped, AProgramGoesOnAtItsLastRound) {
  const std::string program = Program("examples/page_rank") + " g.txt --threads 1 --checkpoint ck";
  const std::string whole =
      Sh("muster gen graph --users 2000 --out g.txt; " + Program("examples/page_rank") + " g.txt").out;
  const auto files_written = [&](std::string_view fault) {
    const Finished run =
        Sh("rm -f log; DISK_LOG=$PWD/log " + WithFault(fault) + program + " --checkpoint-every 0.0001");
    EXPECT_EQ(run.out, fault.empty() ? whole : "");
    return std::stoi(Sh("grep -o '^write.*rows' log | sort -u | wc -l").out);
  };
  Sh("rm -rf ck");
  const int all = files_written("");
  EXPECT_GE(all, 20);
  const int before = files_written("rename:15:-9");
  EXPECT_LE(std::stoi(Sh("ls ck | grep -c rows").out), 8) << "the ranks of earlier rounds are gone";
  EXPECT_LE(before + files_written(""), all + 3);
}

// Has been stopped in the middle of writing out.csv.
class StoppedWriting : public Stopped {
 protected:
  void SetUp() override {
    if (Program() != BuiltFile("muster") || !HaveCommand("sql")) GTEST_SKIP();
    ASSERT_EQ(Sh("muster gen meters --size 24M --out m.csv; " + sort_ + " --out whole.csv").exit_code, 0);
    const Finished run = Sh(WithFault("fsync-output:1:-15") + sort_ +
                            " --out out.csv --threads 1 --checkpoint-every 0.0001 --checkpoint ck");
    ASSERT_EQ(run.exit_code, 75) << run.err;
    ASSERT_EQ(Sh("ls -A | grep -c 'out.csv\\|.muster-'; ls ck/*.output | wc -l").out, "0\n1\n");
  }

  // `ending` has the options, and must leave the result in out.csv.
  std::string GoOn(const std::string& ending) const {
    const Finished run = Sh(sort_ + " --checkpoint ck --threads 3 " + ending + " && cmp out.csv whole.csv");
    EXPECT_EQ(run.exit_code, 0) << run.out << run.err;
    EXPECT_EQ(Sh("ls -A ck").out, "");
    return run.err;
  }

  const std::string sort_ = "muster sql \"FROM 'm.csv' ORDER BY index\"";
};

TEST_F(StoppedWriting, GoesOnInTheSameFile) {
  const std::string file = Sh("stat -c %i ck/*.output").out;
  EXPECT_THAT(GoOn("--out out.csv"), HasSubstr("of output from the checkpoint"));
  EXPECT_EQ(Sh("stat -c %i out.csv").out, file);
}

TEST_F(StoppedWriting, LeavesAFileAloneThatHasAnotherName) {
  const std::string before = Sh("ln ck/*.output mine.csv; cksum mine.csv").out;
  EXPECT_THAT(GoOn("--out out.csv"), HasSubstr("of output from the checkpoint"));
  EXPECT_EQ(Sh("cksum mine.csv").out, before);
}

TEST_F(StoppedWriting, GoesOnIntoAPipe) {
  EXPECT_THAT(GoOn("| cat >out.csv"), HasSubstr("of output from the checkpoint"));
}

TEST_F(StoppedWriting, DamageToTheOutputIsFound) {
  Sh("printf ? | dd of=$(echo ck/*.output) bs=1 seek=99 conv=notrunc");
  EXPECT_THAT(GoOn("--out out.csv"), HasSubstr(".output fails its checksum"));
}

TEST_F(StoppedWriting, CannotGoOnInParts) { ExpectRefusal(sort_ + " --out parts/", "is now in parts"); }

class Checkpoints : public ShellInFolder {};

// The other ranks have nothing more to do by then.
TEST_F(Checkpoints, AStopAtTheEndOfTheLastOutputEndsAllRanks) {
  if (Program() != BuiltFile("muster") || !HaveCommand("sql") || !HaveMpi()) GTEST_SKIP();
  const std::string job =
      "muster sql 'SELECT range FROM range(99)' --out o.csv --checkpoint ck --checkpoint-every 1000";
  const std::string on_ranks = "timeout 60 " + Launcher(2) + "env ";
  const Finished run = Sh(on_ranks + "DISK_LOG=$PWD/log " + WithFault("") + job + "; rm o.csv\n" + on_ranks +
                          WithFault("write-history:$(grep -c ^write.*history log):-15") + job);
  EXPECT_EQ(run.exit_code, 75) << run.err;
  EXPECT_THAT(Sh(job).err, HasSubstr("took over"));
  EXPECT_EQ(Lines(Contents("o.csv")).size(), 100);
}

TEST_F(Checkpoints, WhatCannotBeResumedIsRefusedAtTheStart) {
  const auto expect = [&](const std::string& command, std::string_view words) {
    const Finished run = Sh(command);
    EXPECT_NE(run.exit_code, 0) << command;
    EXPECT_THAT(run.err, HasSubstr(words));
    EXPECT_EQ(Sh("ls -A ck").out, "");
  };
  expect("echo 1 2 | muster friends - --checkpoint ck",
         "needs inputs that can be read again, which standard input cannot");
  expect("muster friends <(echo 1 2) --checkpoint ck", "needs inputs that can be read again");
  expect("echo 1 2 >g.txt; muster friends g.txt --checkpoint-every 1", "--checkpoint-every needs --checkpoint DIR");
  expect("muster friends g.txt --checkpoint ck --checkpoint-every nan", "--checkpoint-every takes seconds");
  expect("muster friends g.txt --checkpoint g.txt", "cannot keep checkpoints in g.txt");
  if (!HaveCommand("spectra") || !HaveCommand("sql")) return;
  expect("muster sql \"COPY (SELECT 1 a, 2 b) TO 'o' (PARTITION_BY a, OVERWRITE)\" --checkpoint o/ck",
         "o holds the checkpoint");
  const std::string spectra = "muster spectra run.tcl --no-rc --checkpoint ck --source run.evt ";
  expect("muster gen events --size 100K --out run.evt; " + spectra, "--checkpoint needs --batch");
  expect(spectra + "--batch --follow", "neither a pipe nor --follow");
  expect(
      "echo 'filter f middle {event.raw.00}; filter -file f.flt f; filter -enable f' >>run.tcl; " + spectra + "--batch",
      "cannot save what the filter f writes");
}

TEST_F(Checkpoints, ItsFilesAreNoInputs) {
  const Finished run = Sh("mkdir in; echo 1 2 >in/g.txt; muster friends in --count --checkpoint in/ck");
  EXPECT_THAT(run.out, HasSubstr("edges 1\n")) << run.err;
  EXPECT_THAT(run.err, Not(HasSubstr("warning")));
}

}  // namespace
}  // namespace muster::testing

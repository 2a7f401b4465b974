// A script's files appear only if all of it succeeds, even those that it reads itself.
#include "base/sanitizers.h"
#include "support/in_folder.h"

namespace muster::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Publishing : public ShellInFolder {
 protected:
  Publishing() { dir_.Write("d/a.csv", "old\n"); }

  Finished Script(const std::string& statements, int ranks = 0) const {
    return Sh(fmt::format("cd d; {}muster sql --quiet \"{}\"", Launcher(HaveMpi() ? ranks : 0), statements));
  }

  // Has replaced a.csv, and waits at a pipe, when `then` runs.
  Finished Interrupted(const std::string& last_statement, const std::string& then) const {
    return Sh(fmt::format(R"(mkfifo pipe; cd d; muster sql "{}{}" &
        until grep -q x a.csv || ! kill -0 $!; do sleep 0.02; done; {}; wait $!)",
                          replace_, last_statement, then));
  }

  const std::string replace_ = "COPY (SELECT 'x' AS s) TO 'a.csv'; ";
};

TEST_F(Publishing, ALaterFailurePutsBackWhatWasThere) {
  const std::string early = replace_ +
                            "COPY (SELECT * FROM read_lines('a.csv')) TO 'new.csv'; COPY (SELECT 1) TO 'twice.csv'; "
                            "COPY (SELECT 2) TO 'twice.csv'; ";
  dir_.Write("d/twice.csv", "older\n");
  EXPECT_THAT(Script(early + "COPY (SELECT line::BIGINT FROM read_lines('new.csv')) TO 'b.csv'").err,
              HasSubstr("BIGINT"));
  EXPECT_THAT(NamesIn(dir_ / "d"), ElementsAre("a.csv", "twice.csv"));
  EXPECT_EQ(Contents("d/a.csv") + Contents("d/twice.csv"), "old\nolder\n");

  EXPECT_EQ(Script(early + "SELECT * FROM read_lines('new.csv')").out, "line\nline\ns\nx\n");
  EXPECT_THAT(NamesIn(dir_ / "d"), ElementsAre("a.csv", "new.csv", "twice.csv"));
  EXPECT_EQ(Contents("d/a.csv"), "s\nx\n");
}

TEST_F(Publishing, PartsReturnTooEvenThoseThatWereRemoved) {
  const std::vector<std::string> parts = {"part-00000.csv", "part-00001.csv", "part-00002.csv"};
  for (const std::string& part : parts) dir_.Write("d/p/" + part, part);
  EXPECT_THAT(Script("COPY (SELECT 'x' AS s) TO 'p/'; SELECT absent FROM 'p/'", 2).err, HasSubstr("absent"));
  ASSERT_EQ(NamesIn(dir_ / "d/p"), parts);
  for (const std::string& part : parts) EXPECT_EQ(Contents("d/p/" + part), part);
}

TEST_F(Publishing, AJobThatIsStuckPutsThemBackAsItGivesUp) {
  if (kThreadSanitizer) GTEST_SKIP() << "it holds signals back until the stuck call returns";
  // Opening a pipe that nobody reads cannot be interrupted.
  const Finished run = Interrupted("COPY (SELECT * FROM 'a.csv') TO '../pipe' (FORMAT csv)", "sleep 0.5; kill $!");
  EXPECT_EQ(run.err, "muster: stopped by SIGTERM\n");
  EXPECT_THAT(NamesIn(dir_ / "d"), ElementsAre("a.csv"));
  EXPECT_EQ(Contents("d/a.csv"), "old\n");
}

TEST_F(Publishing, WhatAKilledJobHadSetAsideIsNotClearedAway) {
  Interrupted("SELECT * FROM 'a.csv', '../pipe'", "kill -KILL $!");
  EXPECT_EQ(Script("COPY (SELECT 1) TO 'b.csv'").exit_code, 0);
  EXPECT_EQ(Sh("cat d/.muster-*.a.csv.old").out, "old\n");
}

TEST_F(Publishing, CopyToAStreamKeepsTheLogBehindIt) {
  Sh(R"(echo before >log; muster sql "COPY (SELECT 1 AS a) TO '/dev/stdout' (FORMAT csv) " >>log)");
  EXPECT_EQ(Contents("log"), "before\na\n1\n");
}

TEST_F(Publishing, NeitherDataNorAScriptOnStandardInputIsReplaced) {
  dir_.Write("in.csv", "SELECT 1");
  for (const std::string words : {"\"SELECT * FROM '-'\"", "-f -"}) {
    EXPECT_THAT(Sh("muster sql --out in.csv <in.csv " + words).err, HasSubstr("both an input and an output"));
    EXPECT_EQ(Contents("in.csv"), "SELECT 1");
  }
}

}  // namespace
}  // namespace muster::testing

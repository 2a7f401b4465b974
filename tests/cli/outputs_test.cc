// Where outputs land, and what they must leave alone.
#include "support/in_folder.h"

namespace muster::testing {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class Outputs : public ShellInFolder {
 protected:
  Outputs() { dir_.Write("g", "1 2\n2 3\n1 3\n"); }

  const std::string lists_ = "[1, 2]: 3\n[1, 3]: 2\n[2, 3]: 1\n";
};

TEST_F(Outputs, APathToADescriptorIsWrittenThroughIt) {
  Sh("ln -s /dev/stdout near; mkdir d; ln -s ../near d/far");
  for (const std::string words :
       {"/dev/stdout >>log", "/dev/stderr 2>>log", "/dev/fd/7 7>>log", "/proc/self/fd/1 >>log",
        "/proc/thread-self/fd/7 7>>log", "d/far >>log", "log >>log", "log 2>>log"}) {
    EXPECT_EQ(Sh("echo before >log; muster friends g --quiet --out " + words).exit_code, 0) << words;
    EXPECT_EQ(Contents("log"), "before\n" + lists_) << words;
  }
  Sh("{ echo before; muster friends g --out /dev/null --profile /dev/stdout; echo after; } >log");
  EXPECT_THAT(Contents("log"), ::testing::AllOf(StartsWith("before\n{\"format\":1"), EndsWith("after\n")));
}

TEST_F(Outputs, AFileUnderDevIsAFileLikeAnyOther) {
  const Finished run = Sh(R"(d=$(mktemp -d -p /dev/shm) || exit 77; trap 'rm -r $d' EXIT
      muster gen tweets --tweets 1 --quiet --out $d/t.json; ls $d; muster friends g --out $d/x --profile $d/x)");
  if (run.exit_code == 77) GTEST_SKIP() << "no /dev/shm";
  EXPECT_EQ(run.out, "t.json\nt.places.json\n");
  EXPECT_THAT(run.err, HasSubstr("two different outputs"));
}

TEST_F(Outputs, TheFileBehindStandardInputIsNotReplaced) {
  for (const std::string words : {"friends - --out g", "friends /dev/stdin --out g", "friends - --profile g"}) {
    EXPECT_THAT(Sh("muster " + words + " <g").err, HasSubstr("g is both an input and an output")) << words;
    EXPECT_EQ(Contents("g"), "1 2\n2 3\n1 3\n");
  }
  EXPECT_EQ(Sh("echo 4 5 >other; muster friends g --out other <other").exit_code, 0);
}

TEST_F(Outputs, AnInputIsNotRemovedAsAnOutdatedPart) {
  const Finished run = Sh("mkdir d; cp g d/part-00001.txt; muster friends d/part-00001.txt --out d/");
  EXPECT_THAT(run.err, HasSubstr("is both an input and an output"));
  EXPECT_THAT(NamesIn(dir_ / "d"), ::testing::ElementsAre("part-00001.txt"));
}

TEST_F(Outputs, ARenameThatFailsUndoesTheOthers) {
  const Finished run = Sh(R"(muster gen tweets --tweets 50 --quiet --out t.json; mkdir out; echo old >out/task1.csv
      mkfifo pipe; muster tweets pipe --places t.places.json --out out &
      { until [ $(ls -A out | grep -c '[.]part$') = 5 ]; do sleep 0.02; done; mkdir out/task3.csv; cat t.json; } >pipe
      wait $!)");
  EXPECT_THAT(run.err, HasSubstr("cannot write out/task3.csv"));
  EXPECT_EQ(Contents("out/task1.csv"), "old\n");
  EXPECT_THAT(NamesIn(dir_ / "out"), ::testing::ElementsAre("task1.csv", "task3.csv"));
}

TEST_F(Outputs, AFullNonBlockingStreamIsWaitedFor) {
  const std::string full = Python("cli/descriptors.py") + " full ";
  EXPECT_EQ(Sh(full + "1 muster friends g").out, lists_);
  EXPECT_THAT(Sh(full + "1 muster --help").out, HasSubstr("Usage: muster COMMAND"));
  EXPECT_THAT(Sh(full + "2 muster friends absent").err, HasSubstr("cannot open absent"));
}

TEST_F(Outputs, HelpThatCannotBeWrittenIsAFailure) {
  const Finished run = Sh("muster --version >/dev/full");
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(run.err, HasSubstr("cannot write standard output"));
}

}  // namespace
}  // namespace muster::testing

// The library, through programs that are built on it.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/effort.h"
#include "support/files.h"
#include "support/program.h"

namespace muster::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Library : public ::testing::TestWithParam<std::pair<int, const char*>> {
 protected:
  void SetUp() override {
    if (GetParam().first > 0) {
      REQUIRE_MPI();
    }
  }

  static Finished Run(const std::string& program, const std::string& arguments) {
    return Shell(fmt::format("{}{} {} {}", Launcher(GetParam().first), Program(program), GetParam().second, arguments));
  }
  static Finished Scenario(const std::string& arguments) { return Run("tests/user_program", arguments); }

  const TempDir dir_;
};

TEST_P(Library, OperationsAgreeWithStandardContainers) {
  const Finished run = Scenario("operations");
  EXPECT_EQ(run.exit_code, 0) << run.err;
}

TEST_P(Library, JoinsKeepTheLeftOrderAndNullsMatchNothing) {
  EXPECT_THAT(Lines(Scenario("joins").out),
              ElementsAre("2:20", "2:30", "3:10", "0:0", "1:0", "2:20", "2:30", "3:10", "2", "3"));
}

TEST_P(Library, RoundsOfJoinsStaySmallAndInOrder) {
  const Finished run = Scenario("rounds");
  EXPECT_EQ(run.exit_code, 0) << run.err;
}

TEST_P(Library, ResultsShareOneScanAndSumExactly) {
  const std::string input =
      dir_.Write("in", R"({"k":"x","a":{"v":1e16}} {"a":{"v":1}} {"k":"y","a":{"v":-1e16}} {"k":"z","a":{"v":1}})");
  const Finished run = Scenario(fmt::format("shared-scan {} {} --split-size 9", input, dir_ / "out/"));
  EXPECT_EQ(run.out, "4 2\n");
  EXPECT_THAT(run.err, HasSubstr(": 4 records"));
  EXPECT_EQ(Shell("cat " + dir_ / "out/*").out, "x\nnone\ny\nz\n");
}

TEST_P(Library, CsvColumnsHaveTheTypesAskedFor) {
  const auto read = [&](const std::string& text, const std::string& options = "") {
    return Scenario(fmt::format("csv {} --split-size 5 {}", dir_.Write("in", text), options));
  };
  EXPECT_EQ(read("name,count,price\n\"a\nb\",2,1.5\n,,3\n").out, "a\nb 300\nnone -300\n");
  EXPECT_EQ(read("Stock\r\nPrice;Name;Count\r\n1.234,5;a;1,000,000\r\n").out, "a 123450000000\n");
  const std::string bad = "name,count,price\na,2,1\nb,2.5,1\nc,1,x\nd,3,1\n";
  EXPECT_THAT(read(bad).err, HasSubstr("in: byte 23 (line 3): \"2.5\" is not a number of the type"));
  EXPECT_EQ(read(bad, "--on-error skip").out, "a 200\nd 300\n");
  EXPECT_THAT(read("name;count;price\na;1;1,234\n").err, HasSubstr("can be read in two ways"));
  const Finished dotted = read("name;count;price;rate\na;1;2.155;0,5\n", "--quiet");
  EXPECT_EQ(dotted.out, "a 215500\n");
  EXPECT_THAT(dotted.err, HasSubstr("decimal_separator"));
  EXPECT_EQ(read("name,count,price\ncaf\xE9,1,2\n", "--encoding latin1").out, "café 200\n");
  EXPECT_THAT(read("name,count,cost\na,1,2\n").err,
              HasSubstr("no column \"price\", but there are \"name, count, cost\""));
}

TEST_P(Library, AnExceptionInAFunctionEndsAllRanksWithOneMessage) {
  const Finished run = Scenario("mistakes throw");
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(run.err, ::testing::EndsWith("user_program: unlucky\n"));
}

TEST_P(Library, WordCount) {
  EXPECT_EQ(Run("examples/word_count", dir_.Write("in", "to be  or\r\n\nnot\tto be")).out, "be 2\nnot 1\nor 1\nto 2\n");
}

TEST_P(Library, TheTextbookMutualFriendsAreThoseOfMusterFriends) {
  Muster("gen graph --users 600 --out " + dir_ / "g");
  const std::string expected = Muster("friends " + dir_ / "g").out;
  EXPECT_GT(expected.size(), 100'000U);
  EXPECT_TRUE(Run("examples/mutual_friends", dir_ / "g").out == expected);
}

TEST_P(Library, PageRankMatchesAPlainLoopAndIsTheSameBits) {
  const std::vector<std::vector<int>> links = {{1, 2, 3}, {2}, {0}, {}, {2, 3}};
  std::vector<double> ranks(5, 0.2);
  for (int round = 0; round < 20; ++round) {
    std::vector<double> next(5, (0.15 + 0.85 * ranks[3]) / 5);
    for (size_t from = 0; from < 5; ++from) {
      for (const int to : links[from]) next[to] += 0.85 * ranks[from] / static_cast<double>(links[from].size());
    }
    ranks = next;
  }
  const std::string input = dir_.Write("g", "0 1\n0 2\n0 3\n1 2\n2 0\n4 2\n4 3\n");
  const std::string out = Run("examples/page_rank", input).out;
  ASSERT_EQ(Lines(out).size(), 5U);
  for (const std::string& line : Lines(out)) EXPECT_NEAR(std::stod(line.substr(2)), ranks[std::stoi(line)], 1e-12);
  EXPECT_EQ(out, Shell(Program("examples/page_rank") + " --threads 1 " + input).out);
}

INSTANTIATE_TEST_SUITE_P(Layouts, Library,
                         ::testing::Values(std::pair(0, "--threads 1"), std::pair(0, "--threads 5 --memory 2M"),
                                           std::pair(3, "--threads 2 --memory 2M")),
                         [](const auto& layout) { return std::to_string(layout.index); });

TEST(LibraryLimits, StatesLargerThanTheBudgetSpill) {
  const TempDir dir;
  const Finished run = Shell(fmt::format("/usr/bin/time -f %M {} large-states --memory 64M --spill {}",
                                         Program("tests/user_program"), dir.path()));
  EXPECT_EQ(run.out, "20000\n");
  EXPECT_THAT(run.err, HasSubstr("spilled to"));
  EXPECT_LT(std::stoi(Lines(run.err).back()), PromisedKib(64));
  EXPECT_THAT(NamesIn(dir.path()), ElementsAre());
}

TEST(LibraryLimits, MistakesAreNamed) {
  const std::string mistakes = Program("tests/user_program") + " mistakes ";
  EXPECT_THAT(Shell(mistakes + "collect --memory 32M").err, HasSubstr("raise --memory, or write() it"));
  EXPECT_THAT(Shell(mistakes + "nest").err, HasSubstr("an action was called inside a function"));
  EXPECT_THAT(Shell(mistakes + "forget").err, HasSubstr("leave muster::later off the last action"));
  EXPECT_THAT(Shell(mistakes + "deep").err, HasSubstr("2,000 steps deep"));
  EXPECT_THAT(Shell(mistakes + "reread").err, HasSubstr("standard input can be read only once"));
  const TempDir dir;
  EXPECT_THAT(Shell(Program("examples/page_rank") + " " + dir.Write("g", "1 2\n3 x\n")).err,
              HasSubstr("g: byte 4 (line 2): \"x\" is not"));
  REQUIRE_MPI();
  EXPECT_THAT(Shell(Launcher(2) + mistakes + "diverge").err, HasSubstr("rank 0 is at reduce but rank 1 at the end"));
}

}  // namespace
}  // namespace muster::testing

// muster friends as users run it.
#include <sstream>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/effort.h"
#include "support/files.h"
#include "support/memcached.h"
#include "support/program.h"

namespace muster::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class KnownGraphs : public ::testing::TestWithParam<int> {
 protected:
  // Returns whether any run spilled.
  static bool ExpectEveryRow(const std::string& options, bool count) {
    bool spilled = false;
    std::istringstream table(ReadFile(DataFile("graphs/expected.tsv")));
    table.ignore(1000, '\n');
    for (std::string file, reading, pairs, mutual, digest; table >> file >> reading >> pairs >> mutual >> digest;) {
      const std::string job = fmt::format("friends {} {} {} ", DataFile("graphs/" + file), options,
                                          reading == "directed" ? "--directed" : "");
      const Finished run = Muster(job + "| sha256sum", GetParam());
      EXPECT_EQ(run.out, digest + "  -\n") << job << run.err;
      spilled |= run.err.find(" spilled to ") != std::string::npos;
      if (!count) continue;
      EXPECT_THAT(Muster(job + "--count", GetParam()).out,
                  HasSubstr(fmt::format("pairs {}\nmutual {}\n", pairs, mutual)));
    }
    return spilled;
  }

  void SetUp() override {
    REQUIRE_DATA();
    REQUIRE_MPI();
  }
};

TEST_P(KnownGraphs, InMemory) { EXPECT_FALSE(ExpectEveryRow("", true)); }

TEST_P(KnownGraphs, SpillingToAFolder) {
  const TempDir dir;
  EXPECT_TRUE(ExpectEveryRow("--memory 1M --threads 2 --spill " + dir.path(), false));
  EXPECT_THAT(NamesIn(dir.path()), ElementsAre());
}

#ifdef MUSTER_WITH_MEMCACHED
TEST_P(KnownGraphs, SpillingToMemcached) {
  const Memcached server;
  EXPECT_TRUE(ExpectEveryRow("--memory 1M --threads 2 --spill " + server.url(), false));
  EXPECT_EQ(server.Statistic("curr_items"), 0U);
}
#endif

INSTANTIATE_TEST_SUITE_P(Ranks, KnownGraphs, ::testing::Values(1, 2, 3, 5));

class Friends : public ::testing::Test {
 protected:
  Finished On(const std::string& edges, const std::string& options = "") {
    return Muster(fmt::format("friends {} {}", dir_.Write("edges", edges), options));
  }

  const TempDir dir_;
};

TEST_F(Friends, PiecesAreReadLikeTheFileThatTheyWereCutFrom) {
  const auto expect_same = [&](const std::string& heading, const std::string& rows, const std::string& options) {
    const Finished whole = On(heading + rows, options);
    EXPECT_GT(Lines(whole.out).size(), 2U) << heading << whole.err;
    Shell(fmt::format("cd {} && rm -f x??; split -l 2 edges", dir_.path()));
    EXPECT_EQ(Muster(fmt::format("friends {} {}", dir_ / "x??", options)).out, whole.out) << heading;
  };
  expect_same("%%MatrixMarket matrix coordinate pattern symmetric\n4 4 4\n", "2 1\n3 1\n3 2\n4 3\n", "--directed");
  expect_same("weight,source,target\n", "9,1,2\n9,2,3\n9,1,3\n9,3,4\n", "");
  expect_same("left,right\n", "ann,bob\n#cy,bob\nann,#cy\ndee,ann\n", "--header");
}

TEST_F(Friends, OptionsNameTheSeparatorAndColumns) {
  EXPECT_EQ(On("x:1:2\nx:2:3\n", "--separator : --columns 2,3").out, "[1, 2]:\n[2, 3]:\n");
}

TEST_F(Friends, WarnsOfAStrayTextId) {
  EXPECT_THAT(On(Repeat("1 2\n", 300) + "total 300\n").err, HasSubstr("integers, but not \"total\""));
}

TEST_F(Friends, CountsWhatItDrops) {
  const Finished run = On("10 9\n9 10\n9 2\n2 10\n7 7\n2 5\n", "--count");
  EXPECT_EQ(run.out, "nodes 4\nedges 4\npairs 4\nmutual 3\ntriangles 1\n");
  EXPECT_THAT(run.err, HasSubstr("dropped 1 repeated row and 1 self loop"));
}

TEST_F(Friends, OneIdThatIsTextMakesAllOfThemSortAsText) {
  EXPECT_EQ(On("10 9\n9 7\n").out, "[7, 9]:\n[9, 10]:\n");
  EXPECT_EQ(On("10 9\n9 007\n").out, "[007, 9]:\n[10, 9]:\n");
}

TEST_F(Friends, CsvKeepsAwkwardIdsAsText) {
  EXPECT_EQ(On("\"a,b\",=c\n=c,d\nd,\"a,b\"\n", "--format csv").out,
            "a,b,count,mutual\n'=c,\"a,b\",1,\"d\"\n'=c,d,1,\"a,b\"\n\"a,b\",d,1,\"'=c\"\n");
}

TEST_F(Friends, SaysWhyThereIsNoAnswer) {
  const Finished one_way = On("1 2\n2 3\n", "--directed --quiet");
  EXPECT_EQ(one_way.out, "");
  EXPECT_THAT(one_way.err, HasSubstr("no two users follow each other"));
  EXPECT_EQ(On("source,target\n", "--count").out, "nodes 0\nedges 0\npairs 0\nmutual 0\ntriangles 0\n");
  EXPECT_EQ(On("1 2\n3 4\n", "--pair 4 1").out, "[1, 4]:\n");
  EXPECT_EQ(On("1 2\n", "--pair 1 5").err, "muster: the graph has no user \"5\"\n");
  EXPECT_EQ(On("1 2\n", "--pair 1").exit_code, 2);
  EXPECT_EQ(On("1 2\n", "--count --suggest 2").exit_code, 2);
}

TEST_F(Friends, PiecesOnSeveralHostsGiveTheWholeGraphsPartsAndReplaceOlderOnes) {
  REQUIRE_MPI();
  const std::string whole = Shell(fmt::format("cd {0}; {1} gen graph --users 2000 --out g; mkdir a b out; touch "
                                              "out/part-00002.txt; split -n l/3 g a/; mv a/ac b; "
                                              "cp a/ab b; gzip a/aa; {1} friends g",
                                              dir_.path(), Program()))
                                .out;
  const auto on_two_hosts = [&](const std::string& options) {
    return Muster(fmt::format("friends {0}/a {2} : -n 1 {1} friends {0}/b {2}", dir_.path(), Program(), options), 1);
  };
  EXPECT_THAT(on_two_hosts("").err, HasSubstr("use --local-inputs"));
  EXPECT_THAT(on_two_hosts("--local-inputs --out " + dir_ / "out/").err, HasSubstr("50,000 records"));
  EXPECT_THAT(NamesIn(dir_ / "out"), ElementsAre("part-00000.txt", "part-00001.txt"));
  EXPECT_TRUE(Shell("cat " + dir_ / "out/*").out == whole);
}

TEST_F(Friends, AnUnusableSpillFolderOnOneRankEndsAll) {
  REQUIRE_MPI();
  const std::string job = fmt::format("friends {} --out {}", dir_.Write("edges", "1 2\n"), dir_ / "out");
  const Finished run = Muster(fmt::format("{0} : -n 1 {1} {0} --spill {2}", job, Program(), dir_ / "absent"), 3);
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(Lines(run.err), ElementsAre(HasSubstr("cannot spill to")));
  EXPECT_THAT(NamesIn(dir_.path()), ElementsAre("edges"));
}

// Two users are friends with each other and with everyone: their lists, and their line, exceed the budget. No file,
// the spill file included, may pass 500 MB.
TEST_F(Friends, HubsBeyondTheBudgetStayWithinIt) {
  const Finished run =
      Shell(fmt::format("cd {}; ulimit -f 500000; (echo 0 1; seq -f '0 %.0f' 2 1500000; seq -f '%.0f 1' 2 1500000) >g; "
                        "/usr/bin/time -o peak -f %M {} friends g --memory 8M --threads 2 --out lines; cat peak; wc "
                        "-lw <lines; tail -1 lines",
                        dir_.path(), Program()));
  std::istringstream out(run.out);
  std::array<uint64_t, 3> figures{};
  out >> figures[0] >> figures[1] >> figures[2];
  EXPECT_LT(static_cast<int64_t>(figures[0]), PromisedKib(8));
  EXPECT_EQ(figures[1], 2 * 1'499'999U + 1);
  EXPECT_EQ(figures[2], 3 * 2 * 1'499'999U + 2 + 1'499'999);
  EXPECT_THAT(run.out, HasSubstr("[1, 1500000]: 0\n"));
  EXPECT_THAT(run.err, HasSubstr(" spilled to "));
}

}  // namespace
}  // namespace muster::testing

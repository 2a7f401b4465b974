// Faults that users of similar tools have met, each as a small input with its right result.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sql/in_process.h"
#include "support/program.h"

namespace muster::testing {
namespace {

using ::testing::HasSubstr;

class KnownFaults : public ::testing::Test {
 protected:
  // At 1, 2, 3, 5 and 8 workers. Tiny inputs are read at every split size.
  void Expect(const std::string& contents, const std::string& query, const std::string& expected) const {
    dir_.Write("f", contents);
    const bool tiny = contents.size() < 100;
    for (const Layout& layout : LayoutsOf(kAwkwardLayouts)) {
      for (uint64_t split = tiny ? 1 : 4099; split <= (tiny ? contents.size() + 1 : 4099); ++split) {
        const Answer answer = Ask(query, layout, split);
        ASSERT_EQ(answer.failure + answer.csv, expected) << layout << ", splits of " << split;
      }
    }
  }
  void ExpectTotals(const std::string& contents, int count, int sum, const std::string& from = "'f'") const {
    Expect(contents, "SELECT count(*) AS n, sum(v) AS s FROM " + from, fmt::format("n,s\n{},{}\n", count, sum));
  }

  // Whether what comes late in the file really lay beyond the sample.
  static bool StartsAgain(const std::string& query) {
    return Muster("sql \"" + query + "\"").err.find("started again") != std::string::npos;
  }

  static std::string Numbers(const char* pattern, int first, int last) {
    std::string text;
    for (int i = first; i <= last; ++i) text += fmt::format(fmt::runtime(pattern), i);
    return text;
  }

  const WorkingDir dir_;
};

TEST_F(KnownFaults, SplitsRespectQuotes) {
  ExpectTotals("k,v\n\"x\ny\",1\nz,2\n", 2, 3);
  ExpectTotals("k,v\n\"p\n7,7\n8,8\nq\",1\nr,2\n", 2, 3);
  ExpectTotals("k,v\n3\" nail,1\nbolt,2\n5\" nail,4\n", 3, 7);
}

TEST_F(KnownFaults, NoRowIsLost) {
  const std::string rows = "k\tv" + Numbers("\nx\t{}", 1, 999);
  ExpectTotals(rows, 999, 499'500);
  ExpectTotals(rows + "\n", 999, 499'500);
  dir_.Write("f0", "");
  for (int i = 2; i <= 5; ++i) dir_.Write(fmt::format("f{}", i), fmt::format("{{\"v\":{}}}", i));
  ExpectTotals("{\"v\":1}", 5, 15, "'f*'");
}

TEST_F(KnownFaults, AByteOrderMarkIsNoPartOfAName) {
  for (const std::string text : {"\xEF\xBB\xBF\"id\",v\n1,5\n", "\xEF\xBB\xBF{\"id\":1,\"v\":5}"}) {
    dir_.Write("f2", text);
    Expect(text, "SELECT sum(id) AS ids, sum(v) AS s FROM 'f*'", "ids,s\n2,10\n");
  }
}

TEST_F(KnownFaults, JsonIsSplitInAnyLayout) {
  ExpectTotals(R"({"note":"},{","rows":[{"v":1},{"v":2,"s":"]\\"}],"end":0})", 2, 3);
  ExpectTotals(R"([{"a":[{"v":9},{"v":9}],"v":1},{"a":[],"v":2}])", 2, 3);
}

TEST_F(KnownFaults, ALongRecordIsReadOrTheAdviceWorks) {
  dir_.Write("f", "{\"v\":1}\n{\"s\":\"" + std::string(40 * kMiB, 'x') + "\",\"v\":2}\n{\"v\":3}\n");
  const std::string query = "SELECT sum(v) AS s FROM 'f'";
  const std::string failure = Ask(query, {.memory = 64 * kMiB}).failure;
  ASSERT_THAT(failure, HasSubstr("f: byte 8: the record here is 40.0 MiB"));
  EXPECT_EQ(Ask(query, {.memory = std::stoull(failure.substr(failure.find("--memory ") + 9)) * kMiB}).csv, "s\n6\n");
}

TEST_F(KnownFaults, IntegersNeverPassThroughDoubles) {
  const std::string ids = "9007199254740992\n9007199254740993\n18446744073709551615\n";
  Expect("id\n" + ids, "SELECT id FROM 'f' GROUP BY id", "id\n" + ids);
  Expect(R"({"id":9007199254740992}{"id":9007199254740993}{"id":18446744073709551615})",
         "SELECT id FROM 'f' GROUP BY id", "id\n" + ids);
}

TEST_F(KnownFaults, AKeyThatComesLateIsFound) {
  const std::string lines = Repeat("{\"a\":1}\n", 100'000) + "{\"a\":1,\"b\":7}\n";
  Expect(lines, "SELECT count(b) AS n, sum(b) AS s FROM 'f'", "n,s\n1,7\n");
  Expect(lines, "SELECT DISTINCT * FROM 'f'", "a,b\n1,7\n1,\n");
  EXPECT_TRUE(StartsAgain("SELECT DISTINCT * FROM 'f'"));
  Expect(lines, "SELECT b FROM 'f' LIMIT 1", "b\n\n");
  EXPECT_THAT(Ask("SELECT c FROM 'f'").failure, HasSubstr("no record has c"));
}

TEST_F(KnownFaults, ATypeThatChangesLateWidens) {
  const std::string query = "SELECT code, count(*) AS n FROM 'f' GROUP BY code";
  Expect("code\n" + Repeat("007\n", 50'000) + "7\nX7\n", query, "code,n\n007,50000\n7,1\nX7,1\n");
  const auto expect_widened = [&](const std::string& contents, const std::string& expected) {
    Expect(contents, query, expected);
    EXPECT_TRUE(StartsAgain(query)) << expected;
  };
  expect_widened("code\n" + Repeat("7\n", 300'000) + "007\nX7\n", "code,n\n007,1\n7,300000\nX7,1\n");
  expect_widened("code\n" + Repeat("7\n", 300'000) + "0.5\n", "code,n\n0.5,1\n7.0,300000\n");
  expect_widened("code;x\n" + Repeat("1;0\n", 200'000) + "0,5;0\n", "code,n\n0.5,1\n1.0,200000\n");
  expect_widened(Repeat("{\"code\":7}\n", 100'000) + "{\"code\":\"X7\"}", "code,n\n7,100000\nX7,1\n");
}

TEST_F(KnownFaults, SumsDoNotDependOnTheirOrder) {
  Expect("v\n1e16\n1\n-1e16\n1\n", "SELECT sum(v) AS s FROM 'f'", "s\n2.0\n");
}

TEST_F(KnownFaults, AVarianceThatOverflowsIsAnError) {
  dir_.Write("f", "v\n1e154\n-1e154\n");
  EXPECT_THAT(Ask("SELECT stddev(v) FROM 'f'").failure, HasSubstr("overflows DOUBLE"));
  Expect("v\ninf\n1\n", "SELECT stddev(v) AS s FROM 'f'", "s\nnan\n");
}

TEST_F(KnownFaults, OfARepeatedKeyTheFirstCountsHoweverManyAreWanted) {
  const std::string record = "{" + Numbers(R"("c{0}":{{"x":1}},"c{0}":{{"y":2}},)", 0, 69) + R"("z":0})";
  Expect(record + record, "SELECT coalesce(" + Numbers("c{}.y, ", 0, 69) + "z) AS y FROM 'f'", "y\n0\n0\n");
}

TEST_F(KnownFaults, EveryGzipMemberIsRead) {
  const std::string members = Gzip("v\n1\n2") + Gzip("0\n3\n");
  Expect(members, "SELECT v FROM 'f'", "v\n1\n20\n3\n");
  dir_.Write("f", members.substr(0, members.size() - 4));
  EXPECT_THAT(Ask("SELECT v FROM 'f'").failure, HasSubstr("f: byte "));
  ExpectTotals(Gzip(Repeat("{\"v\":1}\n", 1'000'000)), 1'000'000, 1'000'000);
}

TEST_F(KnownFaults, LargeStatesSpill) {
  dir_.Write("f", "k,v\n" + Numbers("{},a\n", 1, 20'000) + Numbers("{},b\n", 1, 20'000));
  const Answer answer =
      Ask("SELECT count(*) AS n FROM (SELECT max(repeat(v, 10000)) AS most FROM 'f' GROUP BY k) WHERE most = "
          "repeat('b', 10000)",
          {.threads = 2, .memory = 64 * kMiB, .spill = dir_.path().c_str()});
  EXPECT_EQ(answer.csv, "n\n20000\n");
  EXPECT_GT(answer.Total(&Counters::spilled_bytes), 100 * kMiB);
  EXPECT_THAT(NamesIn(dir_.path()), ::testing::ElementsAre("f"));
}

TEST_F(KnownFaults, WorkersMayHaveNothing) {
  Expect("v\n2\n1\n", "SELECT v FROM 'f' ORDER BY v", "v\n1\n2\n");
  Expect("v\n", "SELECT count(*) AS n FROM 'f'; SELECT v FROM 'f' GROUP BY v", "n\n0\n\nv\n");
}

// One worker reads all of the left side, which is one split. Each pair then goes to the window under a long key, so
// what a worker sends tells how many pairs it made. Only dealing out the hot key's rows can make that even.
TEST_F(KnownFaults, TheRowsOfAHotKeyAreJoinedOnAllWorkers) {
  dir_.Write("right", "k,v\n0,-1\n" + Numbers("{0},{0}\n", 0, 1000));
  const std::string left = "k,w\n" + Numbers("0,{}\n", 1, 9000) + Numbers("{},1\n", 1, 1000);
  Expect(left, "SELECT count(*) AS n FROM 'f' JOIN 'right' USING (k)", "n\n19000\n");
  const auto skew = [&](uint64_t memory) {
    const Answer answer =
        Ask("SELECT sum(one) AS n FROM (SELECT row_number() OVER (PARTITION BY repeat(w || ':' || v, 100)) AS one "
            "FROM 'f' JOIN 'right' USING (k))",
            {4, 1, memory}, left.size());
    EXPECT_EQ(answer.failure + answer.csv, "n\n19000\n");
    const uint64_t most = std::ranges::max(answer.counters, {}, &Counters::shuffled_bytes).shuffled_bytes;
    return 4 * static_cast<double>(most) / static_cast<double>(answer.Total(&Counters::shuffled_bytes));
  };
  EXPECT_LT(skew(256 * kKiB), 1.5);
  EXPECT_GT(skew(256 * kMiB), 3) << "with room to broadcast the right side, the left stays with its reader";
}

TEST_F(KnownFaults, RowsWithNullKeysAreNotShuffledToAJoin) {
  dir_.Write("right", "k,v\n,1\n" + Numbers("{},1\n", 1, 100) + Numbers("-{},1\n", 1, 500));
  const std::string wide(200, 'w');
  const auto left = [&](const std::string& key) {
    return "k,w\n" + Repeat(key + "," + wide + "\n", 900) + Numbers("{},w\n", 1, 100);
  };
  ExpectTotals(left(""), 100, 100, "'f' JOIN 'right' USING (k)");
  ExpectTotals(left(""), 1000, 100, "'f' LEFT JOIN 'right' USING (k)");
  const auto shuffled = [&](const std::string& key) {
    dir_.Write("f", left(key));
    const Answer answer = Ask("SELECT count(w) AS n FROM 'f' LEFT JOIN 'right' USING (k)", {4, 1, 16 * kKiB});
    EXPECT_EQ(answer.failure + answer.csv, "n\n1000\n");
    return answer.Total(&Counters::shuffled_bytes);
  };
  EXPECT_GT(shuffled("0"), 900 * wide.size() / 2) << "the budget must be too small to broadcast the right side";
  EXPECT_LT(shuffled(""), 900 * wide.size() / 10);
}

TEST_F(KnownFaults, ASelfJoinThroughTheExchangeEndsEveryTime) {
  const std::string wide(200, 'w');
  dir_.Write("f", "k,w\n" + Numbers(("{}," + wide + "\n").c_str(), 1, 100));
  for (int run = 0; run < 50; ++run) {
    const Answer answer = Ask("SELECT count(a.w) AS n FROM 'f' a JOIN 'f' b USING (k)", {4, 2, 32 * kKiB, 64});
    ASSERT_EQ(answer.failure + answer.csv, "n\n100\n");
    ASSERT_GT(answer.Total(&Counters::shuffled_bytes), 100 * wide.size() / 2) << "the left side must travel";
  }
}

// Every operator, on enough rows to spill under the tiny budgets.
TEST_F(KnownFaults, SpillingChangesNoByte) {
  std::string table = "id,k,x,t\n";
  for (int i = 0; i < 12'000; ++i)
    table += fmt::format("{},{},{}e-3,t{}\n", i, i * 7919 % 3001, i * 37 % 1009, i * i % 5003);
  dir_.Write("f", table);
  for (const char* query : {
           "SELECT k, sum(x), max(t), count(DISTINCT t), median(x), string_agg(t ORDER BY x) FROM 'f' GROUP BY k",
           "SELECT a.id, b.t FROM 'f' a LEFT JOIN 'f' b ON a.id = b.k WHERE a.t IN (SELECT t FROM 'f' WHERE x > 0.5)",
           "SELECT id, rank() OVER (ORDER BY x), sum(x) OVER (PARTITION BY k % 2), lag(t) OVER (PARTITION BY k) FROM "
           "'f'",
           "SELECT DISTINCT t, k FROM 'f' ORDER BY t DESC LIMIT 9000 OFFSET 5",
       }) {
    const std::string expected = Ask(query).csv;
    ASSERT_GT(Lines(expected).size(), 3000U) << query;
    for (const Layout& layout : {kHarshLayouts[4], kHarshLayouts[5], Layout{3, 2, 128 * kKiB, 4096}}) {
      const Answer answer = Ask(query, layout, 5000);
      EXPECT_TRUE(answer.csv == expected) << query << " on " << layout << answer.failure;
      EXPECT_GT(answer.Total(&Counters::spilled_bytes), 0U) << query << " on " << layout;
    }
  }
}

}  // namespace
}  // namespace muster::testing

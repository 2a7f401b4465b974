// Scripts at and past the manual's limits, and relations that outgrow their memory.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sql/in_process.h"
#include "sql/spelling.h"
#include "support/effort.h"

namespace muster::testing {
namespace {

using ::testing::HasSubstr;

class LargeScripts : public ::testing::Test {
 protected:
  static std::string Result(const std::string& script) {
    const Answer answer = Ask(script, {1, 2});
    return answer.failure + answer.csv;
  }

  const WorkingDir dir_;
};

TEST_F(LargeScripts, ThousandsOfUnionsValuesAndColumns) {
  const auto select = [](int i) { return fmt::format("SELECT {} AS a", i); };
  EXPECT_EQ(Result("SELECT sum(a) AS s FROM (" + ListOf(2000, " UNION ALL ", select) + ")"), "s\n1999000\n");
  const auto row = [](int i) { return fmt::format("({0}, 'x{0}')", i); };
  EXPECT_EQ(Result("SELECT max(col0) AS m FROM (VALUES " + ListOf(20'000, ",", row) + ")"), "m\n19999\n");
  dir_.Write("wide.csv",
             ListOf(12'000, ",", [](int i) { return fmt::format("c{}", i); }) + "\n" + Repeat("1,", 11'999) + "1\n");
  EXPECT_EQ(Lines(Result("DESCRIBE 'wide.csv'")).size(), 12'001U);
}

// More than fit one thread's stack, if each were to call the next.
TEST_F(LargeScripts, AChainOfHundredsOfJoins) {
  dir_.Write("t.csv", "a,b\n1,2\n2,3\n3,1\n");
  const auto join = [](int i) { return fmt::format("LEFT JOIN 't.csv' t{} ON t{}.b = t{}.a", i + 1, i, i + 1); };
  EXPECT_EQ(Result("SELECT t400.a FROM 't.csv' t0 " + ListOf(400, " ", join)), "a\n2\n3\n1\n");
}

TEST_F(LargeScripts, WhatIsPastALimitIsRefused) {
  const auto doubling = [](int i) { return fmt::format(", c{} AS (FROM c{} UNION FROM c{})", i + 1, i, i); };
  const auto nesting = [](int i) { return fmt::format("CREATE VIEW v{} AS FROM v{};", i + 1, i); };
  for (const auto& [script, limit] : std::vector<std::pair<std::string, std::string>>{
           {"SELECT 1" + Repeat(" ", 1 << 20), "over 1 MiB"},
           {"SELECT " + Repeat("(", 101) + "1" + Repeat(")", 101), "over 100 deep"},
           {"SELECT 1" + Repeat(" + 1", 1001), "over 1,000 deep"},
           {"SELECT " + Repeat("NOT ", 100'000) + "true", "over 1,000 deep"},
           {"FROM range(1)" + Repeat(", range(1)", 1001), "over 1,000 tables"},
           {"WITH c0 AS (SELECT 1)" + ListOf(30, "", doubling) + " FROM c30", "over 10,000 subqueries"},
           {"CREATE VIEW v0 AS SELECT 1;" + ListOf(210, "", nesting), "over 200 deep"},
           {"SELECT 1 FROM range(1) GROUP BY CUBE (range" + Repeat(", range", 8) + ")", "over 256 grouping sets"},
           {"PIVOT range(2001) ON range", "over 2,000 columns"}})
    EXPECT_THAT(Result(script).substr(0, 300), HasSubstr(limit));
}

class Spilling : public ::testing::TestWithParam<const char*> {};

TEST_P(Spilling, ChangesNoByte) {
  const WorkingDir dir;
  dir.Write("t.csv", "id,k,v\n" + ListOf(6000, "", [](int i) {
                       return fmt::format("{},{},value-{}\n", i, i % 3, i * 7919 % 4001);
                     }));
  const std::string script = std::string("CREATE VIEW t AS FROM 't.csv';") + GetParam();
  const Answer roomy = Ask(script);
  ASSERT_GT(Lines(roomy.csv).size(), 1U) << roomy.failure;
  ASSERT_EQ(roomy.Total(&Counters::spilled_bytes), 0U);
  for (const Layout layout : {Layout{1, 2, 64 * kKiB}, Layout{3, 1, 32 * kKiB}}) {
    const Answer tight = Ask(script, layout, 4096);
    EXPECT_TRUE(tight.csv == roomy.csv) << tight.failure << layout;
    EXPECT_GT(tight.Total(&Counters::spilled_bytes), 0U) << layout;
  }
}

// Each ends in an aggregate, so that it is not the result that spills.
INSTANTIATE_TEST_SUITE_P(
    Sql, Spilling,
    ::testing::Values(
        "SELECT count(*), max(a.v || b.v) FROM t a FULL JOIN t b ON a.id = b.id + 3000",
        "SELECT sum(id) FROM t a ANTI JOIN t b ON a.v = b.v AND a.id < b.id",
        "SELECT sum(b.id), max(b.v) FROM t a ASOF JOIN t b ON a.k = b.k AND a.id > b.id",
        "SELECT count(*), max(v) FROM (SELECT v FROM t EXCEPT ALL SELECT v FROM t WHERE k = 0)",
        "SELECT count(*), sum(n) FROM (SELECT count(*) AS n FROM t GROUP BY CUBE (k, v))",
        "SELECT sum(COLUMNS('^[0-2]')) FROM (PIVOT t ON k USING sum(id) GROUP BY v)",
        "SELECT sum(s), min(m) FROM (SELECT sum(id) OVER w AS s, max(v) OVER w AS m FROM t "
        "WINDOW w AS (ORDER BY v, id ROWS BETWEEN 4000 PRECEDING AND 5 FOLLOWING))",
        "SELECT sum(id) FROM t a WHERE id < (SELECT max(id) FROM t b WHERE a.v = b.v AND b.k <> a.k)",
        "WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT id FROM t, r WHERE id // 8 = n) SELECT count(*), sum(n) FROM r",
        "CREATE TABLE u AS FROM t; SELECT max(v), count(*) FROM u"));

TEST(Sample, IsTheSameOnAnyLayoutAndChangesWithItsSeed) {
  const WorkingDir dir;
  dir.Write("t.csv", "id\n" + ListOf(10'000, "", [](int i) { return fmt::format("{}\n", i); }));
  for (const auto& [size, least, most] : {std::tuple{"100 ROWS", 100U, 100U}, {"10%", 850U, 1150U}}) {
    const std::string query = std::string("FROM 't.csv' USING SAMPLE ") + size;
    const std::vector<std::string> rows = Lines(Ask(query).csv);
    ASSERT_GE(rows.size() - 1, least);
    EXPECT_LE(rows.size() - 1, most);
    EXPECT_NEAR(std::stoi(rows[rows.size() / 2]), 5000, 1500);
    for (const Layout& layout : kAwkwardLayouts) EXPECT_EQ(Lines(Ask(query, layout, 999).csv), rows) << layout;
    EXPECT_NE(Lines(Ask(query + " REPEATABLE (7)").csv), rows);
  }
}

TEST(Stars, OfAnObjectHaveTheKeysThatComeLate) {
  const WorkingDir dir;
  dir.Write("t.json", Repeat("{\"o\":{\"a\":1}}\n", 60'000) + R"({"o":{"a":2,"b":3}})");
  const Answer answer = Ask("SELECT o.* FROM 't.json' WHERE o.a = 2", {2, 1});
  EXPECT_EQ(answer.failure + answer.csv, "a,b\n2,3\n");
}

}  // namespace
}  // namespace muster::testing

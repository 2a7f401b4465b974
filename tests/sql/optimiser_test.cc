// What the optimiser makes of a query. That it changes no result is for the oracle to show.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/random.h"
#include "sql/in_process.h"
#include "sql/spelling.h"

namespace muster::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

class Optimiser : public ::testing::Test {
 protected:
  Optimiser() {
    dir_.Write("sales.csv", "id,shop,item,n\n" + ListOf(20'000, "", [](int i) {
                              return fmt::format("{},{},{},{}\n", i, i % 100, i % 1000, i % 7);
                            }));
    dir_.Write("items.csv", "code,kind\n" + ListOf(1000, "", [](int i) { return fmt::format("{},k{}\n", i, i % 50); }));
    dir_.Write("shops.csv", "no,town\n" + ListOf(100, "", [](int i) { return fmt::format("{},t{}\n", i, i % 2); }));
  }

  static std::string PlanOf(const std::string& query, const Layout& layout = {}) {
    const Answer answer = Ask("EXPLAIN " + query, layout);
    return answer.failure + answer.csv;
  }

  const WorkingDir dir_;
};

TEST_F(Optimiser, FiltersGoToTheScansAndTheMostSelectiveJoinComesFirst) {
  std::array<std::string, 3> tables = {"'items.csv'", "'sales.csv'", "'shops.csv'"};
  do {
    const std::string query =
        fmt::format("SELECT sum(n) FROM {}, {}, {} WHERE shop = no AND item = code AND kind = 'k1' AND town = 't1'",
                    tables[0], tables[1], tables[2]);
    for (const Layout layout : {Layout{1, 1}, Layout{3, 2, 64 * kKiB}}) {
      EXPECT_EQ(PlanOf(query, layout), R"(output sum(n)
  aggregate sum(n)
    inner join on shop = no
      inner join on item = code
        scan sales.csv as CSV: shop BIGINT, item BIGINT, n BIGINT
        filter (kind = 'k1')
          scan items.csv as CSV: code BIGINT, kind VARCHAR
      filter (town = 't1')
        scan shops.csv as CSV: no BIGINT, town VARCHAR
)") << query;
    }
  } while (std::ranges::next_permutation(tables).found);
}

TEST_F(Optimiser, AnEqualityInEveryBranchOfAnOrIsAKey) {
  const std::string query =
      "SELECT count(*) FROM 'sales.csv', 'items.csv' WHERE item = code AND kind = 'k1' AND n = 1 OR item = code AND "
      "kind = 'k2' AND n = 2";
  EXPECT_THAT(PlanOf(query), AllOf(HasSubstr("join on item = code"), HasSubstr("filter ((n = 1) OR (n = 2))")));
  EXPECT_THAT(Ask("PRAGMA disable_optimizer; EXPLAIN " + query).csv, HasSubstr("cross join"));
}

TEST_F(Optimiser, SubqueriesBecomeJoins) {
  EXPECT_THAT(PlanOf("FROM 'sales.csv' WHERE EXISTS (FROM 'items.csv' WHERE code = item AND kind = 'k1')"),
              HasSubstr("semi join on item = code"));
  EXPECT_THAT(PlanOf("FROM 'sales.csv' a WHERE n > (SELECT min(n) FROM 'sales.csv' b WHERE a.shop = b.shop)"),
              AllOf(HasSubstr("aggregate min(n) by shop"), Not(HasSubstr("cross join"))));
  EXPECT_THAT(PlanOf("FROM 'sales.csv' a WHERE EXISTS (FROM 'sales.csv' b WHERE b.item > a.item)"),
              AllOf(HasSubstr("aggregate max(item)"), Not(HasSubstr("cross join"))));
}

TEST_F(Optimiser, AWindowKnowsIfOnlyItsTopRowsAreUsed) {
  const std::string query = "FROM 'sales.csv' QUALIFY row_number() OVER (PARTITION BY shop ORDER BY n) ";
  EXPECT_THAT(PlanOf(query + "<= 3"), HasSubstr("for the top 3"));
  EXPECT_THAT(PlanOf(query + "> 3"), AllOf(HasSubstr("window"), Not(HasSubstr("for the top"))));
}

TEST_F(Optimiser, OnlyALargeCrossProductGetsAWarning) {
  EXPECT_THAT(Ask("EXPLAIN FROM 'sales.csv', 'items.csv'").warnings,
              HasSubstr("cross product of about 20,000 rows by 1,000"));
  EXPECT_EQ(Ask("EXPLAIN FROM 'shops.csv', 'items.csv'").warnings, "");
  EXPECT_EQ(Ask("EXPLAIN FROM 'sales.csv', 'items.csv' WHERE item = code").warnings, "");
}

TEST_F(Optimiser, ACastStaysBehindWhatGuardsIt) {
  dir_.Write("mixed.csv", "code,v\n1,10\n2,20\n-1,none\n");
  const Answer answer =
      Ask("SELECT count(*) AS n FROM (SELECT v FROM 'mixed.csv' JOIN 'items.csv' USING (code)) WHERE v::BIGINT > 10");
  EXPECT_EQ(answer.failure + answer.csv, "n\n1\n");
}

TEST_F(Optimiser, ExplainAnalyzeCountsTheRowsAndTheSpillOfEachStep) {
  const std::string query = "EXPLAIN ANALYZE SELECT id, count(*) FROM 'sales.csv' WHERE n = 0 GROUP BY id, item";
  EXPECT_THAT(Ask(query, {3, 1}).csv,
              AllOf(ContainsRegex("2,858 +[0-9.]+ +- +aggregate"), ContainsRegex("2,858 +[0-9.]+ +- +filter"),
                    ContainsRegex("20,000 +[0-9.]+ +- +scan")));
  EXPECT_THAT(Ask(query, {1, 2, 32 * kKiB}).csv, ContainsRegex("2,858 +[0-9.]+ +[0-9.]+ KiB +aggregate"));
}

TEST_F(Optimiser, DozensOfSmallTablesJoinInAnyOrderWithNoCrossProduct) {
  constexpr int kTables = 64;
  std::vector<int> order(kTables);
  Random random(1);
  for (int i = 0; i < kTables; ++i) {
    dir_.Write(fmt::format("t{}.csv", i), fmt::format("a{0},b{0}\n", i) + ListOf(10, "", [](int row) {
                                            return fmt::format("{},{}\n", row, (row + 1) % 10);
                                          }));
    order[i] = i;
    std::swap(order[i], order[random.Below(i + 1)]);
  }
  const std::string query =
      fmt::format("SELECT a63 FROM {} WHERE a0 = 4 AND {}",
                  ListOf(kTables, ",", [&](int i) { return fmt::format("'t{}.csv'", order[i]); }),
                  ListOf(kTables - 1, " AND ", [](int i) { return fmt::format("b{} = a{}", i, i + 1); }));
  ASSERT_THAT(PlanOf(query), Not(HasSubstr("cross join")));
  EXPECT_EQ(Ask(query, {3, 1}).csv, "a63\n7\n");
}

}  // namespace
}  // namespace muster::testing

// Queries that are large in one way or another stay within --memory and 32 MiB.
#include "sql/spelling.h"
#include "support/effort.h"
#include "support/in_folder.h"

namespace muster::testing {
namespace {

using ::testing::HasSubstr;

class SqlMemory : public ShellInFolder {
 protected:
  Finished Sql(const std::string& script, int budget_mib) const {
    const Finished run = Sh(fmt::format("/usr/bin/time -qo peak -f %M muster sql -f {} --threads 2 --memory {}M",
                                        dir_.Write("script.sql", script), budget_mib));
    EXPECT_LT(std::stoi(Contents("peak")), PromisedKib(budget_mib)) << script.substr(0, 100);
    return run;
  }
};

TEST_F(SqlMemory, ManyAggregatesShareTheBudget) {
  const int groups = kSanitized ? 5000 : 100'000;
  Sh(fmt::format("(echo k; seq {}) > t.csv", groups));
  const std::string branches = ListOf(80, " UNION ALL ", [](int i) {
    return fmt::format("SELECT k + {} AS k, count(*) AS n FROM 't.csv' GROUP BY 1", i);
  });
  for (const int budget_mib : {16, 32}) {
    EXPECT_EQ(Sql("SELECT sum(n) AS n, max(k) AS k FROM (" + branches + ")", budget_mib).out,
              fmt::format("n,k\n{},{}\n", 80 * groups, groups + 79));
  }
}

TEST_F(SqlMemory, LongListsAfterIn) {
  Sh("(echo k,t; seq 20000 | sed 's/.*/&,t&/') > t.csv");
  const auto count = [&](const std::string& column, const std::string& list) {
    return Sql("SELECT count(*) AS n FROM 't.csv' WHERE " + column + " IN (" + list + ")", 32).out;
  };
  EXPECT_EQ(count("k", ListOf(300'000, ",", [](int i) { return std::to_string(i % 100); })), "n\n99\n");
  EXPECT_EQ(count("k", ListOf(140'000, ",", [](int i) { return std::to_string(2 * i); })), "n\n10000\n");
  EXPECT_EQ(count("k", ListOf(100'000, ",", [](int i) { return fmt::format("'{}'", 4 * i); })), "n\n5000\n");
  EXPECT_EQ(count("t", ListOf(100'000, ",", [](int i) { return fmt::format("'t{}'", 5 * i); }) + ",'O''Neill'"),
            "n\n4000\n");
  EXPECT_EQ(count("k / 2", ListOf(100'000, ",", [](int i) { return fmt::format("{}.5", i); }) + ",NULL"), "n\n10000\n");
  EXPECT_EQ(count("5000", ListOf(3000, ", ", [](int i) { return fmt::format("k + {}", i); })), "n\n3000\n");
}

TEST_F(SqlMemory, LongFieldsThatGrow) {
  dir_.Write("t.csv", "t\n" + Repeat(std::string(1'000'000, 'a') + "\n", 20));
  const auto total = [&](const std::string& text, int budget_mib) {
    return Sql("SELECT sum(strlen(" + text + ")) AS n FROM 't.csv'", budget_mib);
  };
  const std::string tenfold = ListOf(10, " || ", [](int) { return "t"; });
  EXPECT_EQ(total("t || t", 32).out, "n\n40000000\n");
  EXPECT_EQ(total(tenfold, 512).out, "n\n200000000\n");
  const std::string hundred(100, 'b');
  for (const std::string& text :
       {tenfold, "replace(t, 'a', '" + hundred + "')", "regexp_replace(t, 'a', '" + hundred + "', 'g')",
        "array_to_string(string_split(left(t, 500000), ''), '" + hundred + "')"}) {
    EXPECT_THAT(total(text, 32).err, HasSubstr("exceeds 4.0 MiB, the limit for this budget; raise --memory")) << text;
  }
}

TEST_F(SqlMemory, ThousandsOfColumns) {
  const auto row = [](auto spell) { return ListOf(2000, ",", spell) + "\n"; };
  const std::string table =
      row([](int i) { return fmt::format("c{}", i); }) +
      Repeat(row([](int i) { return fmt::format("{}{}", i % 2 == 0 ? "" : "t", i); }), kSanitized ? 300 : 3000);
  dir_.Write("t.csv", table);
  EXPECT_TRUE(Sql("SELECT * FROM 't.csv'", 32).out == table);
  EXPECT_TRUE(Sql("SELECT * FROM 't.csv' ORDER BY c2", 32).out == table);
  EXPECT_EQ(Lines(Sql("SELECT DISTINCT * FROM 't.csv'", 32).out).size(), 2U);
}

TEST_F(SqlMemory, AFolderOfManyFiles) {
  const int files = kSanitized ? 2000 : 50'000;
  Sh(fmt::format("mkdir in; seq {} | awk '{{ f = \"in/part-\" $1 \".csv\"; print \"k\\n\" $1 > f; close(f) }}'",
                 files));
  EXPECT_EQ(Sql("SELECT count(*) AS n, max(k) AS k FROM 'in'", 16).out, fmt::format("n,k\n{0},{0}\n", files));
}

}  // namespace
}  // namespace muster::testing

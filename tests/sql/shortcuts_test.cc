// Each way of doing less work gives the plain way's result, and is really taken.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/random.h"
#include "sql/in_process.h"
#include "sql/spelling.h"

namespace muster::testing {
namespace {

class Shortcuts : public ::testing::Test {
 protected:
  const WorkingDir dir_;
};

// The lines inside the quotes look like rows, and whole splits lie among them.
TEST_F(Shortcuts, AWrongGuessVoidsWhatWasMadeOfIt) {
  const std::string table = "k,v\n" + Repeat("a,1\n", 200'000) + "\"" + Repeat("7,7\n", 50'000) + "\",1\nb,1\n";
  dir_.Write("f.csv", table);
  // Whether a split is dealt before the one above it is settled is a matter of timing.
  int read_twice = 0;
  for (int run = 0; run < 100 && read_twice < 3; ++run) {
    const Layout layout = run % 2 == 0 ? Layout{1, 3} : Layout{3, 1};
    const Answer answer = Ask("SELECT sum(v) AS s FROM 'f.csv'", layout, 4099);
    ASSERT_EQ(answer.failure + answer.csv, "s\n200002\n");
    ASSERT_EQ(answer.Total(&Counters::records), 200'002U);
    read_twice += answer.Total(&Counters::bytes) > table.size() ? 1 : 0;
    ASSERT_EQ(Ask("COPY (SELECT * FROM 'f.csv') TO 'copy.csv'", layout, 4099).failure, "");
    ASSERT_TRUE(ReadFile("copy.csv") == table);
  }
  EXPECT_EQ(read_twice, 3);
}

TEST_F(Shortcuts, RowsThatWereWrittenBeforeATypeWidenedAreTakenBack) {
  dir_.Write("f.csv", "v\n" + Repeat("1000000\n", 300'000) + "0.5\n");
  const Answer answer = Ask("COPY (SELECT v FROM 'f.csv' WHERE v / 1 = v) TO 'copy.csv'", {1, 2});
  EXPECT_THAT(answer.notes, ::testing::HasSubstr("started again"));
  EXPECT_TRUE(ReadFile("copy.csv") == "v\n" + Repeat("1000000.0\n", 300'000) + "0.5\n");
}

TEST_F(Shortcuts, RowsThatCannotRankHighAreNotSorted) {
  Random random(1);
  dir_.Write("f.csv", "id,k,x,n,t\n" + ListOf(20'000, "", [&](int id) {
                        const auto or_null = [&](const std::string& text) { return random.Percent(2) ? "" : text; };
                        return fmt::format("{},{},{},{},{}\n", id, or_null(std::to_string(random.Below(20))),
                                           or_null(fmt::format("{}.5", int(random.Below(400)) - 200)),
                                           or_null(std::to_string(random.Below(300))),
                                           or_null(fmt::format("{}-long-text{}", random.Below(200), id % 7)));
                      }));
  for (const char* ranking : {"row_number", "rank", "dense_rank"}) {
    for (const char* order : {"x", "x DESC NULLS FIRST", "n, t DESC", "t"}) {
      const auto ask = [&](const char* condition) {
        return Ask(
            fmt::format("SELECT id, r FROM (SELECT id, {}() OVER (PARTITION BY k ORDER BY {}) AS r FROM 'f.csv') "
                        "WHERE {}",
                        ranking, order, condition),
            {2, 1});
      };
      const Answer plain = ask("r + 0 <= 3");
      const Answer filtered = ask("r <= 3");
      ASSERT_GT(Lines(plain.csv).size(), 60U) << plain.failure;
      EXPECT_EQ(filtered.csv, plain.csv) << ranking << " by " << order;
      EXPECT_LT(filtered.Total(&Counters::shuffled_bytes), plain.Total(&Counters::shuffled_bytes) / 3) << order;
    }
  }
}

TEST_F(Shortcuts, RowsWithNoPartnerAreNotShuffledToAJoin) {
  const std::string wide(100, 'w');
  dir_.Write("right.csv", "k,v\n" + ListOf(3000, "", [](int i) { return fmt::format("{},1\n", 2 * i); }));
  const auto shuffled = [&](int parity, const std::string& expected) {
    dir_.Write("left.csv",
               "k,w\n" + ListOf(9000, "", [&](int i) { return fmt::format("{},{}\n", i / 3 * 2 + parity, wide); }));
    const Answer answer = Ask("SELECT count(w) AS n FROM 'left.csv' JOIN 'right.csv' USING (k)", {4, 1, 128 * kKiB});
    EXPECT_EQ(answer.failure + answer.csv, expected);
    return answer.Total(&Counters::shuffled_bytes);
  };
  EXPECT_GT(shuffled(0, "n\n9000\n"), 9000 * wide.size() / 2) << "the budget must be too small to broadcast";
  EXPECT_LT(shuffled(1, "n\n0\n"), 9000 * wide.size() / 4);
}

TEST_F(Shortcuts, AFilterKeepsTheRowsForWhichItsExpressionIsTrue) {
  const std::array<std::string, 6> numbers = {"-9223372036854775808", "-1", "0", "1", "2", "9223372036854775807"};
  dir_.Write("f.csv", "a,b\n,\n" + ListOf(36, "", [&](int i) { return numbers[i / 6] + "," + numbers[i % 6] + "\n"; }));
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    const std::string condition = ListOf(1 + round % 4, " AND ", [&](int) {
      std::array<std::string, 2> sides = {random.Below(2) == 0 ? "a" : "b", numbers[random.Below(6)]};
      if (random.Below(2) == 0) std::swap(sides[0], sides[1]);
      return sides[0] + std::array{" < ", " <= ", " > ", " >= ", " = ", " <> "}[random.Below(6)] + sides[1];
    });
    const Answer filtered = Ask("FROM 'f.csv' WHERE " + condition);
    ASSERT_EQ(filtered.failure + filtered.csv, Ask("FROM 'f.csv' WHERE coalesce(" + condition + ", false)").csv)
        << condition;
  }
}

TEST_F(Shortcuts, ALongListAfterInMeansWhatAShortOneDoes) {
  dir_.Write("f.csv", "i,x,t,d\n-3,-3.0,-3,2020-01-01\n5,5.5,a b,2020-01-02\n,,,\n7,7,007,2020-01-03\n");
  dir_.Write("f.json", R"({"j":7} {"j":"a b"} {"j":[1]} {"j":null})");
  for (const char* tested : {"i", "x", "t", "d", "i > 0", "NULL", "'7'", "j"}) {
    for (const std::string list : {"-3, 7", "1", "'7','-3'", "'a b' ,\n'', '007'", "'2020-01-02'", "'5.5'", "'[1]'",
                                   "7, null", "NULL", "-3,5.5", "'a''b', 'a b'", "7, 'a b'"}) {
      const auto ask = [&](const std::string& values) {
        const Answer answer = Ask(
            fmt::format("SELECT ({}) NOT IN ({}) AS a FROM 'f.{}'", tested, values, *tested == 'j' ? "json" : "csv"));
        return answer.csv + answer.failure.substr(0, std::min(answer.failure.find(" and "), answer.failure.find('\n')));
      };
      EXPECT_EQ(ask(list + Repeat("," + list, 1000)), ask(list)) << tested << " in " << list;
    }
  }
  const std::string ones = "1" + Repeat(", 1", 1000);
  EXPECT_EQ(Ask("SELECT 1 IN (" + ones + ")").csv, "\"in(1, " + ones + ")\"\ntrue\n");
  EXPECT_EQ(Ask("SELECT 'in (" + ones + ")' AS t -- in (" + ones + ")").csv, "t\n\"in (" + ones + ")\"\n");
}

}  // namespace
}  // namespace muster::testing

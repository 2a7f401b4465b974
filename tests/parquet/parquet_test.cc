// Parquet through SQL, friends and the library. oracle.py has the comparisons with pyarrow and DuckDB.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/random.h"
#include "sql/in_process.h"
#include "support/program.h"

namespace muster::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Parquet : public ::testing::Test {
 protected:
  // 20,000 rows in 10 row groups.
  void WriteTable() const {
    std::string table = "id,k,x,t\n";
    for (int id = 0; id < 20'000; ++id)
      table += fmt::format("{},k{},{}.5,text-{}\n", id, id % 7, id % 100, id * 7919 % 20'011);
    dir_.Write("t.csv", table);
    Copy("SELECT *, {'a': id, 'b': [t, NULL]} AS s FROM 't.csv'", "t.parquet", "(ROW_GROUP_SIZE 2000)");
  }
  static void Copy(const std::string& query, const std::string& path, const std::string& options = "") {
    ASSERT_EQ(Ask(fmt::format("COPY ({}) TO '{}' {}", query, path, options)).failure, "");
  }
  static std::string Result(const std::string& query) {
    const Answer answer = Ask(query, {1, 2});
    return answer.failure + answer.csv;
  }

  // With pyarrow's Python, or nothing.
  static std::optional<Finished> Oracle(const std::string& arguments) {
    for (const std::string& python : {SourceFile("build/peer-python/bin/python3"), std::string("python3")}) {
      if (Shell(python + " -c 'import pyarrow.parquet'").exit_code != 0) continue;
      return Shell(
          fmt::format("{} {} \"$(echo {})\" {}", python, SourceFile("tests/parquet/oracle.py"), Program(), arguments));
    }
    return std::nullopt;
  }

  const WorkingDir dir_;
};

TEST_F(Parquet, AJoinReadsOnlyTheRowGroupsThatItsKeysCanMatch) {
  WriteTable();
  const auto join = [](const std::string& keys, const std::string& kind, const std::string& expected) {
    const Answer answer =
        Ask(fmt::format("SELECT count(t) AS n FROM 't.parquet' {} JOIN ({}) r(i) ON id = i", kind, keys), {3, 1});
    EXPECT_EQ(answer.failure + answer.csv, "n\n" + expected + "\n");
    return answer.Total(&Counters::bytes);
  };
  const uint64_t all = join("VALUES (0), (19999)", "", "2");
  EXPECT_LT(join("VALUES (3999), (4000)", "", "2"), all / 2);
  EXPECT_EQ(join("FROM range(5) WHERE range > 7", "SEMI", "0"), 0U);
  join("VALUES (3999), (4000)", "LEFT", "20000");
  join("FROM range(5) WHERE range > 7", "ANTI", "20000");
}

// Each row group numbers the same values in another order.
TEST_F(Parquet, WhatIsKnownOfOneDictionaryIsNotUsedForTheNext) {
  Copy("SELECT range AS id, 'v' || (range + range // 3000) % 5 AS v FROM range(30000)", "d.parquet",
       "(ROW_GROUP_SIZE 3000)");
  EXPECT_EQ(Result("SELECT count(*) AS n, min(v) AS a, max(v) AS b FROM 'd.parquet' WHERE v LIKE '%3'"),
            "n,a,b\n6000,v3,v3\n");
  // An entry that only dropped rows have may be one that the condition cannot take.
  Copy("SELECT range % 2 AS k, if(k = 0, 'x', '7') AS v FROM range(5000)", "e.parquet");
  EXPECT_EQ(Result("SELECT count(*) AS n FROM 'e.parquet' WHERE k = 1 AND v::BIGINT = 7"), "n\n2500\n");
}

TEST_F(Parquet, EverySharedFileGivesTheValuesOfPyarrow) {
  REQUIRE_DATA();
  const std::optional<Finished> run = Oracle("files " + DataFile("parquet"));
  if (!run) GTEST_SKIP() << "pyarrow is not installed";
  EXPECT_EQ(run->out, "31 files\n") << run->err;
}

TEST_F(Parquet, RandomTablesGoToPyarrowAndDuckDbAndBack) {
  const std::vector<std::string> duckdb =
      Lines(Shell("PATH=$PATH:" + SourceFile("build/peers/bin") + " which duckdb").out);
  const std::optional<Finished> run =
      duckdb.empty() ? std::nullopt : Oracle(fmt::format("tables {} 0 {}", duckdb[0], Thorough() ? 200 : Seeds(16)));
  if (!run) GTEST_SKIP() << "pyarrow or duckdb is not installed";
  EXPECT_EQ(run->exit_code, 0) << run->out << run->err;
}

TEST_F(Parquet, IsTheSameBytesOnAnyLayout) {
  WriteTable();
  for (const char* query : {"SELECT * FROM 't.parquet' WHERE id % 3 > 0", "SELECT id, t FROM 't.csv' ORDER BY t",
                            "SELECT * FROM 't.csv' WHERE false"}) {
    const std::string copy = fmt::format("COPY ({}) TO 'copy.parquet' (ROW_GROUP_SIZE 3001)", query);
    Ask(copy);
    const std::string expected = ReadFile("copy.parquet");
    EXPECT_TRUE(Result("SELECT * FROM 'copy.parquet'") == Result(query)) << query;
    for (const Layout& layout : LayoutsOf(kHarshLayouts)) {
      const Answer answer = Ask(copy, layout, 7001);
      EXPECT_TRUE(answer.failure.empty() && ReadFile("copy.parquet") == expected)
          << query << " on " << layout << answer.failure;
    }
  }
}

TEST_F(Parquet, OnlyWhatIsWantedIsRead) {
  WriteTable();
  const auto bytes_for = [](const std::string& select, const std::string& where, const std::string& expected) {
    const Answer answer = Ask(fmt::format("SELECT {} AS v FROM 't.parquet' {}", select, where), {3, 1});
    EXPECT_EQ(answer.failure + answer.csv, "v\n" + expected + "\n") << select << where;
    return answer.Total(&Counters::bytes);
  };
  const uint64_t footer = bytes_for("count(*)", "", "20000");
  EXPECT_LT(footer, 10'000U);
  const uint64_t ids = bytes_for("max(id)", "", "19999") - footer;
  EXPECT_LT(ids, ReadFile("t.parquet").size() / 4);
  EXPECT_EQ(bytes_for("max(s.a)", "", "19999") - footer, ids);
  for (const char* where : {"WHERE id = 4001", "WHERE 4001 >= id AND id > 4000.5", "WHERE id IN (4001, 4000)",
                            "WHERE id = 4000 OR id = 4001"})
    EXPECT_LT(bytes_for("max(id)", where, "4001") - footer, ids / 8) << where;
  EXPECT_EQ(bytes_for("count(t)", "WHERE k > 'k6'", "0"), footer);
  EXPECT_LT(bytes_for("max(id)", "WHERE t = 'text-7919'", "1") - bytes_for("max(t)", "", "text-9999"), ids / 8);
}

TEST_F(Parquet, StatisticsLoseNoRow) {
  Copy(
      "SELECT x, x::FLOAT AS f, (x * 0 + 1.1)::FLOAT AS g FROM (VALUES (1.0), ('nan'::DOUBLE), (-0e0), (NULL)) AS v(x)",
      "n.parquet", "(ROW_GROUP_SIZE 2)");
  EXPECT_EQ(Result("SELECT x FROM 'n.parquet' WHERE x > 5"), "x\nnan\n");
  EXPECT_EQ(Result("SELECT f FROM 'n.parquet' WHERE f >= 0 AND f < 1"), "f\n-0.0\n");
  EXPECT_EQ(Result("SELECT count(*) AS n FROM 'n.parquet' WHERE g = 1.1"), "n\n2\n");
  if (!HaveData()) return;
  EXPECT_EQ(Result("SELECT * FROM '" + DataFile("parquet/nan_in_stats.parquet") + "' WHERE x > 2"), "x\nnan\n");
}

TEST_F(Parquet, DictionariesGiveWhatPlainValuesDo) {
  WriteTable();
  for (const char* query : {"SELECT k, count(*), sum(x * 1e-200), max(t) FROM '{}' GROUP BY k",
                            "SELECT k, id % 2, min(id) FROM '{}' WHERE k LIKE '%3' OR k = 'k5' GROUP BY ALL",
                            "SELECT count(DISTINCT k), sum(id) FROM '{}' WHERE x < 7 AND id > 100"}) {
    EXPECT_EQ(Result(fmt::format(fmt::runtime(query), "t.parquet")), Result(fmt::format(fmt::runtime(query), "t.csv")));
  }
  EXPECT_THAT(Result("SELECT id FROM 't.parquet' WHERE k::BIGINT = 1 AND id >= 0"), HasSubstr("t.parquet: row "));
}

TEST_F(Parquet, FilesThatDifferAreUnitedOnlyOnRequest) {
  std::filesystem::create_directory("d");
  Copy("SELECT 1 AS a, {'p': 1} AS s", "d/1.parquet");
  Copy("SELECT 'x' AS b, 2.5e0 AS A, {'q': true} AS s", "d/2.parquet");
  dir_.Write("d/_SUCCESS", "");
  dir_.Write("d/_metadata", "PAR1");
  dir_.Write("d/_delta_log/0.json", "{}");
  dir_.Write("d/_temporary/0/1.parquet", ReadFile("d/1.parquet"));
  EXPECT_THAT(Result("SELECT a FROM 'd'"),
              AllOf(HasSubstr("is DOUBLE, but the first file's is BIGINT"), HasSubstr("union_by_name")));
  EXPECT_EQ(Result("SELECT * FROM read_parquet('d', union_by_name => true)"),
            "a,s,b\n1.0,\"{'p': 1, 'q': NULL}\",\n2.5,\"{'p': NULL, 'q': true}\",x\n");
  EXPECT_EQ(Result("SELECT s.q FROM read_parquet('d', union_by_name => true) WHERE b = 'x'"), "q\ntrue\n");
  EXPECT_EQ(Result("SELECT a FROM 'd/_temporary'"), "a\n1\n");
  dir_.Write("d/README.md", "Two files.");
  EXPECT_THAT(Result("SELECT a FROM 'd'"), HasSubstr("d/1.parquet is Parquet, but d/README.md is not"));
}

TEST_F(Parquet, JsonOfASteadyShapeBecomesStructsAndLists) {
  const std::string late = R"({"u":{"z":null,"id":2.5,"b":[{"c":"x"}]},"mixed":[1,[2]],"empty":{}})";
  dir_.Write("f.json", Repeat(R"({"u":{"id":1},"mixed":[],"empty":{}})"
                              "\n",
                              30'000) +
                           late);
  std::string expected;
  for (const Layout& layout : {Layout{1, 1}, Layout{3, 2}}) {
    EXPECT_THAT(Ask("COPY (SELECT * FROM 'f.json') TO 'f.parquet'", layout, 50'000).notes, HasSubstr("started again"));
    EXPECT_TRUE(expected.empty() || expected == ReadFile("f.parquet"));
    expected = ReadFile("f.parquet");
  }
  EXPECT_EQ(
      Result("DESCRIBE 'f.parquet'"),
      "column_name,column_type\nu,\"STRUCT(id DOUBLE, b STRUCT(c VARCHAR)[], z NULL)\"\nmixed,JSON[]\nempty,JSON\n");
  EXPECT_EQ(Result("SELECT u.b[1].c, mixed FROM 'f.parquet' WHERE u.id > 1"), "c,mixed\nx,\"[1, [2]]\"\n");
}

TEST_F(Parquet, JsonScalarsOfMixedKindsKeepTheirKinds) {
  const std::string records = R"({"o":{"x":1,"y":1},"l":[1,"1",true]})"
                              "\n"
                              R"({"o":{"x":"1","y":true},"l":[]})"
                              "\n";
  dir_.Write("f.json", records);
  Copy("SELECT * FROM 'f.json'", "f.parquet");
  Copy("SELECT * FROM 'f.parquet'", "back.json");
  EXPECT_EQ(ReadFile("back.json"), records);
}

TEST_F(Parquet, PartitionsAppearWholeAndReadBack) {
  dir_.Write("f.csv", "k,n,v\na/../b,1,1\n,2,2\nNULL,1,3\na/../b,1,4\n");
  const std::string copy = "COPY (SELECT * FROM 'f.csv') TO 'out' (FORMAT parquet, PARTITION_BY (k, n)";
  EXPECT_EQ(Ask(copy + ")", {3, 2}, 5).failure, "");
  EXPECT_THAT(NamesIn("out"), ElementsAre("k=%4EULL", "k=__HIVE_DEFAULT_PARTITION__", "k=a%2F..%2Fb"));
  EXPECT_THAT(NamesIn("out/k=%4EULL/n=1"), ElementsAre("data_0.parquet"));
  const std::string table = "v,k,n\n1,a/../b,1\n2,,2\n3,NULL,1\n4,a/../b,1\n";
  EXPECT_EQ(Result("SELECT * FROM 'out' ORDER BY v"), table);
  EXPECT_THAT(Result(copy + ")"), HasSubstr("OVERWRITE"));

  EXPECT_THAT(Result("COPY (SELECT k, CASE WHEN v = 4 THEN -INTERVAL 1 DAY END AS i FROM 'f.csv') TO 'out' (FORMAT "
                     "parquet, PARTITION_BY k, OVERWRITE)"),
              HasSubstr("not negative"));
  EXPECT_THAT(Result(copy + ", OVERWRITE); SELECT 1 // (v - v), chr(-v) FROM 'out'"), HasSubstr("chr"));
  EXPECT_THAT(NamesIn("."), ElementsAre("f.csv", "out"));
  EXPECT_EQ(Result("SELECT * FROM 'out' ORDER BY v"), table);

  dir_.Write("out/k=%4EULL/n=1/data_0.parquet", "damaged");
  EXPECT_EQ(Result("SELECT v FROM 'out' WHERE n = 2"), "v\n2\n");
  EXPECT_THAT(Result("SELECT v FROM 'out'"), HasSubstr("cannot read Parquet"));
}

TEST_F(Parquet, AKilledWriteLeavesNothingInPlace) {
  for (const std::string target : {"'o.parquet'", "'o' (FORMAT parquet, PARTITION_BY v)"}) {
    for (const std::string signal : {"TERM", "KILL"}) {
      Shell(
          fmt::format("(echo v,w; yes 1,2) | {} sql \"COPY (SELECT * FROM '-') TO {}\" & "
                      "until ls -A | grep -q '^.muster'; do sleep 0.01; done; kill -{} $!; wait",
                      Program(), target, signal));
      EXPECT_THAT(NamesIn("."), ::testing::Each(::testing::StartsWith(".muster"))) << target;
      EXPECT_EQ(NamesIn(".").size(), signal == "KILL" ? 1U : 0U) << target;
      Muster("sql 'SELECT 1' --out next.csv");
      std::filesystem::remove("next.csv");
      EXPECT_THAT(NamesIn("."), ::testing::IsEmpty());
    }
  }
}

TEST_F(Parquet, AFaultyFileGetsOneMessage) {
  Copy("SELECT 1 AS a", "good.parquet");
  const std::string good = ReadFile("good.parquet");
  const auto fault_of = [&](const std::string& bytes) {
    dir_.Write("f.parquet", bytes);
    return Result("SELECT * FROM 'f.parquet'");
  };
  EXPECT_THAT(fault_of(good.substr(0, good.size() - 1)), HasSubstr("f.parquet: cannot read Parquet: it is cut short"));
  EXPECT_THAT(fault_of("PARE" + good.substr(4)), HasSubstr("encrypted"));
  EXPECT_THAT(fault_of(""), HasSubstr("empty"));
  EXPECT_THAT(fault_of(good.substr(0, good.size() - 5) + "\x7FPAR1"), HasSubstr("longer than the file"));
  EXPECT_THAT(Shell("cat good.parquet | " + Program() + " sql \"SELECT * FROM '-'\"").err,
              HasSubstr("cannot come from a pipe"));
  EXPECT_THAT(Result("SELECT * FROM read_csv('good.parquet')"), HasSubstr("read_parquet"));
}

// Every byte of a page is under its checksum. Whatever else is changed, the result is rows or a message.
TEST_F(Parquet, DamageNeverCrashes) {
  dir_.Write("f.csv", "n\n" + Repeat("1\n2\n\n3\n", 20));
  Copy("SELECT n, n::DECIMAL(30,1) AS d, MAP {'k' || n: [{'a': n, 'b': n > 1}]} AS m FROM 'f.csv'", "good.parquet");
  const std::string good = ReadFile("good.parquet");
  std::map<std::string, int> outcomes;
  for (uint64_t seed = 0; seed < Seeds(600); ++seed) {
    Random random(seed);
    std::string bytes = good;
    bytes[random.Below(bytes.size())] ^= static_cast<char>(random.Percent(50) ? 1 << random.Below(8) : 0xFF);
    dir_.Write("f.parquet", bytes);
    const std::string failure = Ask("SELECT * FROM 'f.parquet'").failure;
    ASSERT_THAT(failure, ::testing::AnyOf("", HasSubstr("f.parquet: cannot read Parquet: "))) << "seed " << seed;
    ++outcomes[failure.find("checksum") != std::string::npos ? "checksum" : failure.empty() ? "rows" : "other"];
  }
  EXPECT_EQ(outcomes.size(), 3U);
}

TEST_F(Parquet, AHugeRowGroupStaysInsideTheBudget) {
  const int rows = kSanitized ? 100'000 : 3'000'000;
  const auto run = [](const std::string& query) {
    const Finished done =
        Shell(fmt::format("/usr/bin/time -f %M {} sql \"{}\" --memory 16M --threads 2 --quiet", Program(), query));
    EXPECT_LT(std::stoi(Lines(done.err).back()), PromisedKib(16)) << query;
    return done.out;
  };
  Shell(fmt::format("(echo v; seq {}) > f.csv", rows));
  for (const char* options : {"", "(ROW_GROUP_SIZE 100000000)"}) {
    run(fmt::format("COPY (SELECT v, repeat(v || ' ', 6) AS t, v % 9 AS k FROM 'f.csv') TO 'f.parquet' {}", options));
    EXPECT_EQ(run("SELECT count(t) AS n, max(v) AS v, max(k) AS k FROM 'f.parquet'"),
              fmt::format("n,v,k\n{0},{0},8\n", rows));
  }
}

TEST_F(Parquet, EachRankWritesItsOwnPart) {
  REQUIRE_MPI();
  WriteTable();
  EXPECT_EQ(Muster("sql \"SELECT * FROM 't.csv'\" --out parts/ --format parquet", 3).exit_code, 0);
  EXPECT_THAT(NamesIn("parts"), ElementsAre("part-00000.parquet", "part-00001.parquet", "part-00002.parquet"));
  EXPECT_TRUE(Result("SELECT * FROM 'parts'") == ReadFile("t.csv"));
}

TEST_F(Parquet, FriendsPlanAndTheLibraryReadIt) {
  dir_.Write("e.txt", "1 2\n2 3\n1 3\n3 4\n");
  Copy("SELECT 0.5 AS weight, target, source, {'v': source * 0.5} AS s FROM read_edges('e.txt')", "e.parquet");
  const std::string expected = Muster("friends e.txt").out;
  EXPECT_EQ(Lines(expected).size(), 4U);
  EXPECT_EQ(Muster("friends e.parquet").out, expected);
  EXPECT_EQ(Muster("friends e.parquet --columns 2,3").out, expected);
  EXPECT_THAT(Muster("plan e.parquet --key s.v --workers 2").out, HasSubstr("s.v"));
  EXPECT_EQ(Shell(Program("tests/user_program") + " parquet e.parquet").out, "1 2 0.5\n2 3 1\n1 3 0.5\n3 4 1.5\n");

  Copy("SELECT nullif(source, 2) AS a, target AS b, -1 AS source, 1 AS c FROM read_edges('e.txt')", "n.parquet");
  EXPECT_THAT(Muster("friends n.parquet --columns 1,2").err, HasSubstr("row 2 has NULL for an id"));
  EXPECT_THAT(Muster("friends n.parquet --columns 1,2 --on-error skip").err,
              HasSubstr("1 record with a bad value skipped"));
  Copy("SELECT -1 AS source, 1 AS target, {'v': 1} AS s", "n.parquet");
  EXPECT_THAT(Shell(Program("tests/user_program") + " parquet n.parquet").err,
              HasSubstr("\"-1\" does not fit UBIGINT"));
}

}  // namespace
}  // namespace muster::testing

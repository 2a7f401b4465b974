// muster sql as a program: pipes, terminals, outputs and real ranks.
#include "support/program.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "sql/in_process.h"
#include "support/effort.h"

namespace muster::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class SqlProgram : public ::testing::Test {
 protected:
  // `before` is what precedes the program on its line.
  Finished Sql(const std::string& script, const std::string& options = "", const std::string& before = "") const {
    return Shell(fmt::format("{}{} sql -f {} {}", before, Program(), dir_.Write("script.sql", script), options));
  }

  const WorkingDir dir_;
};

TEST_F(SqlProgram, TheFormatFollowsTheTerminalOrTheExtension) {
  const std::string query = "SELECT '日本' AS t, 1.5 AS x UNION ALL SELECT chr(27) || 'c', NULL";
  EXPECT_EQ(Sql(query).out, "t,x\n日本,1.5\n\033c,\n");
  EXPECT_EQ(Shell(fmt::format("script -qec \"{} sql -f script.sql --quiet\" /dev/null", Program())).out,
            "t         x\r\n-----  ----\r\n日本    1.5\r\n\\x1bc  NULL\r\n");
  Sql(query, "--out o.ndjson");
  EXPECT_EQ(ReadFile("o.ndjson"), "{\"t\":\"日本\",\"x\":1.5}\n{\"t\":\"\\u001bc\",\"x\":null}\n");
  Sql(query, "--out o.tsv");
  EXPECT_EQ(Lines(ReadFile("o.tsv"))[0], "t\tx");
  EXPECT_EQ(Sql(query, "--out o.xlsx").exit_code, 2);
  EXPECT_EQ(Muster("sql").exit_code, 2);
}

TEST_F(SqlProgram, WhatIsProbablyAMistakeIsAWarningEvenUnderQuiet) {
  dir_.Write("late.csv", "id,v\n" + Repeat("1,99\n2,100\n", 50'000) + "3,NA\n");
  EXPECT_THAT(Sql("SELECT max(v) FROM 'late.csv'", "--quiet").err,
              HasSubstr("v has numbers, but is ordered as text; v holds \"NA\" at byte 550007"));
  EXPECT_EQ(Sql("SELECT max(TRY_CAST(v AS BIGINT)) FROM 'late.csv'", "--quiet").err, "");
  dir_.Write("commas.csv", "a;b\n1,5;x\nNA;y\n");
  EXPECT_THAT(Sql("SELECT TRY_CAST(a AS DOUBLE) FROM 'commas.csv'", "--quiet").err, HasSubstr("numbers with commas"));
  dir_.Write("names.csv", "name\nSmith, John\nDoe, Jane\nRoe, Jim\n");
  EXPECT_THAT(Sql("SELECT * FROM 'names.csv'", "--quiet").err, HasSubstr("passed 1 row above the table"));
  dir_.Write("sheet.csv", "id;item;n\r\n1;total;1\r\n2;nut;2\r\n;TOTAL:;3\r\n;;\r\n");
  EXPECT_THAT(Sql("SELECT sum(n) FROM 'sheet.csv'", "--quiet").err, HasSubstr("the last row begins with \"TOTAL:\""));
  dir_.Write("sheet.csv", "id;item;n\n1;nut;1\n2;total;2\n");
  EXPECT_EQ(Sql("SELECT sum(n) FROM 'sheet.csv'", "--quiet").err, "");
  dir_.Write("a.json", R"({"a":[1]})");
  EXPECT_THAT(Sql("SELECT a[0] FROM 'a.json'", "--quiet").err, HasSubstr("indexes count from 1"));
}

TEST_F(SqlProgram, ALagTooLargeForTheBudgetIsRefused) {
  dir_.Write("t.csv", "v\n" + Repeat("1\n", 10'000));
  EXPECT_THAT(Sql("SELECT lag(repeat(v, 1000), 9000) OVER () FROM 't.csv'", "--memory 8M").err,
              HasSubstr("lag or lead must hold"));
}

TEST_F(SqlProgram, SpreadsheetSafeKeepsFormulasAndIdsAsText) {
  EXPECT_EQ(Sql("SELECT '=1+1' AS \"@a\", 1500000000000000001 AS b, '007' AS c, -5 AS d", "--spreadsheet-safe").out,
            "'@a,b,c,d\n'=1+1,'1500000000000000001,'007,-5\n");
}

TEST_F(SqlProgram, LimitEndsTheScanEarly) {
  EXPECT_EQ(Sql("SELECT v FROM '-' LIMIT 2", "", "yes '{\"v\":1}' | ").out, "v\n1\n1\n");
  dir_.Write("f.csv", "k,v\n" + Repeat("a,1\n", 4'000'000) + "b,2\n");
  EXPECT_EQ(Sql("SELECT k FROM 'f.csv' LIMIT 1", "--profile p.json").out, "k\na\n");
  EXPECT_LT(nlohmann::json::parse(ReadFile("p.json"))["records"], 400'000);
  EXPECT_EQ(Sql("SELECT k FROM 'f.csv' WHERE v = 2 LIMIT 1").out, "k\nb\n");
}

TEST_F(SqlProgram, ALateTypeInAPipeNamesTheCastThatFixesIt) {
  dir_.Write("f.csv", "v\n" + Repeat("1\n", 1'000'000) + "0.5\n");
  const Finished run = Sql("SELECT sum(v) FROM '-'", "", "cat f.csv | ");
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(Lines(run.err), ElementsAre(::testing::AllOf(HasSubstr("byte 2000002"), HasSubstr("CAST(v AS DOUBLE)"))));
  EXPECT_EQ(Sql("SELECT sum(CAST(v AS DOUBLE)) AS s FROM '-'", "", "cat f.csv | ").out, "s\n1000000.5\n");
}

TEST_F(SqlProgram, StatementsShareOneScan) {
  const Finished run =
      Sql("COPY (SELECT max(v) AS m FROM '-') TO 'm.csv'; SELECT sum(v) AS s FROM '-'", "", "(echo v; seq 100) | ");
  EXPECT_EQ(run.out + ReadFile("m.csv"), "s\n5050\nm\n100\n");
  EXPECT_THAT(run.err, HasSubstr(": 100 records"));
}

TEST_F(SqlProgram, AdviceAndWarningsAboutJson) {
  dir_.Write("f.json", R"({"a":[{"v":1}],"b":[{"v":2,"geo":null}]})");
  EXPECT_THAT(Sql("SELECT v FROM 'f.json'").err, HasSubstr("--records b"));
  const Finished run = Sql("SELECT v, geo.lat FROM 'f.json'", "--records b");
  EXPECT_EQ(run.out, "v,lat\n2,\n");
  EXPECT_THAT(run.err, HasSubstr("warning: geo.lat is always NULL"));
}

TEST_F(SqlProgram, RealRanksGiveTheSameBytesInOneFileOrInParts) {
  REQUIRE_MPI();
  Muster("gen tweets --tweets 3000 --out t.json");
  const std::string query =
      "SELECT data.author_id, count(*), sum(data.sentiment), rank() OVER (ORDER BY count(*)) FROM 't.json' GROUP BY 1";
  const std::string expected = Sql(query, "--threads 1").out;
  ASSERT_GT(Lines(expected).size(), 20U);
  for (const int ranks : {2, 3, 7})
    EXPECT_EQ(Sql(query, "--split-size 50K --memory 2M", Launcher(ranks)).out, expected);
  Sql(query, "--out parts/", Launcher(3));
  EXPECT_EQ(NamesIn("parts").size(), 3U);
  EXPECT_EQ(Shell("cat parts/*").out, expected);

  dir_.Write("bad.ndjson", Repeat("{\"v\":1}\n", 999) + "{\"v\":");
  const Finished run = Sql("SELECT v FROM 'bad.ndjson'", "--out o.csv --split-size 100", Launcher(4));
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(Lines(run.err), ElementsAre(HasSubstr("bad.ndjson: byte 799")));
  EXPECT_FALSE(std::filesystem::exists("o.csv"));
}

TEST_F(SqlProgram, ResultsAndWideRowsStayWithinTheBudget) {
  Shell("(echo v; seq 30000) > f.csv");
  const Finished run = Sql("SELECT repeat(v || ' ', 2000) AS t FROM 'f.csv' ORDER BY v % 1000",
                           "--memory 16M --threads 2 | wc -l", "/usr/bin/time -f %M ");
  EXPECT_EQ(run.out, "30001\n");
  EXPECT_THAT(run.err, HasSubstr(" spilled to "));
  EXPECT_LT(std::stoi(Lines(run.err).back()), PromisedKib(16));
}

TEST_F(SqlProgram, ReadsTheCsvSpectrum) {
  REQUIRE_DATA();
  size_t files = 0;
  for (const std::string& name : NamesIn(DataFile("csv/csv-spectrum"))) {
    if (!name.ends_with(".csv")) continue;
    const std::string stem = DataFile("csv/csv-spectrum/" + name.substr(0, name.size() - 4));
    const std::string query = fmt::format("SELECT * FROM read_csv('{}.csv', all_varchar => true)", stem);
    auto rows = nlohmann::json::array();
    for (const std::string& line : Lines(Sql(query, "--format ndjson --split-size 1 --threads 3").out)) {
      rows.push_back(nlohmann::json::parse(line));
    }
    EXPECT_EQ(rows, nlohmann::json::parse(ReadFile(stem + ".json"))) << name;
    ++files;
  }
  EXPECT_EQ(files, 11U);
}

TEST_F(SqlProgram, AnswersTheOneBillionRowChallenge) {
  REQUIRE_DATA();
  for (const std::string name : {"20", "boundaries", "complex-utf8", "rounding"}) {
    const std::string stem = DataFile("csv/1brc/measurements-" + name);
    // Whole tenths, so that a mean's half is exact, and rounds upward.
    const std::string query = fmt::format(R"(
        SELECT '{{' || string_agg(line, ', ' ORDER BY station) || '}}' AS answer FROM (
          SELECT column0 AS station, station || '=' || min(column1 + 0) || '/' ||
                 floor(avg(round(column1 * 10)) + 0.5) / 10 || '/' || max(column1 + 0) AS line
          FROM '{}.txt' GROUP BY station))",
                                          stem);
    EXPECT_EQ(nlohmann::json::parse(Sql(query, "--format ndjson").out)["answer"], Lines(ReadFile(stem + ".out"))[0]);
  }
}

TEST_F(SqlProgram, AParameterIsAValueAndNeverSql) {
  dir_.Write("t.csv", "name,n\nO'Neil,1\nx,2\nx,30\n");
  EXPECT_EQ(Sql("SELECT n FROM $file WHERE name = $Who", "--param file=t.csv --param \"who=O'Neil\"").out, "n\n1\n");
  EXPECT_EQ(Sql("SELECT n FROM 't.csv' WHERE name = $who", "--param \"who=' OR ''='\"").out, "n\n");
  EXPECT_EQ(Sql("SELECT n FROM 't.csv' WHERE n > $n LIMIT $n", "--param n=1 --no-header").out, "2\n");
  EXPECT_THAT(Sql("SELECT $a", "--param b=1").err, HasSubstr("--param a="));
  EXPECT_EQ(Sql("SELECT 1", "--param a").exit_code, 2);
  EXPECT_EQ(Sql("SELECT 1", "--no-header --format ndjson").exit_code, 2);
}

TEST_F(SqlProgram, TheProfileAndTheReportHaveTheSteps) {
  Shell("(echo v; seq 5000) > f.csv");
  Sql("SELECT count(*) FROM 'f.csv' WHERE v::VARCHAR || '<b>' LIKE '%00<b>'", "--profile p.json --report r.html");
  const auto steps = nlohmann::json::parse(ReadFile("p.json"))["steps"];
  ASSERT_EQ(steps.size(), 4U) << steps;
  EXPECT_EQ(steps[2]["rows"], 50);
  EXPECT_EQ(steps[3]["rows"], 5000);
  EXPECT_THAT(ReadFile("r.html"), ::testing::AllOf(HasSubstr("scan f.csv as CSV"), HasSubstr("%00&lt;b&gt;")));
}

}  // namespace
}  // namespace muster::testing

#include <future>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <muster/sql.h>

#include "formats/arrow/array_reader.h"
#include "formats/values/value_text.h"
#include "support/files.h"

namespace muster::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Stream = arrow::Owned<ArrowArrayStream>;

std::string CellText(Type type, const Scalar& value) {
  Buffer text(value.is_null() ? "NULL" : "");
  if (!value.is_null()) AppendValue(text, type, value.view(), 0);
  return std::string(text.view());
}

// The types, then each row. On the way it holds the reader's fast path to its plain one.
std::vector<std::string> LinesOf(const SqlResult& result) {
  Stream stream;
  result.export_stream(&stream);
  arrow::Owned<ArrowSchema> schema;
  EXPECT_EQ(stream.get_schema(&stream, &schema), 0);
  const arrow::ArrayReader table(schema);
  std::vector<std::string> lines(1);
  for (const arrow::ArrayReader& column : table.children()) lines[0] += NameOf(column.type()) + '|';
  while (true) {
    arrow::Owned<ArrowArray> batch;
    EXPECT_EQ(stream.get_next(&stream, &batch), 0);
    if (batch.release == nullptr) return lines;
    const size_t first = lines.size();
    lines.resize(first + batch.length);
    for (ArrowArray* const* array = batch.children; const arrow::ArrayReader& column : table.children()) {
      Column all(column.type());
      column.Read(**array, 0, batch.length, all);
      for (int64_t row = 0; row < batch.length; ++row) {
        const std::string text = CellText(column.type(), column.At(**array, row, all.arena()));
        EXPECT_EQ(CellText(column.type(), Scalar::At(all.view(), row, column.type())), text);
        lines[first + row] += text + '|';
      }
      ++array;
    }
  }
}

std::string FailureOf(const std::string& script, const SqlOptions& options = {}) {
  try {
    run_sql(script, options);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

std::string EveryType(int rows) {
  std::string columns;
  int prime = 2;
  for (const char* value : {"i % 2 = 0",
                            "(i % 100)::TINYINT",
                            "i::INTEGER",
                            "-i",
                            "i::UBIGINT",
                            "i::HUGEINT * 99999999999999999999",
                            "(i / 8)::DECIMAL(9,3)",
                            "i::DECIMAL(30,2)",
                            "i / 3",
                            "(i / 4)::FLOAT",
                            "DATE '1969-12-01' + i::INT",
                            "TIMESTAMP '1969-12-31' + to_minutes(i)",
                            "'12:00:01.5'::TIME",
                            "to_months(i) + to_hours(-i)",
                            "md5(i::TEXT)::UUID",
                            "i::TEXT::BLOB",
                            "repeat('é', i % 40)",
                            "[i, NULL]",
                            "range(i % 3)",
                            "{'a': i, 'b': {'c': [i::TEXT]}}",
                            "MAP {i: [i % 2 = 0]}",
                            "NULL"})
    columns += fmt::format(", CASE WHEN i % {0} <> 1 THEN {1} END AS c{0}", ++prime, value);
  return fmt::format("SELECT i{} FROM range({}) AS t(i)", columns, rows);
}

TEST(RunSql, GivesTheLastResultWithItsParameters) {
  const SqlResult result =
      run_sql("SELECT 0; SELECT ?, ?, ?, $name, ? FROM range(9) LIMIT ?",
              {.parameters = {{"1", -5}, {"2", 0.1}, {"3", nullptr}, {"Name", "' OR 1 --"}, {"4", true}, {"5", 1}}});
  EXPECT_THAT(LinesOf(result), ElementsAre("BIGINT|DOUBLE|NULL|VARCHAR|BOOLEAN|", "-5|0.1|NULL|' OR 1 --|true|"));
  EXPECT_THAT(result.report(), HasSubstr("FROM range(9)"));
  EXPECT_THAT(LinesOf(run_sql("SELECT ?, ?", {.parameters = {{"1", {"DATE[]", "[2024-02-01]"}}, {"2", UINT64_MAX}}})),
              ElementsAre("DATE[]|UBIGINT|", "[2024-02-01]|18446744073709551615|"));
  EXPECT_THAT(LinesOf(run_sql("CREATE VIEW v AS SELECT 1")), ElementsAre(""));
}

// The result goes out as Arrow and comes in again, on other workers and budgets each time.
TEST(RunSql, EveryTypeComesBackAsItWent) {
  for (const int rows : {0, 1, 7, 3000}) {
    const std::vector<std::string> expected = LinesOf(run_sql(EveryType(rows), {.job_options = {"--threads=1"}}));
    ASSERT_EQ(expected.size(), rows + 1);
    for (const char* memory : {"--memory=1M", "--memory=1G"}) {
      Stream stream;
      run_sql(EveryType(rows), {.job_options = {"--threads=2", memory}}).export_stream(&stream);
      EXPECT_EQ(
          LinesOf(run_sql("FROM Given", {.job_options = {"--threads=3", memory}, .tables = {{"given", {&stream}}}})),
          expected);
    }
  }
}

TEST(RunSql, AResultBeyondTheBudgetIsSpilledAndOutlivesItsJob) {
  const TempDir dir;
  const std::string profile = dir / "p.json";
  Stream stream;
  run_sql("FROM range(300000)", {.job_options = {"--memory=1M", "--profile", profile}}).export_stream(&stream);
  EXPECT_THAT(ReadFile(profile), ::testing::ContainsRegex("\"spilled_bytes\": ?[0-9]{7}"));
  EXPECT_THAT(
      LinesOf(run_sql("SELECT count(*), max(a.range) FROM t a JOIN t b USING (range)", {.tables = {{"t", {&stream}}}})),
      ElementsAre("BIGINT|BIGINT|", "300000|299999|"));
}

TEST(RunSql, ATypeThatWidensLateLeavesNoRowsOfTheFirstPass) {
  const TempDir dir;
  std::string text = "x\n";
  for (int row = 0; row < 200'000; ++row) text += "12345\n";
  const std::vector<std::string> lines =
      LinesOf(run_sql("FROM ?", {.parameters = {{"1", dir.Write("x.csv", text + "0.5\n")}}}));
  EXPECT_EQ(lines.size(), 200'002);
  EXPECT_EQ(lines.front() + lines[1] + lines.back(), "DOUBLE|12345.0|0.5|");
}

TEST(RunSql, FailuresHaveTheProgramsWords) {
  EXPECT_THAT(FailureOf("SELECT 1", {.job_options = {"--threads=0"}}), HasSubstr("--threads"));
  Stream released;
  EXPECT_THAT(FailureOf("FROM t", {.tables = {{"t", {&released}}}}), HasSubstr("has been released"));
  EXPECT_THAT(FailureOf("SELECT ?", {.parameters = {{"1", {"NO TYPE", "1"}}}}), HasSubstr("NO"));
  EXPECT_THAT(FailureOf("FROM 'none.csv'"), HasSubstr("none.csv"));
  EXPECT_THAT(FailureOf("FROM t", {.tables = {{"t", {}}}}), HasSubstr("no rank has it"));
  EXPECT_THAT(FailureOf("SELECT 170141183460469231731687303715884105727"), HasSubstr("over 38 digits"));
}

TEST(RunSql, TheHostHearsWarningsAndCanStopAJob) {
  struct Stop {};
  const auto on_own_thread = [own = std::this_thread::get_id()] { EXPECT_TRUE(std::this_thread::get_id() == own); };
  EXPECT_THROW(run_sql("SELECT sum(range % 7) FROM range(1000000000000)", {.on_progress =
                                                                               [&](const std::string&) {
                                                                                 on_own_thread();
                                                                                 throw Stop();
                                                                               }}),
               Stop);
  std::vector<std::string> warnings;
  const TempDir dir;
  run_sql("SELECT x::INT FROM ?", {.parameters = {{"1", dir.Write("x.csv", "x,y\n1,1\nz,2\n")}},
                                   .job_options = {"--on-error=skip"},
                                   .on_warning = [&](const std::string& warning) {
                                     on_own_thread();
                                     warnings.push_back(warning);
                                   }});
  EXPECT_THAT(warnings, ::testing::Contains("1 record with a bad value skipped"));
}

TEST(RunSql, SeveralThreadsRunAJobEach) {
  std::vector<std::future<uint64_t>> counts(4);
  for (int job = 0; job < 4; ++job) {
    counts[job] = std::async(std::launch::async, [job] {
      return run_sql("SELECT DISTINCT range % ? FROM range(20000)", {.parameters = {{"1", job + 1}}}).rows();
    });
  }
  for (uint64_t job = 0; job < 4; ++job) EXPECT_EQ(counts[job].get(), job + 1);
}

}  // namespace
}  // namespace muster::testing

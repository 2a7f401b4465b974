// muster plan, which reads through sql/, and the pages.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "sql/in_process.h"
#include "support/program.h"

namespace muster::testing {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;

class PlanCommand : public ::testing::Test {
 protected:
  PlanCommand() { Muster("gen meters --out ."); }

  static json Plan(const std::string& arguments, int ranks = 0) {
    const Finished run = Muster("plan --json " + arguments, ranks);
    EXPECT_EQ(run.exit_code, 0) << run.err;
    return json::parse(run.out);
  }

  const WorkingDir dir_;
};

TEST_F(PlanCommand, GenMetersWritesTheReferenceData) {
  EXPECT_EQ(Ask("SELECT region, sum(m3) AS m3 FROM 'consumption.csv' GROUP BY 1").csv,
            "region,m3\nbati,9164\ndogu,9695\nguney,11721\nkuzey,13338\nmerkez,14536\n");
  REQUIRE_DATA();
  for (const std::string name : {"readings.csv", "consumption.csv"})
    EXPECT_EQ(ReadFile(name), ReadFile(DataFile("meters/" + name)));
}

TEST_F(PlanCommand, GivesTheReferenceFigures) {
  const std::string arguments =
      "consumption.csv --key subscriber --key period --key region --workers 1,4 --group-by region --hash fnv1a";
  std::vector<std::string> rows;
  for (const json& row : Plan(arguments)) {
    rows.push_back(fmt::format("{} {:.4f} {} {} {}", row["loads"].dump(), row["skew"].get<double>(),
                               row["makespan"].dump(), row["total_work"].dump(), row["intermediate_rows"].dump()));
  }
  const std::string one = "[2200] 1.0000 2250 2200 5";
  EXPECT_THAT(rows,
              ::testing::ElementsAre(one, "[539,550,561,550] 1.0200 611 2200 20", one,
                                     "[600,600,400,600] 1.0909 650 2200 20", one, "[374,0,0,1826] 3.3200 1876 2200 5"));
  EXPECT_THAT(Muster("plan " + arguments).out,
              HasSubstr("Recommended on 4 workers: subscriber, with makespan 611 against 2,250 on one worker.\n  It "
                        "costs in intermediate rows: 20, where region has 5."));

  const std::string shuffle = "consumption.csv --key region --workers 4 --from subscriber --hash fnv1a";
  const json moved = Plan(shuffle)[0];
  EXPECT_THAT((std::array{moved["moved"], moved["makespan"], moved["total_work"]}),
              ::testing::ElementsAre(1738, 3179, 7414));
  EXPECT_EQ(Plan(shuffle + " --task-overhead 0 --network-cost 4")[0]["makespan"], 1826 + 1738);
}

TEST_F(PlanCommand, PredictsTheLoadsOfARealShuffle) {
  for (const std::string key : {"subscriber", "m3", "region,period"}) {
    Muster(fmt::format(
        "sql \"SELECT row_number() OVER (PARTITION BY {}) FROM 'consumption.csv'\" --threads 5 --profile p.json", key));
    json real = json::array();
    for (const json profile = json::parse(ReadFile("p.json")); const json& worker : profile["workers"])
      real.push_back(worker["grouped_rows"]);
    EXPECT_EQ(Plan("consumption.csv --workers 5 --key " + key)[0]["loads"], real) << key;
  }
}

TEST_F(PlanCommand, IsTheSameOnEveryLayoutAndWhenItSpills) {
  Muster("gen meters --size 3M --out big.csv");
  const std::string arguments =
      "big.csv --key index,period --key region --workers 3,7 --group-by subscriber --from period";
  const json plain = Plan(arguments + " --threads 1");
  EXPECT_EQ(Plan(arguments + " --threads 3 --memory 1M --profile p.json"), plain);
  EXPECT_GT(json::parse(ReadFile("p.json"))["spilled_bytes"], 0);
  REQUIRE_MPI();
  EXPECT_EQ(Plan(arguments + " --split-size 10K", 3), plain);
}

TEST_F(PlanCommand, ReadsWhatSqlReads) {
  dir_.Write("a.json", Repeat(R"({"user":{"ids":[1,2]}})", 60'000) + R"({"user":{"ids":[1,"late"]}})");
  dir_.Write("b.json", R"({"user":null})");
  EXPECT_EQ(Plan("a.json b.json --key 'user.ids[2]' --workers 2")[0]["heaviest_keys"].dump(),
            R"([{"key":"2","rows":60000},{"key":"late","rows":1},{"key":"","rows":1}])");
  dir_.Write("c.json", R"({"o":{"a":1,"b":2}} {"o":{"b":2,"a":1}})");
  EXPECT_EQ(Plan("c.json --key o --workers 2")[0]["heaviest_keys"][0]["rows"], 2);
  dir_.Write("edges", "1 2\n1 3\n");
  EXPECT_EQ(Plan("\"read_edges('edges')\" --key source --workers 2")[0]["idle_workers"], 1);
  dir_.Write("odd.csv", "Sepal.Length,\"a,b\"\n1,2\n");
  EXPECT_EQ(Plan("- --key 'sepal.length, \"a,b\"' --workers 1 <odd.csv")[0]["heaviest_keys"][0]["key"], "1,2");
}

TEST_F(PlanCommand, BadInput) {
  EXPECT_EQ(
      Muster("plan consumption.csv --key regoin --workers 4").err,
      "muster: there is no column \"regoin\"; the columns are subscriber, period, region, type, index, unit, m3\n");
  dir_.Write("a.json", R"({"user":{"id":1}})");
  EXPECT_THAT(Muster("plan a.json --key user.name --workers 4").err, HasSubstr("the columns are user.id"));
  dir_.Write("none.csv", "k,v\n");
  EXPECT_EQ(Plan("none.csv --key k --workers 4")[0]["skew"], 1);
  EXPECT_THAT(Muster("plan none.csv --key k --workers 4").out, HasSubstr("There are no rows"));
  for (const char* wrong : {"--key k", "--key k --workers 0", "--key k, --workers 2"})
    EXPECT_EQ(Muster(std::string("plan none.csv ") + wrong).exit_code, 2);
}

TEST(Pages, WorkInChromium) {
  if (Shell("command -v chromedriver").exit_code != 0) GTEST_SKIP() << "chromedriver is not installed";
  const WorkingDir dir;
  const Finished run = Shell(Python("report/browser.py") + " " + Program());
  EXPECT_EQ(run.exit_code, 0) << run.out << run.err;
}

TEST(Findings, NameTheHotKeyOfAJoinOnEitherPath) {
  const WorkingDir dir;
  std::string keys;
  for (int key = 1; key <= 20'000; ++key) keys += fmt::format("{}\n", key);
  dir.Write("left", "k\n" + Repeat("0\n", 180'000) + keys);
  dir.Write("right", "k\n0\n0\n" + keys);
  for (const std::string memory : {"1G", "1M"}) {
    const Finished run = Muster(fmt::format(
        "sql \"SELECT count(*) AS n FROM 'left' JOIN 'right' USING (k)\" --threads 4 --memory {} --report r.html "
        "--profile p.json",
        memory));
    EXPECT_EQ(run.out, "n\n380000\n");
    EXPECT_THAT(run.err, ::testing::ContainsRegex("hot key: key 0 has about [789].% of the rows of the join on k"));
    EXPECT_THAT(ReadFile("r.html"), HasSubstr("key 0 has about"));
    // The threads share an index of the right side if it fits. Otherwise the left side's rows travel.
    EXPECT_EQ(json::parse(ReadFile("p.json"))["shuffled_bytes"] > 180'000, memory == "1M") << memory;
  }
}

}  // namespace
}  // namespace muster::testing

// The scripts of examples/sql, on real data where there is some, and else on invented data with known answers.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sql/in_process.h"
#include "support/program.h"

namespace muster::testing {
namespace {

class SqlExamples : public ::testing::Test {
 protected:
  SqlExamples() {
    // Cells A1 and A2 lie side by side above B1.
    dir_.Write("melbGrid.json", R"({"type":"FeatureCollection","features":[
        {"properties":{"id":"B1","xmin":144.7,"xmax":144.85,"ymin":-37.8,"ymax":-37.65}},
        {"properties":{"id":"A2","xmin":144.85,"xmax":145.0,"ymin":-37.65,"ymax":-37.5}},
        {"properties":{"id":"A1","xmin":144.7,"xmax":144.85,"ymin":-37.65,"ymax":-37.5}}]})");
    dir_.Write("sydGrid.json", R"({"features":[
        {"properties":{"id":13},"geometry":{"coordinates":[[[144.85,-37.5],[145,-37.5],[145,-37.65],[144.85,-37.65]]]}},
        {"properties":{"id":10},"geometry":{"coordinates":[[[144.7,-37.65],[144.85,-37.65],[144.85,-37.8],[144.7,-37.8]]]}},
        {"properties":{"id":9},"geometry":{"coordinates":[[[144.7,-37.5],[144.85,-37.5],[144.85,-37.65],[144.7,-37.65]]]}}]})");
    // Inside A1; on its right border; on its lower border; inside A2; outside; nowhere.
    dir_.Write("couchdb.json", R"({"total_rows":99,"offset":0,"rows":[
{"id":"1","doc":{"text":"Good! #Tram #rain","lang":"en","coordinates":{"coordinates":[144.8,-37.6]},"entities":{"hashtags":[{"text":"Tram"},{"text":"rain"}]}}},
{"id":"2","doc":{"text":"not good, #tram.","lang":"zh-cn","coordinates":{"coordinates":[144.85,-37.6]},"entities":{"hashtags":[{"text":"tram"}]}}},
{"id":"3","doc":{"text":"does not work goodness bad","user":{"lang":"de"},"lang":"en","coordinates":{"coordinates":[144.8,-37.65]},"entities":{"hashtags":[]}}},
{"id":"4","doc":{"text":"#café_1 GOOD?","lang":"und","coordinates":{"coordinates":[144.9,-37.6]},"entities":{"hashtags":[{"text":"café_1"}]}}},
{"id":"5","doc":{"text":"bad","lang":"fr","coordinates":{"coordinates":[150,-33]},"entities":{"hashtags":[]}}},
{"id":"6","doc":{"text":"bad","lang":"en","coordinates":null,"retweeted_status":{"entities":{"hashtags":[{"text":"no"}]}}}}
]})");
  }

  static std::string Run(const std::string& name) {
    const std::string script = ReadFile(SourceFile("examples/sql/" + name + ".sql"));
    const Answer answer = Ask(script);
    EXPECT_EQ(Ask(script, {3, 2, kMiB}, 1000).csv, answer.csv);
    return answer.failure + answer.csv;
  }

  void UseData(const std::string& name, const std::string& as) const { dir_.Write(as, ReadFile(DataFile(name))); }

  const WorkingDir dir_;
};

TEST_F(SqlExamples, TheThreeTweetQuestions) {
  REQUIRE_DATA();
  UseData("tweets/tweets-2023.json", "tweets.json");
  for (const std::string rule : {"state", "original"}) {
    Ask(fmt::format("COPY (SELECT full_name, {} AS code FROM '{}') TO 'places.csv'", rule,
                    DataFile("tweets/places.tsv")));
    ASSERT_EQ(Run("tweets"), "");
    for (const char* task : {"task1.csv", "task2.csv", "task3.csv"}) {
      EXPECT_EQ(ReadFile(task), ReadFile(DataFile("tweets/expected-" + rule + "/" + task)));
    }
  }
}

TEST_F(SqlExamples, AgreeWithMusterTweetsOnAuthorsInSeveralCities) {
  Muster("gen tweets --tweets 4000 --out tweets.json");
  Muster("tweets tweets.json --places tweets.places.json --out theirs");
  Ask("COPY (SELECT * FROM 'theirs/places.csv' AS t(full_name, tweets, code)) TO 'places.csv'");
  ASSERT_EQ(Run("tweets"), "");
  for (const std::string task : {"task1.csv", "task2.csv", "task3.csv"})
    EXPECT_EQ(ReadFile(task), ReadFile("theirs/" + task));
}

TEST_F(SqlExamples, HashtagsAndLanguages) {
  EXPECT_EQ(Run("2019_grid_hashtags"), "cell,posts,hashtags\nA1,3,\"#tram 2, #rain 1\"\nA2,1,#café_1 1\n");
  EXPECT_EQ(Run("2020_hashtags_languages"),
            "hashtag,uses\n#tram,2\n#café_1,1\n#rain,1\n\nlang,tweets\nen,3\nfr,1\nund,1\nzh-cn,1\n");
  EXPECT_EQ(Run("2022_grid_languages"), "cell,tweets,languages,commonest\nA1,2,2,\"en 1, zh 1\"\nB1,1,1,en 1\n");
}

TEST_F(SqlExamples, WordScores) {
  dir_.Write("AFINN.txt", "bad\t-3\ndoes not work\t-3\ngood\t3\nnot good\t-2\nwork\t1\n");
  EXPECT_EQ(Run("2021_word_scores"), "cell,tweets,score\nA1,2,1\nA2,1,3\nB1,1,-6\n");
}

TEST_F(SqlExamples, TheHappiestHour) {
  REQUIRE_DATA();
  UseData("tweets/couchdb-2024.json", "couchdb.json");
  EXPECT_EQ(Run("2024_happiest_hour"),
            "question,answer,amount\nhappiest hour,2021-06-21 05:00:00,7.85001\nhappiest day,2021-06-21,61.156735\n"
            "busiest hour,2021-06-21 02:00:00,70.0\nbusiest day,2021-06-21,999.0\nall sentiment,,61.156735\n");
}

TEST_F(SqlExamples, TheHappiestUsers) {
  dir_.Write("mastodon.ndjson", R"(
{"doc":{"account":{"id":"7","username":"old","createdAt":"2020-01-01T00:00:00Z"},"createdAt":"2025-01-01T10:05:00.000Z","sentiment":0.5}}
{"doc":{"account":{"id":"7","username":"new"},"createdAt":"2025-01-01T11:00:00.000Z","sentiment":0.25}}
{"doc":{"account":{"id":"8","username":"glum"},"createdAt":"2025-01-01T11:59:59.999Z","sentiment":-1}}
{"doc":{"account":{"id":"9","username":"mute"},"createdAt":"2025-01-01T12:00:00.000Z","sentiment":null}})");
  EXPECT_EQ(Run("2025_happiest_users"),
            "happiest_hour,sentiment\n2025-01-01 10:00:00,0.5\n2025-01-01 11:00:00,-0.75\n\n"
            "saddest_hour,sentiment\n2025-01-01 11:00:00,-0.75\n2025-01-01 10:00:00,0.5\n\n"
            "id,happiest_user,sentiment\n7,new,0.75\n8,glum,-1.0\n\n"
            "id,saddest_user,sentiment\n8,glum,-1.0\n7,new,0.75\n");
}

TEST_F(SqlExamples, TheMeterPipeline) {
  dir_.Write("readings.csv",
             "subscriber,period,region,type,index,unit\nA,2026-02,r,t,15,m3\nA,2026-01,r,,9,m3\nA,2026-01,r,t,10,m3\n"
             "A,2026-02,r,t,12,m3\nB,2026-01,r,t,1,m3\n");
  EXPECT_EQ(Run("meters"), "subscriber,period,region,type,index,unit,m3\nA,2026-02,r,t,15,m3,5\n");
  REQUIRE_DATA();
  UseData("meters/readings.csv", "readings.csv");
  EXPECT_EQ(Run("meters"), ReadFile(DataFile("meters/consumption.csv")));
}

}  // namespace
}  // namespace muster::testing

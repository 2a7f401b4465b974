// The course's sample files, against the answers that come with them.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/effort.h"
#include "support/files.h"
#include "support/layouts.h"
#include "support/program.h"
#include "tweets/place_rule.h"

namespace muster::testing {
namespace {

using ::testing::HasSubstr;

std::string OnSample(const std::string& file) {
  return fmt::format("tweets {} --places {} ", DataFile("tweets/" + file), DataFile("tweets/sal.json"));
}

void ExpectSampleAnswers(const std::string& options, int ranks) {
  for (const std::string rule : {"state", "original"}) {
    const TempDir out;
    const Finished run =
        Muster(OnSample("tweets-2023.json") + fmt::format("--out {} --match {} {}", out.path(), rule, options), ranks);
    ASSERT_EQ(run.exit_code, 0) << run.err;
    for (const char* file : {"task1.csv", "task2.csv", "task3.csv"}) {
      EXPECT_EQ(ReadFile(out / file), ReadFile(DataFile(fmt::format("tweets/expected-{}/{}", rule, file)))) << options;
    }
  }
}

TEST(TweetSample, OnThreadsAtSplitSizesFromOneByte) {
  REQUIRE_DATA();
  for (const int threads : {1, 2, 3, 8}) {
    for (const int split : {1, 2, 3, 64, 1000, 2057, 50'000, 10'000'000}) {
      if (split < 64 && threads != split && !Thorough()) continue;
      ExpectSampleAnswers(fmt::format("--threads {} --split-size {}", threads, split), 0);
    }
  }
}

class TweetSampleOnMpi : public ::testing::TestWithParam<int> {};

TEST_P(TweetSampleOnMpi, GivesTheExpectedBytes) {
  REQUIRE_DATA();
  REQUIRE_MPI();
  for (const char* options : {"--threads 2 --split-size 3001", "--threads 1"}) ExpectSampleAnswers(options, GetParam());
  if (GetParam() == 2 || Thorough()) ExpectSampleAnswers("--threads 1 --split-size 1", GetParam());
}

// places.tsv's names, made into tweets, come back in places.csv with its codes.
TEST_P(TweetSampleOnMpi, MatchesEveryListedPlace) {
  REQUIRE_DATA();
  REQUIRE_MPI();
  const TempDir dir;
  std::string tweets;
  std::array<std::vector<std::string>, 2> expected;
  const std::vector<std::string> lines = Lines(ReadFile(DataFile("tweets/places.tsv")));
  for (const std::string& line : std::span(lines).subspan(1)) {
    const size_t first = line.find('\t');
    const size_t second = line.rfind('\t');
    const std::string name = line.substr(0, first);
    tweets += R"({"data":{"author_id":"1"},"includes":{"places":[{"full_name":")" + name + "\"}]}}\n";
    const std::string field = name.find(',') == std::string::npos ? name : '"' + name + '"';
    expected[0].push_back(field + ",1," + line.substr(first + 1, second - first - 1));
    expected[1].push_back(field + ",1," + line.substr(second + 1));
  }
  for (const int rule : {0, 1}) {
    const Finished run =
        Muster(fmt::format("tweets {} --places {} --out {} --split-size 500 --match {}", dir.Write("t.json", tweets),
                           DataFile("tweets/sal.json"), dir.path(), rule == 0 ? "original" : "state"),
               GetParam());
    ASSERT_EQ(run.exit_code, 0) << run.err;
    expected[rule].emplace_back("place,tweets,match");
    EXPECT_THAT(Lines(ReadFile(dir / "places.csv")), ::testing::UnorderedElementsAreArray(expected[rule]));
  }
}

INSTANTIATE_TEST_SUITE_P(Ranks, TweetSampleOnMpi, ::testing::Values(1, 2, 3, 4, 7, 8));

TEST(TweetSample, ACouchDbDump) {
  REQUIRE_DATA();
  const Finished run = Muster(OnSample("couchdb-2024.json"));
  EXPECT_THAT(run.err, HasSubstr("1 row with no tweet\n  999 tweets: 36 in capital cities"));
}

// Every locality written as "name, State".
TEST(PlaceRules, TheStateRuleGivesNoLocalityAWrongCode) {
  REQUIRE_DATA();
  RunOn({}, [](Runtime runtime) {
    const tweets::Gazetteer gazetteer = tweets::LoadGazetteer(runtime.cluster, DataFile("tweets/sal.json"));
    const auto rule = tweets::MakeStateRule(gazetteer);
    int ambiguous = 0;
    for (const auto& [name, code] : gazetteer) {
      if (code[0] == '9') continue;
      const auto match =
          rule->Match(fmt::format("{}, {}", name.substr(0, name.find(" (")), tweets::kStates[code[0] - '1'].name));
      if (match.text == tweets::PlaceMatch::kAmbiguous) {
        ++ambiguous;
      } else {
        EXPECT_EQ(match.text, code) << name;
      }
    }
    EXPECT_EQ(ambiguous, 84);
  });
}

TEST(PlaceRules, TheOriginalRuleIsNotExponentialInTheWords) {
  const tweets::Gazetteer gazetteer = {{"far north bay (qld)", "3rqld"}};
  const auto rule = tweets::MakeOriginalRule(gazetteer);
  EXPECT_EQ(rule->Match(Repeat("far x ", 500)).text, "unmatched");
  EXPECT_EQ(rule->Match(Repeat("bay x ", 500) + "Queensland!").text, "3rqld");
}

}  // namespace
}  // namespace muster::testing

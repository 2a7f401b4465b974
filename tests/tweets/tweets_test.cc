// muster tweets on invented and generated tweets.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "cluster/transport/transport.h"
#include "support/effort.h"
#include "support/files.h"
#include "support/program.h"

namespace muster::testing {
namespace {

using ::testing::HasSubstr;

std::string Tweet(std::string_view author, std::string_view place) {
  const std::string includes = fmt::format(R"(,"includes":{{"places":[{{"full_name":"{}"}}]}})", place);
  return fmt::format("{{\"data\":{{\"author_id\":\"{}\"}}{}}}\n", author, place.empty() ? "" : includes);
}

class Tweets : public ::testing::Test {
 protected:
  Finished Run(const std::string& input, const std::string& options = "", int ranks = 0) {
    return Muster(fmt::format("tweets {} --places {} --out {} {}", input, gazetteer_, dir_ / "out", options), ranks);
  }
  std::string Out(const std::string& name) { return ReadFile(dir_ / ("out/" + name)); }
  std::string AllOutput() { return Shell("cat " + dir_ / "out/*").out; }

  const TempDir dir_;
  std::string gazetteer_ = dir_.Write("g.json", R"x({"bush (vic.)":{"gcc":"2rvic"},"atoll":{"gcc":"9oter"}})x");
};

TEST_F(Tweets, TiesOrdersAndFormatsAreAsSpecified) {
  const std::string tweets = Repeat(Tweet("10", "Melbourne"), 5) + Repeat(Tweet("10", "Canberra"), 2) +
                             Repeat(Tweet("9", "Perth") + Tweet("9", "Sydney"), 2) + Repeat(Tweet("100", "Atoll"), 4) +
                             Repeat(Tweet("18446744073709551615", ""), 8) + Tweet("7", "Bush, Victoria") +
                             Tweet("7", "=cmd()") + "{}";
  const Finished run = Run(dir_.Write("t.json", tweets), "--top 3");
  EXPECT_EQ(Out("task1.csv"),
            "Rank,Author Id,Number of Tweets Made\n#1,18446744073709551615,8\n#2,10,7\n#3,9,4\n#3,100,4\n");
  EXPECT_EQ(Out("task2.csv"),
            "Greater Capital City,Number of Tweets Made\n1gsyd,2\n2gmel,5\n5gper,2\n8acte,2\n9oter,4\n");
  EXPECT_EQ(Out("task3.csv"),
            "Rank,Author Id,Number of Unique City Locations and #Tweets\n"
            "1,10,\"2 (#7 tweets - #5gmel, #2acte)\"\n2,9,\"2 (#4 tweets - #2gsyd, #2gper)\"\n3,100,1 (#4 tweets - "
            "#4oter)\n");
  EXPECT_EQ(Out("task3_1.csv"),
            "author_id,gcc,tweet_count\n10,2gmel,5\n100,9oter,4\n10,8acte,2\n9,1gsyd,2\n9,5gper,2\n");
  EXPECT_EQ(Out("places.csv"),
            "place,tweets,match\nMelbourne,5,2gmel\nAtoll,4,9oter\nCanberra,2,8acte\nPerth,2,5gper\nSydney,2,1gsyd\n"
            "'=cmd(),1,unmatched\n\"Bush, Victoria\",1,2rvic\n");
  EXPECT_THAT(run.out, HasSubstr("2gmel  Greater Melbourne"));
  EXPECT_THAT(run.out, HasSubstr("Melbourne 5, Canberra 2"));
  EXPECT_THAT(
      run.err,
      HasSubstr("1 row with no tweet\n  25 tweets: 15 in capital cities, 1 rural, 1 unmatched, 8 with no place"));
}

TEST_F(Tweets, EveryLayoutOfInputAndWorkersGivesTheSameBytes) {
  REQUIRE_MPI();
  for (const char* layout : {"indented", "minified", "ndjson", "couchdb"}) {
    ASSERT_EQ(
        Muster(fmt::format("gen tweets --tweets 20000 --layout {0} --out {1}/{0}.json", layout, dir_.path())).exit_code,
        0);
  }
  gazetteer_ = dir_ / "indented.places.json";
  const std::string tables = Run(dir_ / "indented.json", "--threads 1 --top 5000").out;
  const std::string files = AllOutput();
  const auto expect_same = [&](const std::string& input, const std::string& options, int ranks) {
    Shell("rm -r " + dir_ / "out");
    const Finished run = Run(input, options + " --top 5000", ranks);
    EXPECT_TRUE(run.out == tables && AllOutput() == files) << input << options << run.err;
    return run.err;
  };
  expect_same(dir_ / "minified.json", "--threads 3 --split-size 10007", 0);
  expect_same(dir_ / "couchdb.json", "--threads 2", 3);
  // MPICH's mpirun dies of a long standard input, whatever the program.
  expect_same("-", "<" + dir_ / "minified.json", MpiLibrary().value_or("").starts_with("MPICH") ? 0 : 2);
  EXPECT_THAT(expect_same(dir_ / "ndjson.json", "--threads 2 --memory 1M", 2), HasSubstr("spilled"));
  Shell(fmt::format("cd {} && mkdir parts && split -l 3000 ndjson.json parts/ && gzip -1 parts/a[ab]", dir_.path()));
  expect_same(dir_ / "parts", "", 3);
}

TEST_F(Tweets, AnyNumberOfTiesIsWrittenWithinTheBudget) {
  std::string tweets;
  for (int author = 0; author < 600'000; ++author) tweets += Tweet(std::to_string(author), "");
  const Finished run =
      Shell(fmt::format("/usr/bin/time -f %M {} tweets {} --places {} --out {} --memory 8M --threads 2", Program(),
                        dir_.Write("t.json", tweets), gazetteer_, dir_ / "out"));
  EXPECT_THAT(run.out, HasSubstr("and 599,000 more"));
  EXPECT_EQ(Lines(Out("task1.csv")).back(), "#1,599999,1");
  EXPECT_THAT(run.err, HasSubstr(" spilled to "));
  EXPECT_LT(std::stoi(Lines(run.err).back()), PromisedKib(8));
}

TEST_F(Tweets, BadInputGivesOneMessageAndLeavesEarlierOutputAlone) {
  REQUIRE_MPI();
  const std::string good = Repeat(Tweet("1", "Sydney"), 999);
  ASSERT_EQ(Run(dir_.Write("good.json", good)).exit_code, 0);
  const std::string before = AllOutput();
  const std::vector<std::pair<std::string, std::string>> cases = {
      {dir_.Write("cut.json", good + "{\"v\":"),
       fmt::format("cut.json: byte {}: the input is cut short", good.size() + 5)},
      {dir_.Write("bracket.json", good + "{\"v\":[}\n" + good),
       fmt::format("bracket.json: byte {}: expected", good.size() + 6)},
      {dir_.Write("id.json", good + Tweet("x1", "")),
       fmt::format("byte {}: data.author_id: \"x1\" is not", good.size() + 21)},
      {dir_ / "absent.json", "absent.json: No such file or directory"},
      {dir_.Write("cut.gz", Gzip(good).substr(0, 200)), "cut.gz: byte 200: cannot read gzip: the data is cut short"},
      {dir_ / "good.json " + dir_.Write("other.json", "[{\"v\":1}]"),
       "other.json: no tweet in 1 record: looked for data.author_id"},
      {dir_.Write("empty.json", ""), "empty.json: no tweet in 0 records"}};
  for (const auto& [input, message] : cases) {
    for (const int ranks : {0, 4}) {
      const Finished run = Run(input, "--split-size 999", ranks);
      EXPECT_EQ(run.exit_code, 1);
      EXPECT_THAT(Lines(run.err), ::testing::ElementsAre(HasSubstr(message)));
      EXPECT_EQ(run.out, "");
      EXPECT_EQ(AllOutput(), before);
      EXPECT_EQ(NamesIn(dir_ / "out").size(), 5U);
    }
  }
}

TEST_F(Tweets, SkippedRecordsAreCountedEvenWhenQuiet) {
  const Finished run = Run(dir_.Write("t.json", Tweet("1", "") + Tweet("x", "")), "--on-error skip --quiet");
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_EQ(run.err, "muster: warning: 1 record with a bad value skipped\n");
}

TEST_F(Tweets, AFullDiskLeavesEarlierOutputAlone) {
  ASSERT_EQ(Run(dir_.Write("t.json", Tweet("1", "Sydney"))).exit_code, 0);
  const std::string before = AllOutput();
  Shell(fmt::format("ln -sf /dev/full {}", dir_ / "out/places.csv"));
  const Finished run = Run(dir_.Write("t.json", Tweet("2", "Perth")), "", HaveMpi() ? 2 : 0);
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(Lines(run.err), ::testing::ElementsAre(HasSubstr("places.csv: No space left on device")));
  Shell("rm " + dir_ / "out/places.csv");
  EXPECT_TRUE(before.ends_with(AllOutput()));
  EXPECT_EQ(NamesIn(dir_ / "out").size(), 4U);
}

TEST_F(Tweets, AFileThatIsNoGazetteerIsNamed) {
  gazetteer_ = dir_.Write("t.json", Tweet("1", "Sydney"));
  EXPECT_THAT(Run(gazetteer_).err, HasSubstr(R"(byte 8: "data" has no "gcc" code)"));
}

TEST_F(Tweets, TheGeneratorIsSeededAndInProportion) {
  const auto generate = [&](int seed) {
    return Muster(fmt::format("gen tweets --out - --size 4M --seed {}", seed)).out;
  };
  const std::string text = generate(1);
  EXPECT_TRUE(text == generate(1) && text != generate(2));
  EXPECT_TRUE(text.starts_with("[\n  {\n    \"_id\": \"") && text.ends_with("\n  }\n]\n"));
  const std::vector<std::string> lines = Lines(text);
  EXPECT_NEAR(static_cast<double>(text.size()) / std::count(lines.begin(), lines.end(), "  {"), 2057, 150);
}

}  // namespace
}  // namespace muster::testing

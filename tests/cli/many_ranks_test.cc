// Whole jobs on more ranks than one machine could start as processes.
#include <gtest/gtest.h>

#include "graph/friends.h"
#include "support/files.h"
#include "support/layouts.h"
#include "support/program.h"
#include "tweets/tweets.h"

namespace muster::testing {
namespace {

void RunJobOn(int ranks, const std::function<void(Job&)>& body) {
  RunOn({.ranks = ranks, .memory = 4 * kMiB}, [&](Runtime runtime) {
    Console console("test");
    Job job(runtime, {.split_bytes = 8 * kKiB}, console);
    body(job);
    job.PublishOutputs();
  });
}

TEST(ManyRanks, GiveTheTweetAnswersOfOne) {
  const TempDir dir;
  ASSERT_EQ(Muster("gen tweets --tweets 2000 --authors 300 --out " + dir / "t.json").exit_code, 0);
  for (const int ranks : {1, 256}) {
    RunJobOn(ranks, [&](Job& job) {
      tweets::Analyse(job, {{dir / "t.json"}, dir / "t.places.json", dir / std::to_string(ranks)});
    });
  }
  ASSERT_EQ(NamesIn(dir / "1").size(), 5U);
  for (const std::string& name : NamesIn(dir / "1"))
    EXPECT_EQ(ReadFile(dir / "256/" + name), ReadFile(dir / "1/" + name));
}

TEST(ManyRanks, GiveTheMutualFriendsOfOne) {
  const TempDir dir;
  ASSERT_EQ(Muster("gen graph --users 600 --out " + dir / "g.txt").exit_code, 0);
  for (const int ranks : {1, 256}) {
    RunJobOn(ranks, [&](Job& job) {
      graph::FindFriends(job, {.inputs = {dir / "g.txt"}, .out = dir / std::to_string(ranks)});
    });
  }
  EXPECT_GT(Lines(ReadFile(dir / "1")).size(), 5000U);
  EXPECT_TRUE(ReadFile(dir / "256") == ReadFile(dir / "1"));
}

}  // namespace
}  // namespace muster::testing

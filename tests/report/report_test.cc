#include <gmock/gmock.h>
#include <simdjson.h>

#include "base/error.h"
#include "base/random.h"
#include "profile/timeline.h"
#include "report/findings.h"
#include "report/profile_file.h"
#include "report/run_page.h"
#include "support/files.h"
#include "support/program.h"

namespace muster::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr int64_t kSecondNs = 1'000'000'000;

void Spend(WorkerProfile& worker, Phase phase, Span span) {
  worker.spans[static_cast<size_t>(phase)].push_back(span);
  worker.phase_s[static_cast<size_t>(phase)] += SecondsOf(span.inside);
}

// Ten seconds in which all scan for six, and then worker 1 writes.
Profile WithTail(int workers) {
  Profile profile{.wall_s = 10, .ranks = std::vector<RankProfile>(workers)};
  for (int rank = 0; rank < workers; ++rank) {
    WorkerProfile worker{rank, 0, "host" + std::to_string(rank / 2), {.records = 1, .bytes = 600, .scanning_s = 6}};
    Spend(worker, Phase::kScan, {0, 6 * kSecondNs, 6 * kSecondNs});
    Spend(worker, rank == 1 ? Phase::kWrite : Phase::kWait, {6 * kSecondNs, 10 * kSecondNs, 4 * kSecondNs});
    profile.workers.push_back(worker);
  }
  return profile;
}

std::string RefusalOf(const std::string& text) {
  try {
    RunPage(ParseProfile(text, "p.json"));
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

TEST(Profile, EfficienciesAndSerialTime) {
  const Profile profile = WithTail(4);
  EXPECT_DOUBLE_EQ(profile.load_balance(), 0.7);
  EXPECT_DOUBLE_EQ(profile.communication_efficiency(), 1);
  const SerialTime serial(profile);
  EXPECT_NEAR(serial.total_s, 4, 1e-9);
  EXPECT_NEAR(serial.begin_s, 6, 1e-9);
  EXPECT_EQ(serial.worker, 1U);
  EXPECT_EQ(serial.phase, Phase::kWrite);
}

TEST(Findings, ASlowHostIsNamedOnceForAllItsRanks) {
  Profile profile = WithTail(6);
  profile.workers[4].counters.bytes = profile.workers[5].counters.bytes = 120;
  EXPECT_EQ(FindingsOf(profile).at(0).evidence, "a worker of host2 got through 20 B/s, against 100 B/s elsewhere");
}

TEST(ProfileFile, ComesBackWhole) {
  const std::string text = ProfileJson(WithTail(3));
  EXPECT_EQ(ProfileJson(ParseProfile(text, "p.json")), text);
}

// format1.json is as the first release wrote them. Never change it.
TEST(ProfileFile, Format1StaysReadable) {
  const Profile profile = ParseProfile(ReadFile(SourceFile("tests/report/format1.json")), "p.json");
  EXPECT_EQ(profile.workers.size(), 2U);
  EXPECT_EQ(profile.Total(&Counters::records), 2200U);
  EXPECT_EQ(profile.observations.keys.at(0).heaviest.at(0).name, "\"m3\"");
  EXPECT_GT(profile.ranks.at(1).sent_bytes.at(0), 0U);
  EXPECT_GT(profile.makespan_s(), 0);
}

TEST(ProfileFile, LaterFieldsAndPhasesAreTaken) {
  const Profile profile = ParseProfile(R"({"format":1,"wall_s":2,"new":[1],"workers":[{}],
      "phases":[{"name":"dream","seconds":[2],"spans":[[[0,2,2]]]}]})",
                                       "p.json");
  EXPECT_EQ(profile.makespan_s(), 2);
}

TEST(ProfileFile, DamagedAndNewerOnesAreRefused) {
  const std::string good = ProfileJson(WithTail(2));
  const auto with = [&](const std::string& from, const std::string& to) {
    return RefusalOf(std::string(good).replace(good.find(from), from.size(), to));
  };
  EXPECT_THAT(with("\"format\":1", "\"format\":2"), HasSubstr("p.json is a profile of format 2"));
  EXPECT_THAT(with("\"wall_s\":10.0", "\"wall_s\":-1"), HasSubstr("wall_s is not a number in its range"));
  EXPECT_THAT(with("\"rank\":1", "\"rank\":99999"), HasSubstr("rank is out of range"));
  EXPECT_THAT(with("\"seconds\":[4.0,0.0]", "\"seconds\":[4.0]"), HasSubstr("does not list every worker"));
  EXPECT_THAT(RefusalOf(good.substr(0, 500)), HasSubstr("broken or cut short"));
  EXPECT_THAT(RefusalOf("[]"), HasSubstr("format is missing"));

  Random random(1);
  int refused = 0;
  for (int trial = 0; trial < 300; ++trial) {
    std::string text = good;
    text[random.Below(text.size())] = random.Pick(std::string_view("0919e-\"[{x"));
    refused += RefusalOf(text).empty() ? 0 : 1;
  }
  EXPECT_GT(refused, 50);
}

TEST(Trace, SlicesDoNotOverlapAndKeepTheirLengths) {
  Profile profile = WithTail(2);
  profile.workers[0].spans[static_cast<size_t>(Phase::kScan)][0].inside = 5 * kSecondNs;
  Spend(profile.workers[0], Phase::kRead, {0, 5 * kSecondNs, kSecondNs});
  simdjson::dom::parser parser;
  std::string slices;
  for (const simdjson::dom::element event : parser.parse(TraceJson(profile))["traceEvents"]) {
    if (std::string_view{event["ph"]} != "X" || uint64_t{event["pid"]} != 0) continue;
    slices += std::string(event["name"]) + std::to_string(uint64_t{event["ts"]} / 1'000'000) + '+' +
              std::to_string(uint64_t{event["dur"]} / 1'000'000) + ' ';
  }
  EXPECT_EQ(slices, "read0+1 scan1+5 wait6+4 ");
}

TEST(RunPage, HasNoNanWhenNothingHappened) {
  const Profile profile{.workers = {{}}, .ranks = {{}}};
  EXPECT_THAT(RunPage(profile) + ProfileJson(profile), Not(::testing::ContainsRegex("[^a-z](nan|inf|null)")));
}

TEST(RunPage, StaysUnder5MegabytesWith1024NoisyWorkers) {
  constexpr int kWorkers = 1024;
  Profile profile = WithTail(kWorkers);
  Random random(1);
  for (WorkerProfile& worker : profile.workers) {
    worker.spans = {};
    for (int64_t i = 0; i < 32 * static_cast<int64_t>(kPhaseCount); ++i) {
      const int64_t begin = i % 32 * 10 * kSecondNs / 32;
      Spend(worker, static_cast<Phase>(i / 32),
            {begin, begin + 10 * kSecondNs / 32, static_cast<int64_t>(random.Below(kSecondNs / 16))});
    }
    for (int to = 0; to < kWorkers; ++to) profile.ranks[worker.rank].sent_bytes.push_back(random.Below(1'000'000));
    profile.ranks[worker.rank].memory.assign(128, {1, 1000});
  }
  const std::string page = RunPage(profile);
  EXPECT_LT(page.size(), 5'000'000U);
  EXPECT_THAT(page, HasSubstr("rank 1023 on host511"));
}

}  // namespace
}  // namespace muster::testing

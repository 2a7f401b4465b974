#include "profile/profile.h"

#include <gtest/gtest.h>

namespace muster {
namespace {

TEST(Recorder, StaysSmallAndAccountsForEveryNanosecond) {
  Recorder recorder;
  const auto stop = Recorder::Clock::now() + std::chrono::milliseconds(600);
  while (Recorder::Clock::now() < stop) {
    const PhaseScope scan(recorder, Phase::kScan);
    const PhaseScope read(recorder, Phase::kRead);
  }
  recorder.Switch(Phase::kWait);
  int64_t inside = 0;
  for (const Phase phase : {Phase::kWait, Phase::kScan, Phase::kRead}) {
    EXPECT_LE(recorder.spans(phase).size(), Recorder::kMaxSpans);
    for (const Span& span : recorder.spans(phase)) inside += span.inside;
  }
  EXPECT_EQ(inside, recorder.spans(Phase::kWait).back().end);
}

TEST(Profile, WaitingIsNotWork) {
  Profile profile{.workers = std::vector<WorkerProfile>(4)};
  EXPECT_EQ(profile.skew(), 1);
  profile.workers[0].phase_s = {9, 1, 0, 2};
  profile.workers[1].phase_s = {9, 1};
  EXPECT_EQ(profile.makespan_s(), 3);
  EXPECT_EQ(profile.total_work_s(), 4);
  EXPECT_EQ(profile.skew(), 3);
}

}  // namespace
}  // namespace muster

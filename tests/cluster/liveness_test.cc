#include "cluster/transport/liveness.h"

#include <gmock/gmock.h>

namespace muster::testing {
namespace {

using ::testing::ElementsAre;

TEST(Liveness, QuestionsRankZeroAndThoseItWroteTo) {
  EXPECT_THAT(Liveness(0, 4).Beat().to_question, ElementsAre(1, 2, 3));
  Liveness liveness(1, 4);
  liveness.WroteTo(3);
  EXPECT_THAT(liveness.Beat().to_question, ElementsAre(0, 3));
  EXPECT_THAT(liveness.Beat().to_question, ElementsAre());
  liveness.HeardFrom(0);
  liveness.HeardFrom(3);
  EXPECT_THAT(liveness.Beat().to_question, ElementsAre(0));
}

TEST(Liveness, LosesARankOnlyAfterUnbrokenSilence) {
  Liveness liveness(1, 4);
  liveness.WroteTo(2);
  const auto beat = [&] {
    liveness.HeardFrom(0);
    return liveness.Beat().lost;
  };
  for (int i = 0; i < Liveness::kBeatsOfPatience; ++i) EXPECT_EQ(beat(), std::nullopt);
  liveness.HeardFrom(2);
  liveness.WroteTo(2);
  for (int i = 0; i < Liveness::kBeatsOfPatience; ++i) EXPECT_EQ(beat(), std::nullopt);
  EXPECT_EQ(beat(), 2);
}

TEST(Liveness, SuspectsItselfWhenAllOthersAreSilent) {
  Liveness liveness(0, 3);
  liveness.Beat();
  EXPECT_TRUE(liveness.Beat().alone);
  liveness.HeardFrom(2);
  EXPECT_FALSE(liveness.Beat().alone);
}

}  // namespace
}  // namespace muster::testing

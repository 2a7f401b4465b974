#include "cluster/ledger.h"

#include <gtest/gtest.h>

namespace muster {
namespace {

using Kind = Deal::Kind;

// One input of 300 bytes, with its first record at 5, dealt in three splits to workers 0, 1 and 2.
class LedgerTest : public ::testing::Test {
 protected:
  LedgerTest() {
    Tell({.kind = Kind::kAskIdle});
    Tell({.kind = Kind::kOpened, .start = 5});
    for (int worker = 0; worker < 3; ++worker)
      splits_.push_back(Tell({.kind = Kind::kAskIdle, .worker = worker}).at(0));
  }

  std::vector<Deal> Tell(const Deal& deal) {
    ledger_.Handle(0, deal, "");
    return std::exchange(answers_, {});
  }

  std::vector<Deal> Report(int worker, uint64_t start, uint64_t next) {
    return Tell(
        {.kind = Kind::kReport, .worker = worker, .begin = splits_[worker].begin, .start = start, .next = next});
  }

  Progress progress_;
  std::vector<Deal> answers_;
  std::vector<Deal> splits_;
  Ledger ledger_{{{.size = 300}}, 100, progress_, [this](int, const Deal& deal, auto) { answers_.push_back(deal); }};
};

TEST_F(LedgerTest, ConfirmsAGuessOnlyOnceTheSplitBeforeItHasEndedThere) {
  EXPECT_EQ(splits_[0].start, 5U);
  EXPECT_EQ(splits_[1].start, kUnknownOffset);
  EXPECT_TRUE(Report(1, 110, 220).empty());
  const std::vector<Deal> verdicts = Report(0, 5, 110);
  ASSERT_EQ(verdicts.size(), 1U);
  EXPECT_EQ(verdicts[0].kind, Kind::kConfirmed);
  EXPECT_EQ(progress_.done, 220U);
}

TEST_F(LedgerTest, HasAWrongGuessReadAgainBeforeItSettlesLaterOnes) {
  Report(2, 220, kEndOfInput);
  Report(1, 107, 220);
  const std::vector<Deal> redo = Report(0, 5, 110);
  ASSERT_EQ(redo.size(), 1U);
  EXPECT_EQ(redo[0].kind, Kind::kRedo);
  EXPECT_EQ(redo[0].start, 110U);
  EXPECT_EQ(Report(1, 110, 220).at(0).kind, Kind::kConfirmed);
  EXPECT_EQ(Tell({.kind = Kind::kAskIdle}).at(0).kind, Kind::kFinished);
}

TEST_F(LedgerTest, DiscardsASplitThatLiesInsideOneRecord) {
  Report(1, 150, 210);
  EXPECT_EQ(Report(0, 5, 250).at(0).kind, Kind::kDiscard);
  EXPECT_TRUE(Tell({.kind = Kind::kAskIdle}).empty());
}

}  // namespace
}  // namespace muster

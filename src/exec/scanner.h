#pragma once

#include <deque>
#include <map>

#include "exec/scan.h"
#include "exec/stream_dealer.h"
#include "storage/input/frame_index.h"

namespace muster {

// One worker's side of a scan: it asks for work, reads what it is dealt, and holds back whatever it read from a
// guessed start until the ledger has confirmed the guess.
class Scanner final : public Scan::Reader {
 public:
  Scanner(const Scan::Plan& plan, Dealer& dealer, Worker& worker);

  void GoOn() override;
  void AskIfIdle() override;
  bool CanStep() const override;
  void Step() override;

 private:
  using Message = Dealer::Message;

  struct Held {
    std::vector<Batch> batches;
    uint64_t bytes = 0;
    bool trusted = false;  // Some or all of its batches were passed on instead.
  };

  void TakeMessagesAndWork();
  void Accept(Message message);
  void AskAhead(size_t depth);
  bool HoldsTooMuch() const;
  bool MayTrustGuess() const;

  void Open(const Deal& deal);
  void AttachAt(const Deal& split, uint64_t offset);
  std::optional<FrameIndex> IndexIfInFrames(const InputContents& contents);
  void ReadExactSplit(Deal split, std::string_view layout);
  void ReadGuessedSplit(Deal split, std::string_view layout);
  void Settle(const Deal& verdict);
  void ReadBlock(Message block);
  void CountSplit(const Deal& split);
  void Deliver(const Batch& batch);
  void Observe(const Batch& batch);

  const Scan::Plan& plan_;
  Dealer& dealer_;
  Worker& worker_;
  const size_t chunk_bytes_;
  const uint64_t most_held_bytes_;
  const bool may_open_;
  std::unique_ptr<RecordReader> reader_;
  const bool skips_;
  Window window_;
  std::unique_ptr<InputFile> file_;
  uint64_t file_input_ = 0;
  std::unique_ptr<InputContents> frames_;  // Of file_, if the window is on what it decompresses to.
  std::unique_ptr<StreamDealer> stream_;

  std::deque<Message> work_;
  size_t unanswered_ = 0;
  size_t most_held_splits_ = 1;
  std::map<std::pair<uint64_t, uint64_t>, Held> held_;  // By input and the split's begin.
  Reservation held_bytes_;
  std::map<uint64_t, size_t> tallies_;  // By input, its place among the observations.
};

}  // namespace muster

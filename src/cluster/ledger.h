#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "cluster/deal.h"
#include "profile/progress.h"

namespace muster {

// Rank 0's account of a scan: which split goes to whom, and whether the place where a worker began reading is where
// the split before it really ended. A plain state machine, with no threads or I/O of its own.
class Ledger {
 public:
  struct Input {
    uint64_t size = 0;       // kEndOfInput for a pipe.
    std::vector<int> ranks;  // Those that can read it, ascending. Empty for all.
  };
  using Send = std::function<void(int worker, const Deal& deal, std::string_view payload)>;

  Ledger(std::vector<Input> inputs, uint64_t split_bytes, Progress& progress, Send send);

  // Takes a message from a worker on `rank`.
  void Handle(int rank, const Deal& deal, std::string_view payload);

  // These are for checkpoints, and for while no worker is at the scan. A frontier is the offset of an input's first
  // unread record: kUnknownOffset before it is opened, and kEndOfInput after it is read.
  std::vector<uint64_t> Frontiers() const;
  void GoOnFrom(const std::vector<uint64_t>& frontiers);

  // `due` is asked whenever something has been read. If it says so, all workers are brought to kPaused.
  void PauseWhen(std::function<bool()> due) { pause_is_due_ = std::move(due); }
  void EndPause();

 private:
  struct Split {
    Deal deal;  // As dealt, then as reported.
    bool exact = false;
    bool reported = false;
  };
  struct Account {
    Deal opened;
    std::string layout;
    std::vector<InputPart> parts;
    uint64_t dealt_to = 0;
    uint64_t frontier = 0;                // The first record that no settled split holds.
    std::map<uint64_t, Split> unsettled;  // By where they begin.
    int stream_reader = 0;
    bool stream_paused = false;
  };
  struct Asker {
    int rank;
    int worker;
    bool may_open;
  };

  bool CanRead(int rank, size_t input) const;
  uint64_t EarlierFrontier(size_t input) const;
  void PauseIfDue();
  void PauseStream(size_t input);
  bool IsAtRest() const;
  bool TryAnswer(const Asker& asker, bool idle);
  bool TryDealSplit(const Asker& asker);
  bool TryDealInput(const Asker& asker);
  bool TryReferToStream(const Asker& asker);
  void Open(const Deal& opened, std::string_view payload);
  uint64_t StoredBytesBefore(size_t input, uint64_t offset) const;
  void TakeReport(const Deal& report);
  void Settle(size_t input);
  void MoveFrontier(size_t input, uint64_t next);
  void CloseIfFinished(size_t input);

  const uint64_t split_bytes_;
  Progress& progress_;
  Send send_;
  const std::vector<Input> inputs_;
  std::map<size_t, Account> accounts_;  // Of the inputs that are being read.
  std::set<size_t> unopened_;
  std::set<size_t> dealable_;  // Opened, with bytes that are not dealt yet.
  std::vector<size_t> streams_;
  uint64_t undealt_ = 0;
  size_t referrals_ = 0;
  size_t unfinished_;
  std::vector<Asker> waiting_;
  std::map<size_t, uint64_t> earlier_frontiers_;  // Of the inputs that an earlier run left half read.
  std::function<bool()> pause_is_due_;
  bool pausing_ = false;
  size_t being_opened_ = 0;
};

}  // namespace muster

#include "cluster/ledger.h"

#include <algorithm>

#include "base/error.h"

namespace muster {

using Kind = Deal::Kind;

Ledger::Ledger(std::vector<Input> inputs, uint64_t split_bytes, Progress& progress, Send send)
    : split_bytes_(split_bytes),
      progress_(progress),
      send_(std::move(send)),
      inputs_(std::move(inputs)),
      unfinished_(inputs_.size()) {
  for (const Input& input : inputs_) {
    if (input.size == kEndOfInput) {
      progress.total_known = false;
    } else {
      progress.total += input.size;
      undealt_ += input.size;
    }
    unopened_.insert(unopened_.size());
  }
}

void Ledger::Handle(int rank, const Deal& deal, std::string_view payload) {
  const Asker asker{rank, deal.worker, deal.kind != Kind::kAskToHelp};
  switch (deal.kind) {
    case Kind::kAskIdle:
    case Kind::kAskToHelp:
      if (!TryAnswer(asker, true)) waiting_.push_back(asker);
      return;
    case Kind::kAskAhead:
      if (!TryAnswer(asker, false)) send_(deal.worker, {.kind = Kind::kNothing}, {});
      return;
    case Kind::kStreamRead: progress_.done += deal.end; return;
    case Kind::kOpened:
      accounts_[deal.input].layout = payload;
      dealable_.insert(deal.input);
      MoveFrontier(deal.input, deal.start);
      CloseIfFinished(deal.input);
      break;
    case Kind::kStreaming:
      accounts_[deal.input].stream_reader = deal.worker;
      streams_.push_back(deal.input);
      break;
    case Kind::kStreamEnded:
      std::erase(streams_, deal.input);
      accounts_.erase(deal.input);
      --unfinished_;
      break;
    default:
      TakeReport(deal);
      if (unfinished_ > 0) return;
  }
  std::erase_if(waiting_, [&](const Asker& waiting) { return TryAnswer(waiting, true); });
}

bool Ledger::CanRead(int rank, size_t input) const {
  const std::vector<int>& ranks = inputs_[input].ranks;
  return ranks.empty() || std::binary_search(ranks.begin(), ranks.end(), rank);
}

bool Ledger::TryAnswer(const Asker& asker, bool idle) {
  if (TryDealSplit(asker)) return true;
  // A new input may turn out to be a stream, which is a long job: only a worker that can start at once gets one.
  if (idle && asker.may_open && TryDealInput(asker)) return true;
  const auto readable = [&](size_t input) { return CanRead(asker.rank, input); };
  if (asker.may_open && std::any_of(unopened_.begin(), unopened_.end(), readable)) return false;
  if (TryReferToStream(asker)) return true;
  if (!idle || unfinished_ > 0) return false;
  send_(asker.worker, {.kind = Kind::kFinished}, {});
  return true;
}

bool Ledger::TryDealSplit(const Asker& asker) {
  const auto found =
      std::find_if(dealable_.begin(), dealable_.end(), [&](size_t input) { return CanRead(asker.rank, input); });
  if (found == dealable_.end()) return false;

  Account& account = accounts_[*found];
  Split split{.exact = account.unsettled.empty()};
  split.deal = {.kind = Kind::kSplit, .worker = asker.worker, .input = *found};
  split.deal.begin = std::max(account.dealt_to, account.frontier);
  split.deal.end = split.deal.begin + std::min(split_bytes_, inputs_[*found].size - split.deal.begin);
  if (split.exact) split.deal.start = account.frontier;
  split.deal.undealt = undealt_ -= split.deal.end - account.dealt_to;
  account.dealt_to = split.deal.end;
  account.unsettled[split.deal.begin] = split;
  if (account.dealt_to == inputs_[*found].size) dealable_.erase(found);
  send_(asker.worker, split.deal, account.layout);
  return true;
}

bool Ledger::TryDealInput(const Asker& asker) {
  // Of the inputs that it can read, the one that the fewest other ranks could take over.
  auto best = unopened_.end();
  for (auto input = unopened_.begin(); input != unopened_.end(); ++input) {
    if (!CanRead(asker.rank, *input)) continue;
    const size_t readers = inputs_[*input].ranks.size();
    if (best == unopened_.end() || readers < inputs_[*best].ranks.size()) best = input;
    if (readers <= 1) break;
  }
  if (best == unopened_.end()) return false;
  send_(asker.worker, {.kind = Kind::kOpen, .input = *best}, {});
  unopened_.erase(best);
  return true;
}

bool Ledger::TryReferToStream(const Asker& asker) {
  if (streams_.empty()) return false;
  const size_t input = streams_[referrals_++ % streams_.size()];
  send_(accounts_[input].stream_reader, {.kind = Kind::kHungry, .worker = asker.worker, .input = input}, {});
  return true;
}

void Ledger::TakeReport(const Deal& report) {
  MUSTER_CHECK(report.kind == Kind::kReport);
  Split& split = accounts_.at(report.input).unsettled.at(report.begin);
  split.deal.start = report.start;
  split.deal.next = report.next;
  split.reported = true;
  Settle(report.input);
  CloseIfFinished(report.input);
}

void Ledger::Settle(size_t input) {
  Account& account = accounts_[input];
  while (!account.unsettled.empty() && account.unsettled.begin()->second.reported) {
    Split& split = account.unsettled.begin()->second;
    Deal verdict = split.deal;
    if (account.frontier >= verdict.end) {
      verdict.kind = Kind::kDiscard;
      verdict.next = account.frontier;
    } else if (verdict.start == account.frontier) {
      verdict.kind = Kind::kConfirmed;
    } else {
      verdict.kind = Kind::kRedo;
      verdict.start = account.frontier;
      split.exact = true;
      split.reported = false;
      return send_(verdict.worker, verdict, account.layout);
    }
    if (!split.exact) send_(verdict.worker, verdict, {});
    account.unsettled.erase(account.unsettled.begin());
    MoveFrontier(input, verdict.next);
  }
}

void Ledger::MoveFrontier(size_t input, uint64_t next) {
  Account& account = accounts_[input];
  const uint64_t size = inputs_[input].size;
  progress_.done += std::min(next, size) - std::min(account.frontier, size);
  account.frontier = next;
  if (next == kEndOfInput) dealable_.erase(input);
}

void Ledger::CloseIfFinished(size_t input) {
  const Account& account = accounts_.at(input);
  if (account.frontier != kEndOfInput || !account.unsettled.empty()) return;
  accounts_.erase(input);
  --unfinished_;
}

}  // namespace muster

#include "cluster/ledger.h"

#include <algorithm>

#include "base/buffer.h"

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
    case Kind::kStreamRead: progress_.done += deal.end; return PauseIfDue();
    case Kind::kOpened:
      --being_opened_;
      Open(deal, payload);
      break;
    case Kind::kStreaming:
      --being_opened_;
      accounts_[deal.input].stream_reader = deal.worker;
      streams_.push_back(deal.input);
      if (pausing_) PauseStream(deal.input);
      break;
    case Kind::kStreamPaused:
      accounts_.at(deal.input).frontier = deal.next;
      accounts_.at(deal.input).stream_paused = true;
      break;
    case Kind::kStreamEnded:
      std::erase(streams_, deal.input);
      accounts_.erase(deal.input);
      --unfinished_;
      PauseIfDue();
      break;
    default:
      TakeReport(deal);
      PauseIfDue();
      if (unfinished_ > 0 && !pausing_) return;
  }
  std::erase_if(waiting_, [&](const Asker& waiting) { return TryAnswer(waiting, true); });
}

std::vector<uint64_t> Ledger::Frontiers() const {
  std::vector<uint64_t> frontiers(inputs_.size(), kEndOfInput);
  for (const size_t input : unopened_) frontiers[input] = EarlierFrontier(input);
  for (const auto& [input, account] : accounts_) frontiers[input] = account.frontier;
  return frontiers;
}

uint64_t Ledger::EarlierFrontier(size_t input) const {
  const auto found = earlier_frontiers_.find(input);
  return found == earlier_frontiers_.end() ? kUnknownOffset : found->second;
}

void Ledger::GoOnFrom(const std::vector<uint64_t>& frontiers) {
  MUSTER_CHECK(frontiers.size() == inputs_.size());
  for (size_t input = 0; input < inputs_.size(); ++input) {
    if (frontiers[input] < kUnknownOffset) earlier_frontiers_[input] = frontiers[input];
    if (frontiers[input] != kEndOfInput) continue;
    unopened_.erase(input);
    --unfinished_;
    undealt_ -= inputs_[input].size;
    progress_.done += inputs_[input].size;
  }
}

void Ledger::PauseIfDue() {
  if (pausing_ || !pause_is_due_ || !pause_is_due_()) return;
  pausing_ = true;
  for (const size_t input : streams_) PauseStream(input);
}

void Ledger::PauseStream(size_t input) {
  send_(accounts_.at(input).stream_reader, {.kind = Kind::kPause, .input = input}, {});
}

bool Ledger::IsAtRest() const {
  return being_opened_ == 0 &&
         std::ranges::all_of(accounts_, [](const auto& one) { return one.second.unsettled.empty(); }) &&
         std::ranges::all_of(streams_, [&](size_t input) { return accounts_.at(input).stream_paused; });
}

void Ledger::EndPause() {
  pausing_ = false;
  for (const size_t input : streams_) accounts_.at(input).stream_paused = false;
}

void Ledger::Open(const Deal& opened, std::string_view payload) {
  Account& account = accounts_[opened.input];
  account.opened = opened;
  if (opened.parts == 0) account.opened.size = inputs_[opened.input].size;
  account.layout = payload.substr(0, payload.size() - opened.parts * sizeof(InputPart));
  for (ByteReader in(payload.substr(account.layout.size())); !in.done();) account.parts.push_back(in.Get<InputPart>());
  dealable_.insert(opened.input);
  const uint64_t earlier = EarlierFrontier(opened.input);
  MoveFrontier(opened.input, earlier == kUnknownOffset       ? opened.start
                             : earlier < account.opened.size ? earlier
                                                             : kEndOfInput);
  CloseIfFinished(opened.input);
}

// For an input in parts, a proportion.
uint64_t Ledger::StoredBytesBefore(size_t input, uint64_t offset) const {
  const Deal& opened = accounts_.at(input).opened;
  if (offset >= opened.size) return inputs_[input].size;
  if (opened.parts == 0) return offset;
  return static_cast<uint64_t>(static_cast<double>(offset) / static_cast<double>(opened.size) *
                               static_cast<double>(inputs_[input].size));
}

bool Ledger::CanRead(int rank, size_t input) const {
  const std::vector<int>& ranks = inputs_[input].ranks;
  return ranks.empty() || std::binary_search(ranks.begin(), ranks.end(), rank);
}

bool Ledger::TryAnswer(const Asker& asker, bool idle) {
  if (pausing_ && unfinished_ > 0) {
    if (!idle || !IsAtRest()) return false;
    send_(asker.worker, {.kind = Kind::kPaused}, {});
    return true;
  }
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
  Split split{account.opened, account.unsettled.empty() || account.opened.parts_begin_records};
  Deal& deal = split.deal;
  deal.kind = Kind::kSplit;
  deal.worker = asker.worker;
  deal.begin = std::max(account.dealt_to, account.frontier);
  deal.end = deal.begin + std::min(split_bytes_, deal.size - deal.begin);
  if (!account.parts.empty()) {
    const auto after = std::ranges::upper_bound(account.parts, deal.begin, {}, &InputPart::begin);
    deal.part = after[-1];
    deal.end = after == account.parts.end() ? deal.size : after->begin;
  }
  deal.start = deal.parts_begin_records ? deal.begin : split.exact ? account.frontier : kUnknownOffset;
  deal.undealt = undealt_ -= StoredBytesBefore(*found, deal.end) - StoredBytesBefore(*found, account.dealt_to);
  account.dealt_to = deal.end;
  account.unsettled[deal.begin] = split;
  if (account.dealt_to == deal.size) dealable_.erase(found);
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
  send_(asker.worker, {.kind = Kind::kOpen, .input = *best, .start = EarlierFrontier(*best)}, {});
  ++being_opened_;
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
  progress_.done += StoredBytesBefore(input, next) - StoredBytesBefore(input, account.frontier);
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

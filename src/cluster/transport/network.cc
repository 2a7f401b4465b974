#include "cluster/transport/network.h"

#include <algorithm>
#include <chrono>

#include <fmt/core.h>

namespace muster {
namespace {

// MPI can only be polled, so an idle pump naps for longer and longer.
constexpr std::chrono::microseconds kShortestNap{50};
constexpr std::chrono::microseconds kLongestNap{1000};

}  // namespace

Network::Network(Transport& transport, size_t frame_bytes)
    : transport_(transport),
      rank_(transport.rank()),
      ranks_(transport.ranks()),
      frame_bytes_(frame_bytes),
      sent_bytes_(ranks_),
      liveness_(rank_, ranks_) {
  MUSTER_CHECK(frame_bytes > sizeof(Envelope));
  handlers_[next_channel_++] = [this](int source, Buffer message) { return OnControl(source, std::move(message)); };
  if (ranks_ > 1) pump_ = std::thread([this] { Pump(); });
}

Network::~Network() { StopPump(); }

void Network::Fail(const Failure& failure) {
  // Reported before the flag is raised, so that it reaches rank 0 ahead of this rank's leaving.
  if (const std::scoped_lock lock(delivery_mutex_); !cancelled()) {
    own_failure_ = failure;
    SendControl(0, Control::kFailed, failure);
    cancelled_ = true;
  }
  Notify();
}

void Network::FailHere(std::string_view cause) {
  Fail({ranks_ == 1 ? std::string(cause) : fmt::format("{} ({})", cause, NameOf(rank_))});
}

void Network::FailWithCurrentException() {
  try {
    throw;
  } catch (const Cancelled&) {
    return;
  } catch (const HostError& error) {
    FailHere(error.what());
  } catch (const Error& error) {
    Fail({error.what(), error.exit_code()});
  } catch (const std::bad_alloc&) {
    FailHere("out of memory; a lower --memory makes muster spill sooner");
  } catch (const std::exception& error) {
    Fail({error.what()});
  } catch (...) {
    Fail({"an exception that is not a std::exception was thrown"});
  }
}

std::optional<Failure> Network::failure() const {
  const std::scoped_lock lock(delivery_mutex_);
  return failure_;
}

std::optional<Failure> Network::own_failure() const {
  const std::scoped_lock lock(delivery_mutex_);
  return own_failure_;
}

Liveness::Verdict Network::Beat() {
  Liveness::Verdict verdict = liveness_.Beat();
  for (const int peer : verdict.to_question) SendControl(peer, Control::kQuestion);
  return verdict;
}

std::string Network::NameOf(int rank) const {
  const std::scoped_lock lock(delivery_mutex_);
  return hosts_.empty() ? fmt::format("rank {}", rank) : fmt::format("rank {} on {}", rank, hosts_[rank]);
}

void Network::SetHosts(std::vector<std::string> hosts) {
  const std::scoped_lock lock(delivery_mutex_);
  hosts_ = std::move(hosts);
}

std::optional<Failure> Network::Leave() {
  SendControl(0, Control::kLeaving);
  Doorbell& bell = DoorbellOf(0);
  for (uint64_t seen = bell.rings(); !all_left_ && !abandoned_; seen = bell.rings()) bell.Wait(seen);
  StopPump();
  return failure() || !abandoned_ ? failure() : own_failure();
}

void Network::Abandon() {
  abandoned_ = true;
  Notify();
}

Doorbell& Network::DoorbellOf(int thread) {
  const std::scoped_lock lock(waiters_mutex_);
  while (std::ssize(doorbells_) <= thread) doorbells_.emplace_back();
  return doorbells_[thread];
}

void Network::WaitFor(FunctionRef<bool()> ready, std::chrono::steady_clock::time_point deadline) {
  const std::shared_ptr<Sleeper> sleeper(new Sleeper{ready});
  std::unique_lock lock(waiters_mutex_);
  if (ready() || cancelled()) return;
  sleepers_.push_back(sleeper);
  sleeper->wake.wait_until(lock, deadline, [&] { return sleeper->woken; });
  std::erase(sleepers_, sleeper);
}

void Network::Notify(int thread) {
  WakeSleepers(cancelled());
  if (thread >= 0) return DoorbellOf(thread).Ring();
  if (thread == kNoThread) return;
  std::vector<Doorbell*> bells;
  {
    const std::scoped_lock lock(waiters_mutex_);
    for (Doorbell& bell : doorbells_) bells.push_back(&bell);
  }
  for (Doorbell* bell : bells) bell->Ring();
}

void Network::Rouse() {
  WakeSleepers(true);
  DoorbellOf(0).Ring();
}

void Network::WakeSleepers(bool all) {
  std::vector<std::shared_ptr<Sleeper>> woken;
  {
    const std::scoped_lock lock(waiters_mutex_);
    for (const std::shared_ptr<Sleeper>& sleeper : sleepers_) {
      if (sleeper->woken || !(all || sleeper->ready())) continue;
      sleeper->woken = true;
      woken.push_back(sleeper);
    }
  }
  for (const std::shared_ptr<Sleeper>& sleeper : woken) sleeper->wake.notify_one();
}

void Network::Open(uint32_t& channel, Handler handler) {
  const std::scoped_lock lock(delivery_mutex_);
  channel = next_channel_++;
  handlers_[channel] = std::move(handler);
  for (auto early = early_.begin(); early != early_.end() && early->first == channel; early = early_.erase(early)) {
    Deliver(std::move(early->second));
  }
}

void Network::Close(uint32_t channel) {
  const std::scoped_lock lock(delivery_mutex_);
  handlers_.erase(channel);
}

void Network::Send(int to, uint32_t channel, Buffer message) {
  sent_bytes_[to].fetch_add(message.size(), std::memory_order_relaxed);
  if (to == rank_) return Deliver({rank_, channel, std::move(message)});
  {
    const std::scoped_lock lock(outbox_mutex_);
    outbox_.push_back({to, channel, std::move(message)});
  }
  outbox_changed_.notify_one();
}

void Network::Deliver(Letter letter) {
  std::vector<int> concerned;
  {
    const std::scoped_lock lock(delivery_mutex_);
    arrived_.push_back(std::move(letter));
    // What a handler sends to its own rank waits its turn, so no handler is re-entered.
    if (std::exchange(delivering_, true)) return;
    for (; !arrived_.empty(); arrived_.pop_front()) concerned.push_back(RunHandler(arrived_.front()));
    delivering_ = false;
  }
  for (const int thread : concerned) Notify(thread);
}

int Network::RunHandler(Letter& letter) {
  try {
    if (const auto handler = handlers_.find(letter.channel); handler != handlers_.end()) {
      return handler->second(letter.peer, std::move(letter.bytes));
    }
    if (const uint32_t channel = letter.channel; channel >= next_channel_) early_.emplace(channel, std::move(letter));
  } catch (...) {
    FailWithCurrentException();
  }
  return kNoThread;
}

void Network::SendControl(int to, Control control, const Failure& failure) {
  Buffer message(failure.message);
  message.Put(failure.exit_code);
  message.Put(control);
  Send(to, kControlChannel, std::move(message));
}

int Network::OnControl(int source, Buffer message) {
  const auto control = message.Pop<Control>();
  const int exit_code = message.Pop<int>();
  const Failure failure{std::string(message.view()), exit_code};
  switch (control) {
    case Control::kFailed:
      if (failure_ || ranks_left_ == ranks_) break;
      for (int to = 1; to < ranks_; ++to) SendControl(to, Control::kCancel, failure);
      [[fallthrough]];
    case Control::kCancel:
      failure_ = failure;
      cancelled_ = true;
      break;
    case Control::kLeaving:
      if (++ranks_left_ < ranks_) break;
      for (int to = 1; to < ranks_; ++to) SendControl(to, Control::kAllLeft);
      [[fallthrough]];
    case Control::kAllLeft: all_left_ = true; break;
    case Control::kQuestion: SendControl(source, Control::kAnswer); [[fallthrough]];
    case Control::kAnswer: return kNoThread;
  }
  return kEveryThread;
}

void Network::Pump() {
  std::chrono::microseconds nap{0};
  for (bool stop = false; !stop;) {
    std::vector<Letter> letters;
    {
      std::unique_lock lock(outbox_mutex_);
      if (nap.count() > 0) outbox_changed_.wait_for(lock, nap, [&] { return stopping_ || !outbox_.empty(); });
      letters.swap(outbox_);
      stop = stopping_;
    }
    for (Letter& letter : letters) Transmit(std::move(letter));
    const bool active = ReceiveFrame() || !letters.empty();
    nap = active ? std::chrono::microseconds(0) : std::clamp(nap * 2, kShortestNap, kLongestNap);
  }
}

void Network::Transmit(Letter letter) {
  if (letter.channel != kControlChannel) liveness_.WroteTo(letter.peer);
  const size_t room = frame_bytes_ - sizeof(Envelope);
  std::string_view rest = letter.bytes.view();
  for (; rest.size() > room; rest.remove_prefix(room)) {
    Buffer frame(rest.substr(0, room));
    frame.Put(Envelope{letter.channel, 1});
    transport_.Send(letter.peer, std::move(frame));
  }
  Buffer frame = rest.size() == letter.bytes.size() ? std::move(letter.bytes) : Buffer(rest);
  frame.Put(Envelope{letter.channel, 0});
  transport_.Send(letter.peer, std::move(frame));
}

bool Network::ReceiveFrame() {
  std::optional<Frame> frame = transport_.Poll();
  if (!frame) return false;
  liveness_.HeardFrom(frame->source);
  const auto envelope = frame->bytes.Pop<Envelope>();
  Buffer& message = partial_[frame->source];
  if (message.empty()) {
    message = std::move(frame->bytes);
  } else {
    message.Append(frame->bytes.view());
  }
  if (envelope.continues != 0) return true;
  if (envelope.channel != kControlChannel) ++received_messages_;
  Deliver({frame->source, envelope.channel, std::exchange(message, {})});
  return true;
}

void Network::StopPump() {
  if (!pump_.joinable()) return;
  {
    const std::scoped_lock lock(outbox_mutex_);
    stopping_ = true;
  }
  outbox_changed_.notify_one();
  pump_.join();
}

}  // namespace muster

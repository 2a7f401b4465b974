#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>

#include "base/function_ref.h"
#include "cluster/transport/doorbell.h"
#include "cluster/transport/liveness.h"
#include "cluster/transport/transport.h"

namespace muster {

struct Failure {
  std::string message;
  int exit_code = kExitFailure;
};

// A rank's link to the others: messages of any size on numbered channels, and the job's one failure.
// It owns the only thread that touches the transport; a lone rank needs none. Thread-safe.
class Network {
 public:
  // Runs on any thread, one handler of the rank at a time. It must be quick and must not wait. It returns the thread
  // that the message concerns, and only that one is woken: a rank may have hundreds.
  using Handler = std::function<int(int source, Buffer message)>;
  static constexpr int kEveryThread = -1;
  static constexpr int kNoThread = -2;

  static constexpr size_t kDefaultFrameBytes = size_t{1} << 20;

  // Longer messages are cut into frames of `frame_bytes`.
  explicit Network(Transport& transport, size_t frame_bytes = kDefaultFrameBytes);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  ~Network();

  int rank() const { return rank_; }
  int ranks() const { return ranks_; }

  // Cancels every rank. The first failure to reach rank 0 becomes the job's.
  void Fail(const Failure& failure);

  // Fail for a fault of this rank's machine or process: among several ranks, the message says which.
  void FailHere(std::string_view cause);

  // Fail for the exception being handled, unless that is Cancelled.
  void FailWithCurrentException();

  bool cancelled() const { return cancelled_.load(std::memory_order_relaxed); }
  void ThrowIfCancelled() const {
    if (cancelled()) throw Cancelled();
  }

  // The job's failure, once rank 0 has named it.
  std::optional<Failure> failure() const;

  // What this rank gave to Fail, for when rank 0 is not there to say it.
  std::optional<Failure> own_failure() const;

  // One beat of Liveness, whose questions it sends.
  Liveness::Verdict Beat();

  // "rank 2", or "rank 2 on HOST" once the host of each rank is known.
  std::string NameOf(int rank) const;
  void SetHosts(std::vector<std::string> hosts);

  // Collective, and the last call: waits until every rank has got here, failed or not. All get the same answer.
  std::optional<Failure> Leave();

  // Has Leave wait no more, for a rank that is lost. The transport must then not be closed.
  void Abandon();
  bool abandoned() const { return abandoned_; }

  // The bytes of all messages so far to each rank, this one included.
  std::vector<uint64_t> SentBytes() const { return {sent_bytes_.begin(), sent_bytes_.end()}; }

  // How many messages other ranks have sent to this one's channels.
  uint64_t received_messages() const { return received_messages_; }

  // Side threads share thread 0's. It lasts as long as the network.
  Doorbell& DoorbellOf(int thread);

  // For whoever has changed, without a message, what that thread waits for.
  void Notify(int thread = kEveryThread);

  // For a thread that few events concern: sleeps until `ready`, Rouse or `deadline`. Every message and Notify tests
  // `ready`, so it must be quick and thread-safe.
  void WaitFor(FunctionRef<bool()> ready, std::chrono::steady_clock::time_point deadline);
  void Rouse();

 private:
  friend class Channel;

  enum class Control : uint8_t { kFailed, kCancel, kLeaving, kAllLeft, kQuestion, kAnswer };
  static constexpr uint32_t kControlChannel = 0;

  struct Envelope {
    uint32_t channel;
    uint32_t continues;  // More frames of this message follow.
  };
  struct Sleeper {
    FunctionRef<bool()> ready;
    bool woken = false;
    std::condition_variable wake;
  };
  struct Letter {
    int peer;
    uint32_t channel;
    Buffer bytes;
  };

  // Sets `channel` before the handler first runs, so that the handler can reply.
  void Open(uint32_t& channel, Handler handler);
  void Close(uint32_t channel);
  void Send(int to, uint32_t channel, Buffer message);
  void Deliver(Letter letter);
  int RunHandler(Letter& letter);

  void SendControl(int to, Control control, const Failure& failure = {});
  int OnControl(int source, Buffer message);

  void WakeSleepers(bool all);

  void Pump();
  void Transmit(Letter letter);
  bool ReceiveFrame();
  void StopPump();

  Transport& transport_;
  const int rank_;
  const int ranks_;
  const size_t frame_bytes_;
  std::vector<std::atomic<uint64_t>> sent_bytes_;
  std::atomic<uint64_t> received_messages_ = 0;
  Liveness liveness_;

  mutable std::recursive_mutex delivery_mutex_;  // Guards this group. Recursive because handlers send.
  std::map<uint32_t, Handler> handlers_;
  uint32_t next_channel_ = kControlChannel;
  std::deque<Letter> arrived_;
  std::multimap<uint32_t, Letter> early_;  // For channels that this rank has yet to open.
  bool delivering_ = false;
  std::optional<Failure> failure_;
  std::optional<Failure> own_failure_;
  std::vector<std::string> hosts_;
  int ranks_left_ = 0;

  std::mutex outbox_mutex_;
  std::condition_variable outbox_changed_;
  std::vector<Letter> outbox_;
  bool stopping_ = false;

  std::mutex waiters_mutex_;  // Guards this group.
  std::deque<Doorbell> doorbells_;
  std::vector<std::shared_ptr<Sleeper>> sleepers_;

  std::atomic<bool> cancelled_ = false;
  std::atomic<bool> all_left_ = false;
  std::atomic<bool> abandoned_ = false;
  std::map<int, Buffer> partial_;  // By source; the pump's alone.
  std::thread pump_;
};

// One conversation between the ranks. Channels are paired by the order in which they are made, so every rank must
// make the same ones in the same order. Messages wait for a channel that is not made yet, and are dropped once it is
// gone. Declare it after the members that its handler uses: the handler may run before the constructor returns.
class Channel {
 public:
  Channel(Network& network, Network::Handler handler) : network_(network) { network.Open(id_, std::move(handler)); }
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel() { network_.Close(id_); }

  // Never waits. Sending to the own rank may run the handler, so hold no lock that the handler takes.
  void Send(int to, Buffer message) { network_.Send(to, id_, std::move(message)); }

 private:
  Network& network_;
  uint32_t id_ = 0;
};

}  // namespace muster

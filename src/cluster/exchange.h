#pragma once

#include "cluster/cluster.h"
#include "cluster/transport/mailbox.h"

namespace muster {

// Moves blocks of bytes from any worker to any other, in order, with back-pressure: a worker has about one window
// of unacknowledged bytes with each receiver, so no queue grows with the input.
class Exchange {
 public:
  struct Parcel {
    int from = 0;
    int to = 0;
    Buffer bytes;
    uint64_t weight = 0;  // What it counts for in the window.
  };

  // With this much to spare, a parcel is not copied for what is appended to it on its way.
  static constexpr size_t kLabelBytes = 32;

  // Collective.
  Exchange(Cluster& cluster, size_t window_bytes);

  // While the window to worker `to` is full, `from` serves the stages instead.
  void Send(Worker& from, int to, Buffer bytes);

  // Whether Send would return at once.
  bool HasRoom(const Worker& from, int to) { return InFlight(from, to) < window_bytes_; }

  // The bytes that `to` has yet to acknowledge.
  uint64_t InFlight(const Worker& from, int to) { return ends_[from].in_flight[to]; }

  // Whether everything that `worker` sent has been acknowledged.
  bool Drained(const Worker& worker);

  // The next parcel for one of this rank's threads.
  std::optional<Parcel> Receive(int thread) { return ends_.at(thread).inbox.Take(); }

  bool HasParcel(int thread) { return !ends_.at(thread).inbox.empty(); }

  // Tells the sender that a parcel has been used up.
  void Acknowledge(const Parcel& parcel);

 private:
  struct Label {
    int32_t from;
    int32_t to;
    uint64_t acknowledged;  // 0 on a parcel.
  };
  struct End {
    explicit End(int workers) : in_flight(workers) {}

    Mailbox<Parcel> inbox;
    std::vector<std::atomic<uint64_t>> in_flight;  // To each worker.
    std::atomic<uint64_t> total_in_flight = 0;
  };

  // An empty parcel counts for something too.
  static uint64_t Weight(const Buffer& bytes) { return bytes.size() + sizeof(Label); }
  int OnMessage(Buffer message);

  Cluster& cluster_;
  const size_t window_bytes_;
  PerWorker<End> ends_;
  Channel channel_;
};

}  // namespace muster

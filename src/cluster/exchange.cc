#include "cluster/exchange.h"

namespace muster {

Exchange::Exchange(Cluster& cluster, size_t window_bytes)
    : cluster_(cluster),
      window_bytes_(window_bytes),
      ends_(cluster.threads(), cluster.workers()),
      channel_(cluster.network(), [this](int, Buffer message) { return OnMessage(std::move(message)); }) {}

void Exchange::Send(Worker& from, int to, Buffer bytes) {
  const PhaseScope phase(from.recorder(), Phase::kSend);
  End& end = ends_[from];
  if (!HasRoom(from, to)) from.WaitUntil([&] { return HasRoom(from, to); });
  end.in_flight[to] += Weight(bytes);
  end.total_in_flight += Weight(bytes);
  if (to != from.id()) from.counters().shuffled_bytes += bytes.size();
  bytes.Put(Label{from.id(), to, 0});
  channel_.Send(cluster_.RankOf(to), std::move(bytes));
}

bool Exchange::Drained(const Worker& worker) { return ends_[worker].total_in_flight == 0; }

void Exchange::Acknowledge(const Parcel& parcel) {
  Buffer message;
  message.Put(Label{parcel.from, parcel.to, parcel.weight});
  channel_.Send(cluster_.RankOf(parcel.from), std::move(message));
}

int Exchange::OnMessage(Buffer message) {
  const auto label = message.Pop<Label>();
  if (label.acknowledged == 0) {
    const int receiver = cluster_.ThreadOf(label.to);
    const uint64_t weight = Weight(message);
    ends_.at(receiver).inbox.Push({label.from, label.to, std::move(message), weight});
    return receiver;
  }
  const int sender = cluster_.ThreadOf(label.from);
  End& end = ends_.at(sender);
  const bool was_full = end.in_flight[label.to].fetch_sub(label.acknowledged) >= window_bytes_;
  const bool drained = end.total_in_flight.fetch_sub(label.acknowledged) == label.acknowledged;
  return was_full || drained ? sender : Network::kNoThread;  // A sender waits for nothing else.
}

}  // namespace muster

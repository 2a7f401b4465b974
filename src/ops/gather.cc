#include "ops/gather.h"

namespace muster {

Gather::Gather(Runtime runtime, Take take, Onto onto)
    : Operator(runtime.cluster),
      cluster_(runtime.cluster),
      take_(std::move(take)),
      receiver_(onto == Onto::kFirstRank ? 0 : cluster_.FirstWorkerOf(cluster_.rank())),
      backlogs_(cluster_.threads(), runtime),
      streams_(onto == Onto::kOwnRank ? cluster_.threads()
               : cluster_.rank() == 0 ? cluster_.workers()
                                      : 0),
      merger_(streams_.size()),
      merged_(streams_.empty()),
      // Only one worker receives, so each sender can have more in flight than in a shuffle.
      exchange_(cluster_, 2 * cluster_.sizing().window_bytes) {}

bool Gather::Ready(Worker& worker) {
  return backlogs_[worker].log.blocks() == 0 && exchange_.HasRoom(worker, receiver_);
}

void Gather::Consume(Worker& worker, std::string_view block) {
  if (block.empty()) return;
  if (Ready(worker)) return exchange_.Send(worker, receiver_, Buffer(block));
  backlogs_[worker].log.Add(worker, block);
  backlogs_[worker].log.Seal(worker);
}

Task Gather::Run(Worker& worker) {
  co_await InputEnd(worker);
  co_await Until([&] { return Ready(worker); });
  exchange_.Send(worker, receiver_, {});
  co_await Until([&] { return merged_.load(); });
}

bool Gather::Serve(Worker& worker) {
  const bool sent = SendBacklog(worker);
  return Merge(worker) || sent;
}

bool Gather::SendBacklog(Worker& worker) {
  Backlog& backlog = backlogs_[worker];
  if (backlog.log.blocks() == 0 || !exchange_.HasRoom(worker, receiver_)) return false;
  for (Buffer loaded; backlog.sent < backlog.log.blocks() && exchange_.HasRoom(worker, receiver_); ++backlog.sent) {
    exchange_.Send(worker, receiver_, Buffer(backlog.log.Block(worker, backlog.sent, loaded)));
  }
  if (backlog.sent == backlog.log.blocks()) {
    backlog.log.Clear();
    backlog.sent = 0;
  }
  return true;
}

bool Gather::Merge(Worker& worker) {
  if (merged_) return false;
  std::unique_lock lock(merge_mutex_, std::try_to_lock);
  if (!lock || merged_) return false;

  bool served = false;
  while (std::optional<Exchange::Parcel> parcel = exchange_.Receive(0)) {
    streams_[parcel->from - receiver_].waiting.push_back(std::move(*parcel));
    served = true;
  }
  if (!served) {
    lock.unlock();
    return exchange_.HasParcel(0);  // Whoever was woken for it may have found the lock taken.
  }

  const PhaseScope phase(worker.recorder(), Phase::kReceive);
  while (FeedHungryStreams() && !merged_) {
    if (merger_.done()) {
      merged_ = true;
    } else {
      take_(worker, merger_.Pop());
    }
  }
  if (merged_) cluster_.network().Notify();
  return true;
}

bool Gather::FeedHungryStreams() {
  while (const std::optional<size_t> hungry = merger_.hungry()) {
    Stream& stream = streams_[*hungry];
    if (stream.merging) exchange_.Acknowledge(*stream.merging);
    stream.merging.reset();
    if (stream.waiting.empty()) return false;
    merger_.Feed(stream.merging.emplace(std::move(stream.waiting.front())).bytes.view());
    stream.waiting.pop_front();
  }
  return true;
}

}  // namespace muster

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

bool Gather::Ready(Worker& worker) { return backlogs_[worker].blocks() == 0 && exchange_.HasRoom(worker, receiver_); }

void Gather::Consume(Worker& worker, std::string_view block) {
  if (block.empty()) return;
  if (!Ready(worker) && !streams_.empty()) {
    // The thread that merges waits for nothing but its output. Waiting for it keeps a slow disk from filling memory.
    const PhaseScope phase(worker.recorder(), Phase::kWait);
    const std::scoped_lock lock(merge_mutex_);
  }
  Buffer copy;
  copy.Reserve(block.size() + Exchange::kLabelBytes);
  copy.Append(block);
  Ready(worker) ? exchange_.Send(worker, receiver_, std::move(copy)) : backlogs_[worker].Adopt(worker, std::move(copy));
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
  bool sent = false;
  for (RowLog& backlog = backlogs_[worker]; backlog.blocks() > 0 && exchange_.HasRoom(worker, receiver_); sent = true) {
    Buffer block;
    backlog.TakeBlock(worker, block);
    exchange_.Send(worker, receiver_, std::move(block));
  }
  return sent;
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

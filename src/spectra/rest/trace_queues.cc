#include "spectra/rest/trace_queues.h"

namespace muster::spectra {
namespace {

constexpr size_t kMostQueues = 64;
constexpr size_t kMostEntries = 50'000;

}  // namespace

void TraceQueues::Queue::DropExpired() {
  while (!entries.empty() && Clock::now() - entries.front().first > retention) entries.pop_front();
}

uint64_t TraceQueues::Establish(double retention_s) {
  // Few clients say when they are done.
  const auto is_abandoned = [](const auto& entry) {
    return Clock::now() - entry.second.fetched > std::chrono::minutes(10);
  };
  if (queues_.size() == kMostQueues && std::erase_if(queues_, is_abandoned) == 0)
    throw RestError("too many traces", "the limit is 64 tokens");
  queues_[next_token_].retention = std::chrono::duration<double>(retention_s);
  return next_token_++;
}

void TraceQueues::Add(const Change& change) {
  if (queues_.empty() || change.kind == Change::Kind::kVariable || change.kind == Change::Kind::kOther) return;
  const Entry entry{Clock::now(), std::make_shared<Change>(change)};
  for (auto& [token, queue] : queues_) {
    queue.DropExpired();
    queue.overflowed |= queue.entries.size() == kMostEntries;
    if (!queue.overflowed) queue.entries.push_back(entry);
  }
}

TraceQueues::Queue& TraceQueues::QueueOf(uint64_t token) {
  if (!queues_.contains(token)) throw NotFound("trace", std::to_string(token));
  return queues_.at(token);
}

std::vector<Change> TraceQueues::Fetch(uint64_t token) {
  Queue& queue = QueueOf(token);
  queue.DropExpired();
  queue.fetched = Clock::now();
  const std::deque<Entry> entries = std::exchange(queue.entries, {});
  if (std::exchange(queue.overflowed, false))
    throw RestError("too many changes", "over 50,000 were waiting, and are lost; list everything again");
  std::vector<Change> changes;
  changes.reserve(entries.size());
  for (const Entry& entry : entries) changes.push_back(*entry.second);
  return changes;
}

void TraceQueues::Done(uint64_t token) {
  QueueOf(token);
  queues_.erase(token);
}

}  // namespace muster::spectra

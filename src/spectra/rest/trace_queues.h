#pragma once

#include <chrono>
#include <deque>
#include <memory>
#include <random>

#include "spectra/model/change.h"
#include "spectra/rest/query.h"

namespace muster::spectra {

// The changes that each REST client has yet to fetch. An unknown token throws NotFound, and a limit RestError.
class TraceQueues {
 public:
  uint64_t Establish(double retention_s);
  void Add(const Change& change);
  std::vector<Change> Fetch(uint64_t token);
  void Done(uint64_t token);

 private:
  using Clock = std::chrono::steady_clock;
  using Entry = std::pair<Clock::time_point, std::shared_ptr<const Change>>;

  struct Queue {
    void DropExpired();

    std::chrono::duration<double> retention{};
    Clock::time_point fetched = Clock::now();
    std::deque<Entry> entries;
    bool overflowed = false;
  };

  Queue& QueueOf(uint64_t token);

  std::map<uint64_t, Queue> queues_;
  uint64_t next_token_ = std::random_device()() >> 2;  // A client from before a restart must not get another's queue.
};

}  // namespace muster::spectra

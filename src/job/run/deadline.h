#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <thread>

#include "cluster/transport/network.h"
#include "job/console.h"

namespace muster {

// Ends the process with `failure` unless it is destroyed in time: for calls into MPI that wait for every rank, and that
// nothing can interrupt. A `wait` of zero never does.
class Deadline {
 public:
  Deadline(Console& console, std::chrono::seconds wait, Failure failure) {
    if (wait.count() == 0) return;
    thread_ = std::jthread([&console, wait, failure = std::move(failure)](const std::stop_token& met) {
      std::mutex mutex;
      std::unique_lock lock(mutex);
      if (std::condition_variable_any().wait_for(lock, met, wait, [&] { return met.stop_requested(); })) return;
      console.Say(failure.message);
      std::quick_exit(failure.exit_code);
    });
  }

 private:
  std::jthread thread_;
};

}  // namespace muster

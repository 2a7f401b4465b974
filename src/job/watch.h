#pragma once

#include <chrono>
#include <memory>

#include "cluster/network.h"
#include "job/console.h"
#include "profile/progress.h"

namespace muster {

// A thread that keeps an eye on a rank while its workers are busy. It turns SIGINT, SIGTERM and SIGHUP into the job's
// failure, draws progress, and ends the process if a failed job has not wound down within a few seconds.
class Watch {
 public:
  Watch(Network& network, Console& console);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch() { Stop(); }

  Console& console() { return console_; }
  void ShowProgress(std::shared_ptr<const Progress> progress);
  void Stop();

 private:
  using Clock = std::chrono::steady_clock;

  void Look();
  [[noreturn]] void GiveUp();

  Network& network_;
  Console& console_;
  const Clock::time_point start_ = Clock::now();
  Clock::time_point last_healthy_ = start_;
  std::mutex mutex_;
  std::condition_variable stop_requested_;
  bool stopping_ = false;
  std::shared_ptr<const Progress> progress_;
  std::thread thread_;
};

}  // namespace muster

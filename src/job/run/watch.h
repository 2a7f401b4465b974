#pragma once

#include <chrono>
#include <memory>

#include "cluster/transport/network.h"
#include "job/console.h"
#include "job/run/signal_traps.h"
#include "profile/progress.h"

namespace muster {

// A thread that keeps an eye on a rank while its workers are busy. It turns signals, and the silence of another rank,
// into the job's failure, draws progress, and ends the process if a failed job has not wound down within a few seconds.
class Watch {
 public:
  // In a host's process it leaves signals alone, and never exits: it abandons a network that has lost a rank.
  enum class Process : bool { kOwn, kHosts };

  // A `rank_timeout` of zero waits for other ranks for ever.
  Watch(Network& network, Console& console, std::chrono::seconds rank_timeout, Process process = Process::kOwn);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  // While one of these lives, the signals of a scheduler go to its function, if it has one, and fail nothing.
  using OnStop = std::function<void(std::string_view signal)>;
  class StopHandler {
   public:
    StopHandler(Watch& watch, OnStop on_stop) : watch_(watch), outer_(watch.Exchange(std::move(on_stop))) {}
    StopHandler(const StopHandler&) = delete;
    StopHandler& operator=(const StopHandler&) = delete;
    ~StopHandler() { watch_.Exchange(std::move(outer_)); }

   private:
    Watch& watch_;
    OnStop outer_;
  };

  Console& console() { return console_; }
  void ShowProgress(std::shared_ptr<const Progress> progress);

  // The job is over. From here on, a signal just ends the process.
  void JobEnded();

 private:
  using Clock = std::chrono::steady_clock;

  OnStop Exchange(OnStop on_stop);
  void Look();
  void LookForSignal();
  void LookForLostRank();
  [[noreturn]] void GiveUp();

  Network& network_;
  Console& console_;
  const std::chrono::seconds rank_timeout_;
  const Clock::time_point start_ = Clock::now();
  Clock::time_point last_healthy_ = start_;
  Clock::time_point last_beat_ = start_;
  std::optional<SignalTraps> traps_;
  std::mutex mutex_;
  std::condition_variable stop_requested_;
  bool stopping_ = false;
  bool job_ended_ = false;
  std::shared_ptr<const Progress> progress_;
  OnStop on_stop_;
  bool saves_on_stop_ = false;
  std::thread thread_;
};

}  // namespace muster

#pragma once

#include <memory>
#include <span>
#include <vector>

#include "cluster/task.h"
#include "cluster/transport/network.h"
#include "profile/recorder.h"

namespace muster {

class Worker;

// One step of a job. Every rank makes the same stages in the same order, and every worker runs each of them.
class Stage {
 public:
  Stage() = default;
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  virtual ~Stage() = default;

  // This worker's part of the stage.
  virtual Task Run(Worker& worker) = 0;

  // Takes in what other workers have sent to this one, and returns whether there was anything. It is called whenever
  // the worker waits, in the middle of Run too. It must not wait itself: that is why back-pressure cannot deadlock.
  virtual bool Serve(Worker& /*worker*/) { return false; }
};

// A thread of a rank. Only that thread uses it.
class alignas(128) Worker {
 public:
  Worker(Network& network, int thread, int id, Recorder::Clock::time_point origin)
      : network_(&network), doorbell_(&network.DoorbellOf(thread)), thread_(thread), id_(id), recorder_(origin) {}

  int thread() const { return thread_; }  // Among this rank's workers.
  int id() const { return id_; }          // Among the workers of all ranks.
  Recorder& recorder() { return recorder_; }
  Counters& counters() { return recorder_.counters(); }

  // Runs this worker's part of all the stages together, until each is done.
  void Run(std::span<Stage* const> stages);

  // Call it every few milliseconds of work: it throws Cancelled if the job has failed, and serves the stages.
  void Poll() { Serve(); }

  // For where co_await cannot reach. Stages are served meanwhile, but the worker's other tasks stand still.
  void WaitUntil(FunctionRef<bool()> condition);

  // For a side thread: sleeps as Network::WaitFor does, for at most `longest`, between two polls.
  void Doze(FunctionRef<bool()> ready, Recorder::Clock::duration longest = std::chrono::milliseconds(100));

 private:
  bool Serve();
  void Sleep(uint64_t seen_rings);

  Network* network_;
  Doorbell* doorbell_;
  int thread_;
  int id_;
  Recorder recorder_;
  std::span<Stage* const> stages_;
  bool serving_ = false;
};

// A T for each worker of this rank, on cache lines of its own.
template <class T>
class PerWorker {
 public:
  // Each T is made from `args`.
  template <class... Args>
  explicit PerWorker(int threads, Args&&... args) {
    for (int thread = 0; thread < threads; ++thread) slots_.emplace_back(new Slot{T(args...)});
  }

  T& operator[](const Worker& worker) { return at(worker.thread()); }
  T& at(int thread) { return slots_[thread]->value; }
  int size() const { return static_cast<int>(slots_.size()); }

 private:
  struct alignas(128) Slot {
    T value;
  };
  std::vector<std::unique_ptr<Slot>> slots_;
};

}  // namespace muster

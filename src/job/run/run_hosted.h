// The life of a job inside another program, its host, whose process it leaves as it found it.
#pragma once

#include <future>

#include "job/run/run_body.h"

namespace muster {

// Either may be empty. See SqlOptions, whose promises these keep.
struct HostCalls {
  std::function<void(const std::string&)> on_warning;
  std::function<void(const std::string&)> on_progress;
};

// The thread that calls RunHosted, as the job sees it. It keeps what the job says until that thread takes it.
class HostThread final : public Console {
 public:
  explicit HostThread(const HostCalls& calls) : Console(""), calls_(calls) {}

  // For the job's threads. Call is for one at a time, and returns once the host's thread has done `action`.
  void Say(std::string_view text) override;
  void DrawProgress(std::string_view line) override;
  void Call(FunctionRef<void()> action);
  void EndJob();

  // For the host's. Serve does what it is given for a moment, and returns whether the job goes on.
  bool Serve();
  void TellWarnings();
  void TellProgress();

 private:
  const HostCalls& calls_;
  std::mutex held_mutex_;  // Guards the following.
  std::condition_variable changed_;
  std::vector<std::string> warnings_;
  std::string progress_;
  std::packaged_task<void()> action_;
  bool ended_ = false;
};

// Collective, unless the job is alone. `body` runs on a thread of its own, while this one serves the host. Throws the
// job's failure on every rank, or what the host threw.
Outcome RunHosted(const JobOptions& options, HostThread& host, FunctionRef<void(Job&)> body);

}  // namespace muster

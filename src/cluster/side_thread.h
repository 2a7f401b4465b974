#pragma once

#include "cluster/cluster.h"

namespace muster {

// A thread beside the workers, for a role that must answer at once or may block: an interpreter, a live source. Its
// Worker stands in for the rank's first one on exchanges which that one does not use, and is not in the profile. An
// exception fails the job.
class SideThread final : private Stage {
 public:
  SideThread(Cluster& cluster, std::function<void(Worker&)> body);

  // The body's next poll or wait throws Cancelled, and it is waited for.
  ~SideThread() override;

 private:
  Task Run(Worker& worker) override;
  bool Serve(Worker& worker) override;

  Network& network_;
  const std::function<void(Worker&)> body_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace muster

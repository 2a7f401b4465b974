#pragma once

#include "cluster/transport/mailbox.h"
#include "cluster/worker.h"

namespace muster {

// One reduction up a binomial tree of ranks, and one announcement back down. Single use.
//
// On each rank, thread 0 collects from the rank's other threads and from the ranks below it, in whatever order they
// arrive. Each worker calls Collect, then Pass. What the top worker passes is announced to all.
class Tree {
 public:
  // Collective. `threads` workers of this rank take part.
  Tree(Network& network, int threads, int root);

  bool IsTop(const Worker& worker) const { return worker.thread() == 0 && network_.rank() == root_; }

  // Calls `take` with each part that is passed to this worker.
  Task Collect(Worker& worker, std::function<void(Buffer)> take);
  void Pass(Worker& worker, Buffer part);

  // Waits for the announcement.
  Task Hear();
  std::string_view announcement() const { return announcement_.view(); }

  // All three steps: the workers' parts are joined in any order, and what `decide` makes of them is announced.
  Task Decide(Worker& worker, Buffer part, std::function<Buffer(std::string_view parts)> decide);

  // All three steps with nothing to say: done once every worker has begun it.
  Task Barrier(Worker& worker);

 private:
  enum class Direction : uint8_t { kUp, kDown };

  int OnMessage(Buffer message);

  Network& network_;
  const int threads_;
  const int root_;
  const int parent_;
  const std::vector<int> children_;
  Mailbox<Buffer> parts_;
  Buffer announcement_;
  std::atomic<bool> announced_ = false;
  Channel channel_;
};

}  // namespace muster

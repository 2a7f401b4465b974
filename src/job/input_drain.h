#pragma once

#include <thread>

#include "cluster/cluster.h"

namespace muster {

// Discards the standard input of a rank other than 0. srun copies its input to every task, and stops sending to all of
// them once one has fallen behind.
class InputDrain {
 public:
  // Collective.
  explicit InputDrain(Cluster& cluster);

  // Call it once rank 0 is known to read standard input: until then, a user's program may want its own copy.
  void Start();

 private:
  bool has_own_copy_ = false;
  std::jthread thread_;
};

}  // namespace muster

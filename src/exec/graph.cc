#include "exec/graph.h"

#include <malloc.h>

#include <thread>

#include "cluster/collectives.h"

namespace muster {

Graph::~Graph() {
  while (!parts_.empty()) parts_.pop_back();  // Later parts refer to earlier ones.
}

void Graph::Run() {
  Network& network = cluster().network();
  // Sources were added last. Stepping them first lets rows get through in one round.
  const std::vector<Stage*> stages(stages_.rbegin(), stages_.rend());
  const auto guarded = [&](const auto& action) {
    try {
      action();
    } catch (...) {
      network.FailWithCurrentException();
    }
  };
  const auto work = [&](int thread) { guarded([&] { cluster().worker(thread).Run(stages); }); };

  std::vector<std::thread> threads;
  guarded([&] {
    for (int thread = 1; thread < cluster().threads(); ++thread) threads.emplace_back(work, thread);
  });
  work(0);
  {
    const PhaseScope phase(cluster().worker(0).recorder(), Phase::kWait);
    for (std::thread& thread : threads) thread.join();
  }
  // Freed blocks would otherwise stay resident beside the next graph's mapped buffers. The sanitizers bring their own
  // malloc, and glibc's crashes if two threads are the first to call it.
  if constexpr (!kSanitized) malloc_trim(0);
  // Other ranks may still need this one's stages to answer them.
  Barrier(network, cluster().worker(0));
}

}  // namespace muster

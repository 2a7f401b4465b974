#include "support/layouts.h"

#include <gtest/gtest.h>

namespace muster::testing {

std::ostream& operator<<(std::ostream& out, const Layout& layout) {
  return out << layout.ranks << " ranks x " << layout.threads << " threads, memory " << layout.memory << ", frames of "
             << layout.frame_bytes << ", hash mask " << layout.hash_mask;
}

uint64_t Outcome::Total(uint64_t Counters::* counter) const {
  uint64_t total = 0;
  for (const Counters& worker : counters) total += worker.*counter;
  return total;
}

Outcome TryOn(const Layout& layout, const std::function<void(Runtime)>& body) {
  const auto transports = MakeInProcessTransports(layout.ranks);
  Outcome outcome{.counters = std::vector<Counters>(static_cast<size_t>(layout.ranks) * layout.threads)};
  std::vector<std::string> failures(layout.ranks);
  const auto run_rank = [&](int rank) {
    Network network(*transports[rank], layout.frame_bytes);
    try {
      Cluster cluster(network, {.threads = layout.threads, .memory = layout.memory, .hash_mask = layout.hash_mask});
      const auto spill = OpenSpillStore(layout.spill);
      body({cluster, *spill});
      EXPECT_EQ(cluster.budget().used(), 0U);
      for (int thread = 0; thread < layout.threads; ++thread) {
        outcome.counters[cluster.worker(thread).id()] = cluster.worker(thread).counters();
      }
    } catch (...) {
      network.FailWithCurrentException();
    }
    failures[rank] = network.Leave().value_or(Failure{}).message;
  };
  std::vector<std::thread> ranks;
  for (int rank = 1; rank < layout.ranks; ++rank) ranks.emplace_back(run_rank, rank);
  run_rank(0);
  for (std::thread& rank : ranks) rank.join();

  outcome.failure = failures.front();
  for (const std::string& failure : failures) EXPECT_EQ(failure, outcome.failure);
  return outcome;
}

Outcome RunOn(const Layout& layout, const std::function<void(Runtime)>& body) {
  Outcome outcome = TryOn(layout, body);
  EXPECT_EQ(outcome.failure, "") << layout;
  return outcome;
}

}  // namespace muster::testing

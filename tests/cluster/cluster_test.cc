#include <gmock/gmock.h>

#include "cluster/clock.h"
#include "cluster/collectives.h"
#include "cluster/exchange.h"
#include "cluster/tree.h"
#include "exec/graph.h"
#include "support/layouts.h"

namespace muster::testing {
namespace {

TEST(Collectives, WorkOnAnyNumberOfRanksInTinyFrames) {
  for (const int ranks : {1, 2, 3, 7, 8, 33}) {
    RunOn({.ranks = ranks, .frame_bytes = 64}, [&](Runtime runtime) {
      Network& network = runtime.cluster.network();
      Worker& worker = runtime.cluster.worker(0);
      const uint64_t rank = network.rank();
      const std::vector<std::string> all = AllGather(network, worker, std::string(rank * 9, 'x'));
      for (size_t i = 0; i < all.size(); ++i) EXPECT_EQ(all[i], std::string(i * 9, 'x'));
      EXPECT_EQ(std::ssize(all), ranks);
      EXPECT_THAT(AllSum(network, worker, {1, rank}), ::testing::ElementsAre(ranks, ranks * (ranks - 1) / 2));
      EXPECT_EQ(Broadcast(network, worker, std::to_string(rank)), "0");
    });
  }
}

TEST(Failure, OnAnyRankEndsAllWithOneMessage) {
  for (int failing = 0; failing < 5; ++failing) {
    const Outcome outcome = TryOn({.ranks = 5}, [&](Runtime runtime) {
      if (runtime.cluster.rank() == failing) throw std::runtime_error("broken");
      Barrier(runtime.cluster.network(), runtime.cluster.worker(0));
      ADD_FAILURE() << "passed a barrier that one rank never reached";
    });
    EXPECT_EQ(outcome.failure, "broken");
  }
}

TEST(Failure, OfAMachineNamesItsRankAmongSeveral) {
  const auto fail_on_last = [](Runtime runtime) {
    if (runtime.cluster.rank() == runtime.cluster.ranks() - 1) throw HostError("disk full");
  };
  EXPECT_EQ(TryOn({.ranks = 3}, fail_on_last).failure, "disk full (rank 2 on " + HostName() + ")");
  EXPECT_EQ(TryOn({}, fail_on_last).failure, "disk full");
}

TEST(Cluster, RefusesRanksOfDifferentBuilds) {
  EXPECT_NE(BuildId::OfThisProcess().hash, "");
  const auto transports = MakeInProcessTransports(2);
  const auto join = [&](int rank, const std::string& build) {
    Network network(*transports[rank]);
    try {
      const Cluster cluster(network, {.build = {.hash = build}});
    } catch (...) {
      network.FailWithCurrentException();
    }
    EXPECT_THAT(network.Leave().value_or(Failure{}).message, ::testing::HasSubstr("rank 1 runs another build"));
  };
  std::thread other(join, 1, "new");
  join(0, "old");
  other.join();
}

// Every worker sends numbered parcels to worker 0, which takes them slowly.
class Flood final : public Stage {
 public:
  static constexpr size_t kWindow = 2000;
  static constexpr size_t kParcelBytes = 500;
  static constexpr uint64_t kParcels = 100;

  Flood(Cluster& cluster, std::atomic<uint64_t>& outstanding)
      : outstanding_(outstanding),
        most_outstanding_(cluster.workers() * (kWindow / kParcelBytes + 1)),
        next_(cluster.workers()),
        exchange_(cluster, kWindow),
        tree_(cluster.network(), cluster.threads(), 0) {}

  Task Run(Worker& worker) override {
    for (uint64_t i = 0; i < kParcels; ++i) {
      Buffer parcel(std::string(kParcelBytes - sizeof i, 'x'));
      parcel.Put(i);
      ++outstanding_;
      exchange_.Send(worker, 0, std::move(parcel));
    }
    co_await Until([&] { return exchange_.Drained(worker); });
    co_await tree_.Barrier(worker);
    if (worker.id() == 0) {
      EXPECT_THAT(next_, ::testing::Each(kParcels));
    }
  }

  bool Serve(Worker& worker) override {
    const std::optional<Exchange::Parcel> parcel = exchange_.Receive(worker.thread());
    if (!parcel) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(50));
    EXPECT_LE(outstanding_--, most_outstanding_);
    EXPECT_EQ(Buffer(parcel->bytes.view()).Pop<uint64_t>(), next_[parcel->from]++);
    exchange_.Acknowledge(*parcel);
    return true;
  }

 private:
  std::atomic<uint64_t>& outstanding_;
  uint64_t most_outstanding_;
  std::vector<uint64_t> next_;
  Exchange exchange_;
  Tree tree_;
};

TEST(Exchange, KeepsOrderAndHoldsFastSendersBack) {
  for (const Layout& layout : kAwkwardLayouts) {
    std::atomic<uint64_t> outstanding = 0;
    RunOn(layout, [&](Runtime runtime) {
      Graph graph(runtime);
      graph.Add<Flood>(runtime.cluster, outstanding);
      graph.Run();
    });
    EXPECT_EQ(outstanding, 0U);
  }
}

// Workers 1 and 2 pass a parcel back and forth, while the others wait for the end.
class Rally final : public Stage {
 public:
  static constexpr int kStrokes = 2000;

  explicit Rally(Cluster& cluster) : exchange_(cluster, 1024), end_(cluster.network(), cluster.threads(), 0) {}

  Task Run(Worker& worker) override {
    for (int stroke = 0; stroke < kStrokes && (worker.id() == 1 || worker.id() == 2); ++stroke) {
      exchange_.Send(worker, 3 - worker.id(), {});
      co_await Until([&] { return exchange_.HasParcel(worker.thread()); });
      exchange_.Acknowledge(*exchange_.Receive(worker.thread()));
    }
    co_await end_.Barrier(worker);
  }

 private:
  Exchange exchange_;
  Tree end_;
};

TEST(Exchange, WakesOnlyTheThreadsThatItConcerns) {
  const Outcome outcome = RunOn({.threads = 8}, [](Runtime runtime) {
    Graph graph(runtime);
    graph.Add<Rally>(runtime.cluster);
    graph.Run();
  });
  // A worker changes its phase each time that it wakes.
  EXPECT_GT(outcome.counters[1].phase_changes, uint64_t{Rally::kStrokes});
  for (int idle = 3; idle < 8; ++idle) EXPECT_LT(outcome.counters[idle].phase_changes, 50U) << idle;
}

TEST(ClockOffset, MakesUpForOriginsThatDiffer) {
  std::array<std::chrono::steady_clock::time_point, 3> origins;
  std::array<double, 3> offsets{};
  RunOn({3, 1}, [&](Runtime runtime) {
    origins[runtime.cluster.rank()] = runtime.cluster.origin();
    offsets[runtime.cluster.rank()] = ClockOffset(runtime.cluster);
  });
  EXPECT_EQ(offsets[0], 0);
  // These ranks share a clock, so the truth is known.
  for (const int rank : {1, 2}) {
    EXPECT_NE(offsets[rank], 0);
    EXPECT_NEAR(offsets[rank], std::chrono::duration<double>(origins[rank] - origins[0]).count(), 0.02);
  }
}

}  // namespace
}  // namespace muster::testing

// More than a 32-bit count of bytes from one rank to another. It is here, among the product's tests, because it is too
// slow under the sanitizers.
#include <gtest/gtest.h>

#include "base/hash.h"
#include "exec/graph.h"
#include "ops/gather.h"
#include "support/layouts.h"

namespace muster::testing {
namespace {

class Sender final : public Stage {
 public:
  Sender(Cluster& cluster, RowSink& out, uint64_t& checksum) : writer_(cluster, out), checksum_(checksum) {}

  Task Run(Worker& worker) override {
    std::string value(kMiB, 'x');
    for (uint64_t left = worker.id() == 1 ? 2 * kGiB + 1 : 0; left > 0; left -= value.size()) {
      Store(value.data(), left);
      value.resize(std::min(left, kMiB));
      checksum_ = checksum_ * 31 + HashBytes(value);
      writer_.Add(worker, "", value);
      co_await writer_.Pause(worker);
    }
    writer_.Finish(worker);
  }

 private:
  RowWriter writer_;
  uint64_t& checksum_;
};

TEST(Gather, MovesOverTwoGibibytesToOneRankWithoutSpilling) {
  uint64_t sent = 0;
  uint64_t received = 0;
  uint64_t bytes = 0;
  const Outcome outcome = RunOn({.ranks = 2}, [&](Runtime runtime) {
    Graph graph(runtime);
    auto& gather = graph.Add<Gather>(runtime, [&](Worker&, Row row) {
      received = received * 31 + HashBytes(row.value());
      bytes += row.value().size();
    });
    graph.Add<Sender>(runtime.cluster, gather, sent);
    graph.Run();
  });
  EXPECT_EQ(bytes, 2 * kGiB + 1);
  EXPECT_EQ(received, sent);
  EXPECT_EQ(outcome.Total(&Counters::spilled_bytes), 0U);
}

}  // namespace
}  // namespace muster::testing

#include "ops/rows/row_log.h"

#include <map>

#include <gtest/gtest.h>

#include "support/layouts.h"

namespace muster::testing {
namespace {

class CountingStore final : public SpillStore {
 public:
  CountingStore() : SpillStore("memory") {}
  void Drop(const Ticket& ticket) override { EXPECT_EQ(blocks.erase(ticket.address), 1U); }

  std::map<uint64_t, std::string> blocks;

 private:
  uint64_t Write(std::string_view block) override { return blocks.emplace(next_++, block).first->first; }
  void Read(const Ticket& ticket, char* out) override { blocks.at(ticket.address).copy(out, ticket.size); }

  uint64_t next_ = 0;
};

TEST(RowLog, SpillsItsOwnListOfBlocksAndFreesAll) {
  RunOn({1, 1, 16 * kKiB}, [](Runtime runtime) {
    constexpr size_t kBlocks = 1000;
    Worker& worker = runtime.cluster.worker(0);
    const auto text = [](size_t block) { return std::to_string(block) + std::string(9000, 'x'); };
    for (const size_t taken : {size_t{0}, size_t{128}, size_t{300}, kBlocks}) {
      CountingStore store;
      RowLog log({runtime.cluster, store});
      for (size_t block = 0; block < kBlocks; ++block) log.Adopt(worker, Buffer(text(block)));
      EXPECT_EQ(store.blocks.size(), kBlocks + 31);
      Buffer holder;
      for (size_t block = 0; block < taken; ++block) ASSERT_EQ(log.TakeBlock(worker, holder), text(block));
      log.Adopt(worker, Buffer(text(kBlocks)));
      ASSERT_EQ(log.blocks(), kBlocks + 1 - taken);
      for (size_t i = 0; i < log.blocks(); ++i) ASSERT_EQ(log.Block(worker, i, holder), text(taken + i));
      log.Clear();
      EXPECT_TRUE(store.blocks.empty());
    }
  });
}

}  // namespace
}  // namespace muster::testing

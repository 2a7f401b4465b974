#include "ops/rows/selector.h"

#include <algorithm>

#include <gtest/gtest.h>

#include "base/random.h"
#include "support/layouts.h"

namespace muster::testing {
namespace {

TEST(Selector, FindsTheRanksThatSortingDoesInMemoryAndBeyondIt) {
  for (const uint64_t memory : {16 * kKiB, 64 * kMiB}) {
    const Outcome outcome = RunOn({.memory = memory}, [&](Runtime runtime) {
      Worker& worker = runtime.cluster.worker(0);
      Selector selector(runtime);
      for (size_t seed = 0; seed < Seeds(60); ++seed) {
        Random random(seed);
        const uint64_t spread = std::array<uint64_t, 4>{1, 3, 100'000, UINT64_MAX}[seed % 4];
        std::vector<uint64_t> words(seed % 5 == 4 ? 1 + seed % 3 : 1 + random.Below(9000));
        for (uint64_t& word : words) word = (seed % 2 == 0 ? UINT64_MAX - spread : 0) + random.Below(spread);
        if (seed % 7 == 0) std::ranges::sort(words);
        for (const uint64_t word : words) selector.Add(worker, BytesOf(word));
        std::ranges::sort(words);
        const size_t rank = seed % 3 == 0 ? words.size() - 1 : random.Below(words.size());
        const bool and_next = rank + 1 < words.size();
        EXPECT_EQ(selector.Take(worker, rank, and_next), std::pair(words[rank], words[rank + (and_next ? 1 : 0)]))
            << seed;
      }
    });
    EXPECT_EQ(outcome.Total(&Counters::spilled_bytes) > 0, memory == 16 * kKiB);
  }
}

}  // namespace
}  // namespace muster::testing

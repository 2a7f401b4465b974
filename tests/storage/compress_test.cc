#include "storage/output/compress.h"

#include <latch>
#include <thread>

#include <gtest/gtest.h>

#include "base/hash.h"
#include "base/random.h"

namespace muster {
namespace {

// Each thread has a compressor of its own, at another address.
TEST(Compress, GzipGivesTheSameBytesOnEveryThread) {
  constexpr int kThreads = 64;
  Random random(1);
  // Texts that repeat their first few bytes, which are those that ISA-L may hash wrongly.
  std::vector<std::string> texts(400);
  for (std::string& text : texts) {
    while (text.size() < 600) text += static_cast<char>('a' + random.Below(26));
    text.replace(100, 12, text.substr(1, 12)).replace(150, 12, text.substr(2, 12));
  }
  const auto compress_all = [&] {
    Buffer out;
    for (const std::string& text : texts) AppendBgzfBlock(out, text);
    return HashBytes(out.view());
  };
  const uint64_t expected = compress_all();
  std::latch all_done(kThreads);
  std::vector<std::jthread> threads(kThreads);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      EXPECT_EQ(compress_all(), expected);
      all_done.arrive_and_wait();
    });
  }
}

}  // namespace
}  // namespace muster

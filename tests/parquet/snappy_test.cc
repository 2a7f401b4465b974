// muster's decoder against libsnappy's.
#include <snappy.h>

#include <gtest/gtest.h>

#include "base/random.h"
#include "formats/parquet/snappy_decoder.h"

namespace muster::testing {
namespace {

// Literals of any length, and copies from near and far.
std::string CompressibleBytes(Random& random) {
  std::string plain;
  for (uint64_t pieces = random.Below(60); pieces > 0; --pieces) {
    const uint64_t length = random.Below(random.Below(8) == 0 ? 400 : 20);
    const uint64_t back = 1 + random.Below(random.Below(2) == 0 ? 20 : 3000);
    const bool copies = back <= plain.size() && random.Below(3) > 0;
    for (uint64_t i = 0; i < length; ++i)
      plain += copies ? plain[plain.size() - back] : static_cast<char>(random.Below(256));
  }
  return plain;
}

// In vectors of the exact size, so that ASan sees any access beyond them.
std::optional<std::string> Decoded(std::string_view stored, size_t size) {
  const std::vector<char> exact(stored.begin(), stored.end());
  std::vector<char> plain(size);
  if (!parquet::DecodeSnappy({exact.data(), exact.size()}, plain)) return std::nullopt;
  return std::string(plain.begin(), plain.end());
}

TEST(Snappy, DecodesAndRefusesWhatTheLibraryDoes) {
  Random random(1);
  int refused = 0;
  for (int round = 0; round < 5000; ++round) {
    const std::string plain = CompressibleBytes(random);
    std::string stored;
    snappy::Compress(plain.data(), plain.size(), &stored);
    ASSERT_EQ(Decoded(stored, plain.size()), plain);
    ASSERT_FALSE(Decoded(stored, plain.size() + 1));

    round % 4 == 0 ? stored.resize(random.Below(stored.size()))
                   : void(stored[random.Below(stored.size())] = static_cast<char>(random.Below(256)));
    std::string theirs;
    const bool is_sound = snappy::IsValidCompressedBuffer(stored.data(), stored.size()) &&
                          snappy::Uncompress(stored.data(), stored.size(), &theirs) && theirs.size() == plain.size();
    ASSERT_EQ(Decoded(stored, plain.size()), is_sound ? std::optional(theirs) : std::nullopt);
    refused += is_sound ? 0 : 1;
  }
  EXPECT_NEAR(refused, 2500, 2000);
}

TEST(Snappy, TakesAnOffsetOfFourBytes) {
  EXPECT_EQ(Decoded(std::string("\x07\x04"
                                "ab"
                                "\x13\x02\0\0\0",
                                9),
                    7),
            "abababa");
}

}  // namespace
}  // namespace muster::testing

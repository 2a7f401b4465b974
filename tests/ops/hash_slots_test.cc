#include "ops/hash/hash_slots.h"

#include "base/random.h"
#include "ops/hash/bloom_filter.h"
#include "support/effort.h"
#include "support/instruction_sets.h"

namespace muster::testing {
namespace {

// Keys of each length that the vector code tells apart, which differ only at their ends.
Buffer KeyOfSlots(uint64_t number, uint64_t longest) {
  return Buffer(std::string(number % longest, '\0') + (number == 0 ? "" : std::to_string(number / longest)));
}

TEST_P(OnEachInstructionSet, FindingManyKeysAgreesWithProbingForEach) {
  size_t settled = 0;
  for (uint64_t seed = 0; seed < Seeds(200); ++seed) {
    Random random(seed);
    const uint64_t longest = random.Pick(std::array{1, 8, 16, 32, 50});
    std::vector<HashSlot> array(HashSlots::kFewestSlots << random.Below(8));
    Buffer rows;
    HashSlots slots{array.data(), array.size() - 1, nullptr, seed % 2 == 0, seed % 5 == 0 ? 3U : ~0U};
    for (uint64_t number = 0; number < array.size() / 2; ++number) {
      const Buffer key = KeyOfSlots(number, longest);
      const uint32_t hash = slots.Hash(key.view());
      array[slots.Probe(key.view(), hash)] = {static_cast<uint32_t>(rows.size() + 1), hash};
      AppendRow(rows, key.view(), "value");
      slots.rows = rows.data();
    }

    std::vector<Buffer> kept(random.Below(100));
    std::vector<std::string_view> keys;
    keys.reserve(kept.size());
    for (Buffer& key : kept) keys.push_back((key = KeyOfSlots(random.Below(array.size()), longest)).view());
    std::vector<uint32_t> hashes(keys.size() + 16);
    std::vector<const char*> values(keys.size() + 16);
    std::vector<uint32_t> unsettled(keys.size() + 16);
    unsettled.resize(slots.FindMost(keys, 64, {hashes.data(), values.data(), unsettled.data()}));
    for (uint32_t i = 0; i < keys.size(); ++i) {
      ASSERT_EQ(hashes[i], slots.Hash(keys[i])) << "seed " << seed;
      if (std::ranges::binary_search(unsettled, i)) continue;
      const HashSlot slot = array[slots.Probe(keys[i], hashes[i])];
      ASSERT_NE(slot.place, 0U) << "seed " << seed;
      ASSERT_EQ(values[i], slots.RowAt(slot.place).value().data()) << "seed " << seed;
      ++settled;
    }
  }
  EXPECT_GT(settled, 8 * Seeds(200));
}

TEST(BloomFilter, PassesEveryKeyOfEitherHalfAndFewOthers) {
  constexpr int kKeyCount = 8000;
  std::array halves = {BloomFilter(kKeyCount / 8), BloomFilter(kKeyCount / 8)};
  EXPECT_FALSE(halves[0].MayHave(""));
  for (int key = 0; key < kKeyCount; ++key) halves[key % 2].Add(std::to_string(key));
  halves[0].Merge(halves[1].bytes());
  int others = 0;
  for (int key = 0; key < kKeyCount; ++key) {
    ASSERT_TRUE(halves[0].MayHave(std::to_string(key)));
    others += halves[0].MayHave(std::to_string(kKeyCount + key)) ? 1 : 0;
  }
  EXPECT_LT(others, kKeyCount / 20);
}

}  // namespace
}  // namespace muster::testing

#include <gtest/gtest.h>

#include "base/array.h"
#include "base/budget.h"
#include "base/buffer.h"
#include "base/random.h"
#include "base/short_bytes.h"
#include "base/units.h"

namespace muster {
namespace {

TEST(Units, SizesAsPeopleTypeThem) {
  EXPECT_EQ(ParseSize("1"), 1U);
  for (const char* text : {"64M", "64m", "64MB", "64 MiB", "65536k"}) EXPECT_EQ(ParseSize(text), 64 * kMiB) << text;
  EXPECT_EQ(ParseSize("1.5G"), 1536 * kMiB);
  for (const char* text : {"", "M", "-1", "1X", "1,5G", "2GG", "nan", "inf", "1e3", "99999999999T"}) {
    EXPECT_EQ(ParseSize(text), std::nullopt) << text;
  }
}

TEST(FindInPadded, FindsWhatFindDoesWhateverFollowsTheText) {
  Random random(1);
  std::string letters(200, 'a');
  for (int round = 0; round < 20'000; ++round) {
    for (char& letter : letters) letter = "ab\xff"[random.Below(3)];
    const std::string_view text(letters.data(), random.Below(70));
    const std::string_view part(letters.data() + random.Below(100), random.Below(round % 2 == 0 ? 6 : 40));
    ASSERT_EQ(FindInPadded(text, part), text.find(part));
  }
}

TEST(Units, Formatting) {
  EXPECT_EQ(FormatSize(1536 * kMiB), "1.5 GiB");
  EXPECT_EQ(FormatSizeOption(kMiB + 1), "2M");
  EXPECT_EQ(FormatCountOf(1234567, "row"), "1,234,567 rows");
  EXPECT_EQ(FormatDuration(245), "4 min 05 s");
}

TEST(Buffer, ANewOneHasItsPaddingToo) {
  const Buffer buffer;
  EXPECT_EQ(Load<uint64_t>(buffer.data() + Buffer::kPadding - sizeof(uint64_t)), 0U);
}

TEST(Buffer, SpareCapacityIsPoisoned) {
  if (!kAddressSanitizer) GTEST_SKIP() << "built without AddressSanitizer";
  Array<uint64_t> array;
  array.Resize(1000);
  const volatile uint64_t* const first_spare = array.data() + 8 + Buffer::kPadding / sizeof(uint64_t);
  array.Resize(8);
  static_cast<void>(first_spare[-1]);
  EXPECT_DEATH(static_cast<void>(*first_spare), "container-overflow");
}

TEST(Error, AnExcerptIsOneShortHarmlessLine) {
  EXPECT_EQ(Excerpt("a\n\x1b[2J\xFF"), R"("a\n\x1b[2J\xff")");
  EXPECT_EQ(Excerpt(std::string(99, 'x')), '"' + std::string(40, 'x') + "\"...");
}

TEST(Buffer, KeepsItsBytesAsItGrowsFromTheHeapIntoMappedPages) {
  Buffer buffer;
  for (uint64_t i = 0; i < 500'000; ++i) buffer.Put(i);
  ByteReader in(buffer.view());
  for (uint64_t i = 0; i < 500'000; ++i) ASSERT_EQ(in.Get<uint64_t>(), i);
  EXPECT_THROW(in.Get<char>(), Error);
}

TEST(Budget, GrantsHalfOnRequestAndAlwaysTheFloor) {
  MemoryBudget budget(1000, 50);
  Reservation first(budget);
  EXPECT_TRUE(first.TryResize(500));
  {
    Reservation second(budget);
    EXPECT_FALSE(second.TryResizeIfSpare(1));
    EXPECT_TRUE(second.TryResize(50));
    EXPECT_FALSE(second.TryResize(51));
    EXPECT_EQ(budget.used(), 550U);
  }
  EXPECT_EQ(budget.used(), 500U);
}

}  // namespace
}  // namespace muster

#include "ops/hash/int_join_index.h"

#include <map>
#include <set>

#include <gtest/gtest.h>

#include "base/random.h"
#include "columns/row_codec.h"
#include "support/layouts.h"

namespace muster::testing {
namespace {

using ValuesByKey = std::map<Int, std::multiset<uint32_t>>;

// Null if it will not take them.
std::unique_ptr<IntJoinIndex> IntIndexOf(Cluster& cluster, const ValuesByKey& rows) {
  Buffer block;
  IntRange range;
  for (const auto& [key, values] : rows) {
    const Scalar cell = Scalar::Of(key);
    const Vector column = cell.view();
    for (const uint32_t value : values)
      AppendRow(block, PackedRows({{0, Type::kInt}}, {&column, 1}, 1)[0], BytesOf(value));
    range.Add({key, key});
  }
  JoinIndex::Size size;
  size.Add(block.view());
  auto index = std::make_unique<IntJoinIndex>(cluster);
  if (!index->TryReserve(size, range)) return nullptr;
  index->Announce(block.view());
  index->EndAnnouncing();
  index->Add(block.view());
  return index;
}

// Every key from a little below `base` to a little above the last is looked for, and every seventh is null.
void ExpectToFind(const IntJoinIndex& index, ValuesByKey rows, uint64_t base) {
  Column keys(Type::kInt);
  for (uint64_t i = 0; i < kChunkRows; ++i) {
    keys.Add(base - 100 + i);
    keys.present()[i] = i % 7 != 0 ? 1 : 0;
    if (i % 7 == 0) rows.erase(keys.Get<Int>(i));
  }
  std::array<uint32_t, kChunkRows> places{};
  std::array<const char*, kChunkRows> values{};
  ValuesByKey found;
  for (size_t i = index.FindAll(keys.view(), kChunkRows, places.data(), values.data()); i-- > 0;) {
    for (const char* value = values[i]; value != nullptr; value = index.Next(value))
      found[keys.Get<Int>(places[i])].insert(Load<uint32_t>(value));
  }
  EXPECT_EQ(found, rows);
}

TEST(IntJoinIndex, FindsWhatAMapDoes) {
  RunOn({}, [](Runtime runtime) {
    Random random(1);
    for (const Int base : {Int{0}, Int{-400}, INT64_MIN, INT64_MAX - 799}) {
      for (const uint32_t count : {0, 1, 2, 40, 3000}) {
        ValuesByKey rows;
        for (uint32_t i = 0; i < count; ++i) rows[base + static_cast<Int>(i == 1 ? 799 : random.Below(800))].insert(i);
        const auto index = IntIndexOf(runtime.cluster, rows);
        ASSERT_NE(index, nullptr);
        EXPECT_EQ(index->has_repeated_keys(), rows.size() < count);
        ExpectToFind(*index, rows, base);
      }
    }
  });
}

TEST(IntJoinIndex, LeavesKeysThatLieFarApartToTheHashIndex) {
  RunOn({}, [](Runtime runtime) {
    EXPECT_EQ(IntIndexOf(runtime.cluster, {{0, {1}}, {1'000'000, {2}}}), nullptr);
    EXPECT_EQ(IntIndexOf(runtime.cluster, {{INT64_MIN, {1}}, {INT64_MAX, {2}}}), nullptr);
  });
}

}  // namespace
}  // namespace muster::testing

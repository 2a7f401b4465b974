#include <cmath>
#include <random>

#include <gtest/gtest.h>

#include <muster/exact_sum.h>

#include "base/random.h"

namespace muster {
namespace {

enum class Colour : int8_t { kBelow = -1, kAbove = 1 };

struct Point {
  double x;
  std::array<int16_t, 2> grid;
  auto operator<=>(const Point&) const = default;
};

struct Person {
  std::string name;
  std::optional<int> age;
  std::vector<Point> places;
  Colour colour;
  auto operator<=>(const Person&) const = default;
};

static_assert(detail::Codec<Point>::kFixedWidth && !detail::Codec<Person>::kFixedWidth);

template <class T>
void ExpectAscendingAndIntact(const std::vector<T>& values) {
  std::string before;
  for (const T& value : values) {
    detail::Bytes bytes;
    detail::encode(bytes, value);
    EXPECT_TRUE(detail::decoded<T>(bytes.view()) == value);
    EXPECT_TRUE(before.empty() || (before < bytes.view() && !bytes.view().starts_with(before)));
    before = bytes.view();
  }
}

TEST(Codec, BytesSortAsValuesDo) {
  using namespace std::string_literals;
  ExpectAscendingAndIntact<int64_t>({INT64_MIN, -256, -1, 0, 1, 256, INT64_MAX});
  ExpectAscendingAndIntact<uint8_t>({0, 127, 128, 255});
  ExpectAscendingAndIntact<double>({-HUGE_VAL, -2.5, -1e-320, 0, 1e-320, 1, HUGE_VAL});
  ExpectAscendingAndIntact<std::string>({"", "\0"s, "\0\0"s, "\0\1"s, "\1", "\1\0"s, "\2", "a", "a\0b"s, "ab", "\xFF"});
  ExpectAscendingAndIntact<std::vector<bool>>({{}, {false}, {false, true}, {true}});
  ExpectAscendingAndIntact<std::tuple<std::string, float>>({{"a", 9}, {"aa", -1}, {"aa", 1}});
  ExpectAscendingAndIntact<Person>({{"a", {}, {}, Colour::kAbove},
                                    {"a", -3, {{1, {2, 3}}}, Colour::kBelow},
                                    {"a", -3, {{1, {2, 3}}}, Colour::kAbove},
                                    {"b", 0, {}, Colour::kBelow}});
}

double Sum(const std::vector<double>& values) {
  ExactSum sum;
  for (const double value : values) sum += ExactSum(value);
  return sum.value();
}

TEST(ExactSum, RoundsOnceAtTheEnd) {
  EXPECT_EQ(Sum({}), 0);
  EXPECT_EQ(Sum({1e16, 1, -1e16, 1}), 2);
  EXPECT_EQ(Sum({1e308, 1e308, -1e308, 5e-324, -1e308}), 5e-324);
  EXPECT_EQ(Sum({1, 0x1p-53}), 1);
  EXPECT_EQ(Sum({-1, -0x1p-53, -0x1p-900}), -1 - 0x1p-52);
  EXPECT_EQ(Sum({1e308, 1e308}), HUGE_VAL);
  EXPECT_EQ(Sum({-HUGE_VAL, 1}), -HUGE_VAL);
  EXPECT_TRUE(std::isnan(Sum({-HUGE_VAL, HUGE_VAL})));
}

TEST(ExactSum, OfTwoIsTheProcessorsSumAndOfManyIgnoresOrder) {
  Random random(1);
  std::vector<double> values(4000);
  for (double& value : values) {
    value = random.Fraction() - 0.5;
    value = std::ldexp(value, static_cast<int>(random.Below(140)) - 70);
  }
  for (size_t i = 1; i < values.size(); ++i) ASSERT_EQ(Sum({values[i - 1], values[i]}), values[i - 1] + values[i]);
  const double sum = Sum(values);
  std::sort(values.begin(), values.end());
  EXPECT_EQ(Sum(values), sum);
}

}  // namespace
}  // namespace muster

#include <gmock/gmock.h>

#include "base/random.h"
#include "columns/number_text.h"
#include "columns/row_codec.h"
#include "formats/csv/csv_writer.h"
#include "support/layouts.h"

namespace muster::testing {
namespace {

using ::testing::ElementsAre;

TEST(Type, IsEqualOnlyWithTheSameParametersAndChildren) {
  const Type lists = Type::ListOf(Type::ListOf(Type::kDate));
  EXPECT_EQ(lists, Type::ListOf(Type::ListOf(Type::kDate)));
  EXPECT_NE(lists, Type::ListOf(Type::kDate));
  EXPECT_LT(Type::ListOf(Type::kInt), Type::ListOf(Type::kText));
  EXPECT_EQ(lists, Type::kList);
  EXPECT_EQ(NameOf(lists), "DATE[][]");
  EXPECT_EQ(NameOf(Type::MapOf(Type::Integer(8, true), Type::Decimal(9, 2))), "MAP(TINYINT, DECIMAL(9,2))");
}

std::vector<Int> IntsOf(Chunk& chunk, size_t slot) {
  const Vector values = chunk.Flat(slot, Type::kInt);
  std::vector<Int> ints;
  ints.reserve(chunk.rows);
  for (size_t row = 0; row < chunk.rows; ++row) ints.push_back(values.present[row] != 0 ? values.as<Int>()[row] : -1);
  return ints;
}

TEST(Selection, SelectsFromSelectionsWithoutCopying) {
  Column column(Type::kInt);
  for (const Int number : {10, 11, 12}) column.Add(number);
  column.AddNull();
  Chunk all(2);
  all.rows = 4;
  all.columns = {column.view(), Vector::Constant(column.view().cells, column.present())};
  Selection first({0, 1});
  Selection second({0, 1});
  Chunk some(2);
  Chunk fewer(2);
  std::ranges::copy(std::array{3, 1, 2}, first.List(3));
  first.Apply(all, 3, some);
  std::ranges::copy(std::array{2, 0, 2}, second.List(3));
  second.Apply(some, 3, fewer);
  EXPECT_EQ(fewer.columns[0].cells, column.view().cells);
  EXPECT_TRUE(fewer.columns[1].is_constant());
  EXPECT_THAT(IntsOf(fewer, 0), ElementsAre(12, -1, 12));
  EXPECT_THAT(IntsOf(fewer, 1), ElementsAre(10, 10, 10));
}

struct Values {
  auto operator<=>(const Values&) const = default;

  std::optional<Int> number;
  std::optional<std::string> text;
  std::optional<double> real;
};

Values RandomValues(Random& random, size_t seed) {
  Values values;
  if (seed == 0) return values;
  if (random.Percent(80))
    values.number = static_cast<Int>(random.Below(UINT64_MAX)) >> (random.Percent(50) ? 63 : random.Below(64));
  if (random.Percent(80)) values.text = std::string(random.Below(random.Percent(50) ? 3 : 80), 'a');
  for (size_t at = 0; values.text && at < values.text->size(); at += 1 + random.Below(60))
    (*values.text)[at] = static_cast<char>(seed % 2 == 0 ? 2 + random.Below(254) : random.Below(3));
  if (random.Percent(80)) values.real = (random.Fraction() - 0.5) * std::pow(10, random.Below(30));
  return values;
}

TEST(PackedRows, CompareAsTheirValuesDoAndUnpackToThem) {
  for (size_t seed = 0; seed < Seeds(16); ++seed) {
    Random random(seed);
    const bool descending = seed % 4 >= 2;
    std::vector<Values> rows(seed == 1 ? 1 : 200);
    std::array columns = {Column(Type::kInt), Column(Type::kText), Column(Type::kDouble)};
    for (Values& row : rows) {
      row = RandomValues(random, seed);
      row.number ? columns[0].Add(*row.number) : columns[0].AddNull();
      row.text ? columns[1].AddText(*row.text) : columns[1].AddNull();
      row.real ? columns[2].Add(*row.real) : columns[2].AddNull();
    }
    PackedFields fields;
    for (size_t slot = 0; slot < 3; ++slot) fields.push_back({slot, columns[slot].type(), descending, !descending});
    const std::array vectors = {columns[0].view(), columns[1].view(), columns[2].view()};
    const PackedRows packed(fields, vectors, rows.size());
    const std::array alone = {PackedRows({fields[0]}, vectors, rows.size()),
                              PackedRows({fields[1]}, vectors, rows.size()),
                              PackedRows({fields[2]}, vectors, rows.size())};
    Unpacker unpacker(fields);
    for (size_t i = 0; i < rows.size(); ++i) {
      const size_t other = random.Below(rows.size());
      EXPECT_EQ(packed[i] < packed[other], descending ? rows[other] < rows[i] : rows[i] < rows[other]);
      EXPECT_EQ(packed[i], std::string(alone[0][i]).append(alone[1][i]).append(alone[2][i]));
      unpacker.Unpack(packed[i].data());
      Values back;
      if (*unpacker.column(0).present != 0) back.number = *unpacker.column(0).as<Int>();
      if (*unpacker.column(1).present != 0) back.text = *unpacker.column(1).as<Text>();
      if (*unpacker.column(2).present != 0) back.real = *unpacker.column(2).as<double>();
      EXPECT_TRUE(back == rows[i]) << seed;
    }
  }
}

TEST(NumberText, IsThatOfThePlainWriters) {
  Random random(1);
  std::array<char, kLongestNumber> fast{};
  std::array<char, kLongestNumber> plain{};
  const auto check = [&](double real) {
    ASSERT_EQ(Text(fast.data(), WriteDouble(fast.data(), real)),
              Text(plain.data(), WriteDoublePlainly(plain.data(), real)));
  };
  for (const double real : {0.0, -0.0, 1e-4, 9.9999e-5, 1e7, 9999999.99999999, 0.1 + 0.2, HUGE_VAL, std::nan("")})
    check(real);
  for (size_t round = 0; round < Seeds(200'000); ++round) {
    const Int number = round == 0 ? INT64_MIN : static_cast<Int>(random.Below(UINT64_MAX)) >> random.Below(64);
    ASSERT_EQ(Text(fast.data(), WriteInt(fast.data(), number)), std::to_string(number));
    const double real = static_cast<double>(number) / std::pow(10, random.Below(12));
    check(real);
    check(std::nextafter(real, 0));
  }
}

TEST(CsvWriter, QuotesWhatItMustAndGuardsWhatItIsAskedTo) {
  using enum CsvWriter::Guard;
  EXPECT_EQ(CsvWriter().Field("plain text"), "plain text");
  EXPECT_EQ(CsvWriter().Field(""), "\"\"");
  EXPECT_EQ(CsvWriter().Field("a \"b\", c"), R"("a ""b"", c")");
  EXPECT_EQ(CsvWriter{.guard = kFormulas}.Field("=SUM(A1,A2)"), "\"'=SUM(A1,A2)\"");
  EXPECT_EQ(CsvWriter{.guard = kFormulas}.Field("007"), "007");
  EXPECT_EQ(CsvWriter{.guard = kNumbersToo}.Field("007"), "'007");
  const CsvWriter writer{';'};
  for (size_t size = 1; size < 40; ++size) {
    for (const char odd : {';', ',', '"', '\n', '\r', '\t', '\xC3'}) {
      const std::string text = std::string(size - 1, 'x') + odd;
      Buffer padded(text + ";\"");
      Buffer out;
      out.Resize(CsvWriter::MostBytes(size));
      EXPECT_EQ(Text(out.data(), writer.Write(out.data(), {padded.data(), size})), writer.Field(text));
    }
  }
}

}  // namespace
}  // namespace muster::testing

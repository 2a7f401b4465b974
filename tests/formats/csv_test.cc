// The fast paths of the CSV reader against their plain references. tests/sql/queries/csv.txt has the dialects.
#include <gmock/gmock.h>

#include "base/random.h"
#include "formats/csv/csv_fields.h"
#include "formats/csv/csv_index.h"
#include "formats/csv/csv_reader.h"
#include "support/effort.h"
#include "support/files.h"
#include "support/instruction_sets.h"
#include "support/stages.h"

namespace muster::testing {
namespace {

constexpr std::array kCsvPieces = {
    "a", "bc", "1", "é", " ", ",", ",", "\"", "\"\"", "\n", "\r\n", "a longer piece of text", "\\"};

std::string RandomCsvText(Random& random, uint64_t most_pieces) {
  std::string text;
  for (uint64_t pieces = random.Below(most_pieces); pieces > 0; --pieces) text += random.Pick(kCsvPieces);
  return text;
}

std::string AsCsvField(Random& random, const std::string& cell) {
  const bool bare = cell.find_first_of(",\r\n") == std::string::npos && !cell.starts_with('"') && !cell.empty();
  if (bare && random.Percent(70)) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

TEST_P(OnEachInstructionSet, TheCsvIndexAgreesWithThePlainGrammar) {
  size_t rows = 0;
  for (uint64_t seed = 0; seed < 3000; ++seed) {
    Random random(seed);
    const Buffer text(RandomCsvText(random, 150) + "\n");
    const CsvDialect dialect{.escape = seed % 3 == 0 ? '\\' : CsvDialect::kNoQuote, .padded = seed % 4 == 0};
    CsvIndex index;
    index.Build(text.view(), dialect);
    for (size_t at = 0, row = 0, fields = 0; at < text.size(); ++row, ++rows) {
      const CsvRow plain = SplitCsvRow(text.view().substr(at), dialect);
      at += plain.text.size() + 1;
      if (plain.badly_quoted) {
        ASSERT_TRUE(index.fault < at || (index.ends_in_quotes && index.row_ends.size() == row)) << "seed " << seed;
        break;
      }
      fields += plain.cells.size();
      ASSERT_GE(index.fault, at) << "seed " << seed;
      ASSERT_LT(row, index.row_ends.size()) << "seed " << seed;
      ASSERT_EQ(index.row_ends[row], at - 1) << "seed " << seed;
      ASSERT_EQ(index.field_ends[fields - 1], at - 1) << "seed " << seed;
    }
  }
  EXPECT_GT(rows, 5000U);
}

TEST(CsvReader, GivesRandomTablesBackAtAnySplitSize) {
  const TempDir dir;
  uint64_t wrong_guesses = 0;
  for (uint64_t seed = 0; seed < Seeds(120); ++seed) {
    Random random(seed);
    // In half of them, the top gives no hint that fields hold line breaks.
    std::string text = "id,a,b\n" + Repeat("0,x,y\n", seed % 2 * 250);
    std::vector<std::string> expected(seed % 2 * 250, "y|0|x");
    for (uint64_t row = random.Below(60); row > 0; --row) {
      const std::string a = RandomCsvText(random, 8);
      const std::string b = RandomCsvText(random, random.Percent(5) ? 200 : 3);
      text += std::to_string(row) + "," + AsCsvField(random, a) + "," + AsCsvField(random, b);
      text += row == 1 && random.Percent(50) ? "" : random.Pick(std::array{"\n", "\r\n", "\r", "\n\n"});
      expected.push_back(b + "|" + std::to_string(row) + "|" + a);
    }
    const CsvRequest options{.fields = {{2}, {0, Reading::kInt}, {1}},
                             .hints = {.separator = ',', .header = true},
                             .first = {.names = {"id", "a", "b"}, .has_header = true}};
    const Scanned scanned =
        ScanFiles({dir.Write("f", random.Percent(20) ? Gzip(text) : text)}, CsvFormat(options),
                  {Type::kText, Type::kInt, Type::kText},
                  {random.Pick(kAwkwardLayouts), 1 + random.Below(uint64_t{1} << random.Between(3, 10))});
    ASSERT_EQ(scanned.failure, "") << "seed " << seed;
    ASSERT_EQ(scanned.rows, expected) << "seed " << seed;
    wrong_guesses += scanned.Total(&Counters::reread_splits);
  }
  EXPECT_GT(wrong_guesses, 0U);
}

TEST(CsvReader, ReportsTheFirstFaultWithItsLineFromAFileOrAStream) {
  const TempDir dir;
  const std::string text = "k,v\r\n" + Repeat("\"a\nb\",1\r\n", 300) + "caf\xE9,1\r\nshort\r\n\"x\"y,2\r\n";
  const CsvRequest options{.fields = {{0}}, .first = {.names = {"k", "v"}, .has_header = true}};
  for (const std::string& stored : {text, Gzip(text)}) {
    for (const uint64_t split : {1, 10, 1000, 100'000}) {
      for (const Layout& layout : kAwkwardLayouts) {
        EXPECT_THAT(ScanFiles({dir.Write("f", stored)}, CsvFormat(options), {Type::kText}, {layout, split}).failure,
                    ::testing::HasSubstr("byte 2705 (line 602): the text is not UTF-8"))
            << layout << ", splits of " << split;
      }
    }
  }
}

std::string NearlyANumber(Random& random) {
  std::string spelt = random.Percent(30) ? "-" : "";
  for (uint64_t size = random.Below(random.Percent(50) ? 22 : 8); size > 0; --size) {
    spelt +=
        random.Percent(88) ? static_cast<char>('0' + random.Below(10)) : random.Pick(std::string_view("....-e /:\xB0"));
  }
  return spelt;
}

TEST_P(OnEachInstructionSet, AColumnOfNumbersAgreesWithTheFullParser) {
  size_t accepted = 0;
  for (uint64_t seed = 0; seed < Seeds(2000); ++seed) {
    Random random(seed);
    const size_t column = seed % 2;
    Buffer text;
    Array<uint32_t> ends;
    std::vector<CsvRowPlace> rows(random.Below(70));
    for (CsvRowPlace& row : rows) {
      row = {static_cast<uint32_t>(text.size()), static_cast<uint32_t>(ends.size())};
      for (const char after : {',', '\n'}) {
        text.Append(NearlyANumber(random).substr(0, seed % 3 == 0 ? 8 : 99));
        ends.Push(text.size());
        text.Put(after);
      }
    }
    const CsvFields fields{text.data(), ends.data() + column, column == 0};
    for (const Reading reading : {Reading::kInt, Reading::kDouble}) {
      Array<uint64_t> cells;
      cells.Resize(rows.size());
      std::vector<uint32_t> unread(rows.size());
      unread.resize(fields.ReadShortNumbers(rows, reading, cells.data(), unread.data()));
      for (uint32_t row = 0; row < rows.size(); ++row) {
        if (std::ranges::binary_search(unread, row)) continue;
        ASSERT_EQ(ReadCell(fields[rows[row]], reading), cells[row]) << fields[rows[row]] << ", seed " << seed;
        ++accepted;
      }
    }
  }
  EXPECT_GT(accepted, 10 * Seeds(2000));
}

TEST(ShortNumbers, AgreeWithTheFullParser) {
  Random random(1);
  size_t accepted = 0;
  for (int i = 0; i < 300'000; ++i) {
    const std::string spelt = NearlyANumber(random);
    const Buffer padded(spelt + random.Pick(std::array{"", "5", ".5", "99999999"}));
    const std::string_view text = padded.view().substr(0, spelt.size());
    for (const Reading reading : {Reading::kInt, Reading::kDouble}) {
      uint64_t cell = 0;
      if (!(reading == Reading::kInt ? ReadShortInt(text, cell) : ReadShortDouble(text, cell))) continue;
      ASSERT_EQ(ReadCell(text, reading), cell) << text;
      ++accepted;
    }
  }
  EXPECT_GT(accepted, 100'000U);
}

}  // namespace
}  // namespace muster::testing

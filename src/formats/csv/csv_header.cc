#include "formats/csv/csv_header.h"

namespace muster {
namespace {

// What one cell of the first row says about that row.
enum class Vote : uint8_t {
  kNone,
  kName,       // Plain text above values, or above text with digits.
  kPeriod,     // A year or date above other numbers.
  kUnlike,     // A value above nothing but text, or values of another kind.
  kRounder,    // A whole number above nothing but decimals.
  kAlikeText,  // Of one pattern with those below, but names may have that too: q1 above a7.
  kData,
};
constexpr size_t kVoteKinds = static_cast<size_t>(Vote::kData) + 1;

// As of an address, a code or a time. That of words says nothing.
bool IsDistinctive(std::string_view pattern) {
  return pattern.find_first_of("9@") != std::string_view::npos || pattern.find(":/") != std::string_view::npos;
}

Vote VoteOfText(const CellLook& top, const ColumnLook& below) {
  if (below.holds_values()) return Vote::kName;
  if (!IsDistinctive(below.pattern) || below.values > 0) return Vote::kNone;
  if (!IsDistinctive(top.pattern)) return Vote::kName;
  if (top.pattern != below.pattern) return Vote::kNone;
  return top.pattern.size() <= 3 && top.pattern.starts_with('a') ? Vote::kAlikeText : Vote::kData;
}

Vote VoteOfValue(const CellLook& top, const ColumnLook& below) {
  using enum CellLook::Kind;
  if (top.is_period && below.periods * 4 < below.values) return Vote::kPeriod;
  if (below.values + below.texts() < 2 || below.count(top.kind) > 0) return Vote::kData;
  if (top.kind == kInteger && below.count(kDecimal) == below.values + below.texts()) return Vote::kRounder;
  const bool among_numbers = below.count(kInteger) + below.count(kDecimal) > 0;
  return top.kind == kInteger && !among_numbers && !IsDistinctive(below.pattern) ? Vote::kUnlike : Vote::kData;
}

// As 0,1,2 or 10,20,50 do.
bool Ascends(const SampleRow& row) {
  std::vector<int64_t> numbers;
  for (const CsvCell& cell : row.cells) {
    if (const auto number = ReadCell(cell.text, Reading::kInt)) numbers.push_back(static_cast<int64_t>(*number));
  }
  return std::ranges::adjacent_find(numbers, std::greater_equal()) == numbers.end();
}

}  // namespace

void ColumnLook::Add(const CellLook& cell) {
  if (cell.kind == CellLook::Kind::kText && pattern != cell.pattern) pattern = texts() == 0 ? cell.pattern : "";
  ++kinds[static_cast<size_t>(cell.kind)];
  if (!cell.is_value()) return;
  ++values;
  periods += cell.is_period ? 1 : 0;
  readings.Narrow(cell.readings);
}

std::vector<ColumnLook> LookAtColumns(SampleRows rows, size_t columns) {
  std::vector<ColumnLook> looks(columns);
  for (const SampleRow* row : rows) {
    for (size_t column = 0; column < columns; ++column) looks[column].Add(row->LookOf(column));
  }
  return looks;
}

HeaderVerdict JudgeFirstRow(const SampleRow& top, SampleRows below, std::span<const ColumnLook> columns,
                            size_t lacking) {
  using enum HeaderVerdict::Kind;
  std::array<size_t, kVoteKinds> votes{};
  bool period_above_decimals = false;
  for (size_t column = lacking; column < columns.size(); ++column) {
    const CellLook& look = top.LookOf(column - lacking);
    if (look.kind == CellLook::Kind::kMissing) continue;
    const auto recurs = [&](const SampleRow* row) {
      return column < row->cells.size() && row->cells[column].text == top.cells[column - lacking].text;
    };
    Vote vote = look.is_value() ? VoteOfValue(look, columns[column]) : VoteOfText(look, columns[column]);
    if (!look.is_value() && !columns[column].holds_values() && std::ranges::any_of(below, recurs)) vote = Vote::kData;
    period_above_decimals |= vote == Vote::kPeriod && columns[column].count(CellLook::Kind::kInteger) == 0;
    ++votes[static_cast<size_t>(vote)];
  }
  const auto count = [&](Vote vote) { return votes[static_cast<size_t>(vote)]; };
  if (count(Vote::kName) > 0) return {kHeader, count(Vote::kData) >= count(Vote::kName)};
  if (count(Vote::kData) > 0) return {kData};
  if (count(Vote::kPeriod) > 1) return {kHeader};
  // No cell is like those below it.
  if (period_above_decimals || count(Vote::kUnlike) > 0 || (count(Vote::kRounder) > 2 && Ascends(top))) {
    return {kHeader, true};
  }
  if (count(Vote::kPeriod) + count(Vote::kRounder) > 0) return {kData, count(Vote::kPeriod) > 0 && below.size() > 1};
  return {kAllText, count(Vote::kAlikeText) > 0 && count(Vote::kNone) == 0};
}

}  // namespace muster

#include "formats/csv/csv_header.h"

namespace muster {
namespace {

// What one cell of the first row says about that row.
enum class Vote : uint8_t {
  kNone,
  kName,            // Text above values.
  kWordAboveCodes,  // Plain text above text with digits, which chrX above chr1 is too.
  kPeriod,          // A year or date above mostly other numbers.
  kUnlike,          // A value above nothing but text, or values of another kind.
  kWholeAboveDecimals,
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
  if (!IsDistinctive(top.pattern)) return Vote::kWordAboveCodes;
  if (top.pattern != below.pattern) return Vote::kNone;
  return top.pattern.size() <= 3 && top.pattern.starts_with('a') ? Vote::kAlikeText : Vote::kData;
}

Vote VoteOfValue(const CellLook& top, const ColumnLook& below) {
  using enum CellLook::Kind;
  if (top.is_period && below.periods * 2 < below.values) return Vote::kPeriod;
  if (below.values + below.texts() < 2 || below.count(top.kind) > 0) return Vote::kData;
  if (top.kind == kInteger && below.count(kDecimal) == below.values + below.texts()) return Vote::kWholeAboveDecimals;
  const bool among_numbers = below.count(kInteger) + below.count(kDecimal) > 0;
  return top.kind == kInteger && !among_numbers && !IsDistinctive(below.pattern) ? Vote::kUnlike : Vote::kData;
}

// From each whole number of a row to the next.
std::vector<int64_t> StepsOf(const SampleRow& row) {
  std::vector<int64_t> steps;
  std::optional<uint64_t> last;
  for (const CsvCell& cell : row.cells) {
    const std::optional<uint64_t> number = ReadCell(cell.text, Reading::kInt);
    if (number && last) steps.push_back(static_cast<int64_t>(*number - *last));
    if (number) last = number;
  }
  return steps;
}

// pandas writes ",0,1,2" for columns that have no names.
bool NumbersItsColumns(const SampleRow& row) {
  for (size_t column = 1; column < row.cells.size(); ++column) {
    if (row.cells[column].text != std::to_string(column - 1)) return false;
  }
  return row.cells.size() > 1 && row.cells[0].text.empty();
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
  if (NumbersItsColumns(top)) return {kHeader};
  std::array<size_t, kVoteKinds> votes{};
  bool period_above_decimals = false;
  for (size_t column = lacking; column < columns.size(); ++column) {
    const CellLook& look = top.LookOf(column - lacking);
    if (look.kind == CellLook::Kind::kMissing) {
      if (columns[column].holds_values() && !top.cells[column - lacking].blank())
        ++votes[static_cast<size_t>(Vote::kData)];
      continue;
    }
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
  if (count(Vote::kWordAboveCodes) > 0) return {kHeader};
  const std::vector<int64_t> steps = StepsOf(top);
  const auto all_steps_in = [&](int64_t least, int64_t most) {
    return std::ranges::all_of(steps, [&](int64_t step) { return step >= least && step <= most; });
  };
  if (count(Vote::kPeriod) > 1 && (all_steps_in(1, 10) || all_steps_in(-10, -1))) return {kHeader};
  // No cell is like those below it.
  if (period_above_decimals || count(Vote::kUnlike) > 0 ||
      (count(Vote::kWholeAboveDecimals) > 2 && all_steps_in(1, INT64_MAX))) {
    return {kHeader, true};
  }
  if (count(Vote::kPeriod) + count(Vote::kWholeAboveDecimals) > 0)
    return {kData, count(Vote::kPeriod) > 0 && below.size() > 1};
  return {kAllText, count(Vote::kAlikeText) > 0 && count(Vote::kNone) == 0};
}

}  // namespace muster

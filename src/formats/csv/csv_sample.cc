#include "formats/csv/csv_sample.h"

namespace muster {
namespace {

bool MeansMissing(std::string_view cell) {
  constexpr std::array kWords = {"", "na", "n/a", "#n/a", "null", "none", "-", "--", "?", "\\n"};
  return cell.size() <= 4 && std::ranges::count(kWords, LowerCase(cell)) > 0;
}

std::string PatternOf(std::string_view text) {
  std::string pattern;
  for (const char c : text) {
    const bool in_word = IsLetter(c) || (c & 0x80) != 0 || c == ' ' || c == '_';
    const char mark = IsDigit(c) ? '9' : in_word ? 'a' : c;
    if (!pattern.ends_with(mark)) pattern += mark;
  }
  return pattern;
}

}  // namespace

CellLook::CellLook(std::string_view cell) {
  using enum Reading;
  cell = TrimBlanks(cell);
  if (MeansMissing(cell)) return;
  readings = Readings::OfText(cell);
  const auto has_any = [&](std::initializer_list<Reading> some) {
    return std::ranges::any_of(some, [&](Reading reading) { return readings.Has(reading); });
  };
  if (readings.Has(kHuge) || std::ranges::all_of(cell, IsDigit)) {
    const auto year = static_cast<int64_t>(ReadCell(cell, kInt).value_or(0));
    kind = Kind::kInteger;
    is_period = year >= 1800 && year <= 2200;
  } else if (has_any({kDouble, kCommaDouble, kGroupedDouble})) {
    kind = Kind::kDecimal;
  } else if (has_any({kTimestamp, kDayFirstTimestamp, kMonthFirstTimestamp, kShortYearFirstTimestamp})) {
    kind = Kind::kDate;
    is_period = true;
  } else if (has_any({kBool, kAmount, kLocalTime})) {
    kind = Kind::kOtherValue;
  } else {
    kind = Kind::kText;
    pattern = PatternOf(cell);
  }
}

const CellLook& SampleRow::LookOf(size_t column) const {
  static const CellLook kLacking("");
  if (column >= cells.size()) return kLacking;
  looks_.reserve(cells.size());
  while (looks_.size() <= column) looks_.emplace_back(cells[looks_.size()].text);
  return looks_[column];
}

CsvSample::CsvSample(std::string_view text, bool whole, size_t lines, CsvDialect split_by, std::optional<char> comment)
    : dialect(split_by) {
  constexpr size_t kLeastRows = 20;  // However many lines each has.
  bool gap = false;
  for (size_t at = 0, counted = 0; at < text.size() && (counted < lines || rows.size() < kLeastRows);) {
    const std::string_view rest = text.substr(at);
    const bool marked = rest.front() == comment.value_or(kCommentMark);
    // A quote in a comment need not close.
    SampleRow row(SplitCsvRow(marked ? rest.substr(0, rest.find_first_of("\r\n")) : rest, dialect));
    at += row.text.size();
    if (at == text.size() && !whole) break;
    at += text.substr(at, 2) == "\r\n" ? 2 : 1;
    if (marked && comment) continue;
    if (row.filled() == 0 && !row.badly_quoted) {
      gap = true;
      continue;
    }
    row.lines += CountLineBreaks(row.text);
    row.follows_gap = std::exchange(gap, false);
    counted += marked ? 0 : row.lines;
    rows.push_back(std::move(row));
  }
}

}  // namespace muster

#include "formats/csv_heading.h"

#include <map>
#include <set>
#include <span>

#include <fmt/core.h>

#include "base/units.h"

namespace muster {
namespace {

constexpr size_t kJudgedRows = 200;
constexpr size_t kMostCsvColumns = 16'384;

using CsvRows = std::span<const CsvRow>;

// A number, date or truth value, or digits such as 007: anything that is unlikely to be a column's name.
bool LooksLikeData(std::string_view cell) {
  const Readings readings = Readings::OfText(cell);
  cell = TrimBlanks(cell);
  return readings.ambiguous() || readings.Best() < Reading::kText ||
         (!cell.empty() && std::ranges::all_of(cell, IsDigit));
}

// The top of a file, split by one separator.
struct Trial {
  Trial(const Window& window, uint64_t offset, CsvDialect tried) : dialect(tried) {
    std::map<size_t, size_t> rows_of_width;
    ForEachTopRow(window, offset, dialect, [&](CsvRow& row) {
      if (!row.badly_quoted) ++rows_of_width[row.cells.size()];
      rows.push_back(std::move(row));
      return rows.size() < kJudgedRows;
    });
    for (const auto& [cells, count] : rows_of_width) {
      if (count >= agreeing) std::tie(width, agreeing) = std::pair(cells, count);
    }
  }

  bool HasSpaceAfterEachSeparator() const {
    return width > 1 &&
           std::ranges::all_of(
               rows,
               [&](const CsvRow& row) {
                 const auto spaced = [](const std::string& cell) { return cell.empty() || cell[0] == ' '; };
                 return row.cells.size() != width || row.text.find(dialect.quote) != std::string_view::npos ||
                        std::all_of(row.cells.begin() + 1, row.cells.end(), spaced);
               }) &&
           std::ranges::any_of(rows, [&](const CsvRow& row) {
             return row.cells.size() > 1 && row.cells[1].starts_with(' ') && row.filled() > 1 &&
                    row.text.find(std::string{dialect.separator, ' '}) == row.text.find(dialect.separator);
           });
  }

  size_t DataCells() const {
    size_t count = 0;
    for (const CsvRow& row : rows) count += std::ranges::count_if(row.cells, LooksLikeData);
    return count;
  }

  // Whether every comma that the cells hold could be a decimal one.
  bool HasOnlyDecimalCommas() const {
    return std::ranges::all_of(rows, [](const CsvRow& row) {
      return std::ranges::all_of(row.cells, [](const std::string& cell) {
        return cell.find(',') == std::string::npos || LooksLikeData(cell);
      });
    });
  }

  CsvDialect dialect;
  std::vector<CsvRow> rows;
  size_t width = 1;     // The commonest number of cells.
  size_t agreeing = 0;  // The rows that have it.
};

Trial TrySeparator(const Window& window, uint64_t offset, char separator, char quote) {
  Trial plain(window, offset, {separator, quote, false});
  if (separator == ' ' || !plain.HasSpaceAfterEachSeparator()) return plain;
  Trial padded(window, offset, {separator, quote, true});
  return padded.agreeing >= plain.agreeing ? padded : plain;
}

Trial ChooseSeparator(const Window& window, uint64_t offset, const CsvHints& hints) {
  if (hints.separator) return TrySeparator(window, offset, *hints.separator, hints.quote);
  std::optional<Trial> best;
  std::optional<char> rival;
  for (const char separator : {'\t', ';', '|', ','}) {
    Trial trial = TrySeparator(window, offset, separator, hints.quote);
    if (trial.width == 1 || (best && trial.agreeing < best->agreeing)) continue;
    if (best && trial.agreeing == best->agreeing) {
      if (separator == ',' && best->HasOnlyDecimalCommas()) continue;
      const auto order = std::pair(trial.DataCells(), trial.width) <=> std::pair(best->DataCells(), best->width);
      if (order == 0) rival = separator;
      if (order <= 0) continue;
    }
    best = std::move(trial);
    rival.reset();
  }
  if (rival) {
    window.Fail(offset, fmt::format("the separator may be {} or {}; name it with the option delim",
                                    Excerpt({&best->dialect.separator, 1}), Excerpt({&*rival, 1})));
  }
  if (best) return std::move(*best);
  // Mostly one column. But a first row that has a separator is a header over rows that lack fields.
  for (const char separator : {'\t', ';', '|'}) {
    Trial trial(window, offset, {separator, hints.quote, false});
    if (!trial.rows.empty() && trial.rows[0].cells.size() > 1) return trial;
  }
  return {window, offset, {',', hints.quote, false}};
}

enum class Verdict : uint8_t { kHeader, kData, kAllText };

bool IsYearOrDate(std::string_view cell) {
  const auto year = static_cast<int64_t>(ReadCell(cell, Reading::kInt).value_or(0));
  const Readings readings = Readings::OfText(cell);
  return (year >= 1800 && year <= 2200) || readings.Has(Reading::kTimestamp) ||
         readings.Has(Reading::kDayFirstTimestamp) || readings.Has(Reading::kMonthFirstTimestamp);
}

// A column for each year or day: "country,2019,2020" above other numbers.
bool HasPeriodsOnTop(CsvRows rows) {
  size_t periods = 0;
  for (size_t column = 0; column < rows[0].cells.size() && rows.size() > 1; ++column) {
    if (!IsYearOrDate(rows[0].cells[column])) {
      if (LooksLikeData(rows[0].cells[column])) return false;
      continue;
    }
    const auto count_below = [&](bool (*test)(std::string_view)) {
      return std::ranges::count_if(
          rows.subspan(1), [&](const CsvRow& row) { return column < row.cells.size() && test(row.cells[column]); });
    };
    if (count_below(IsYearOrDate) * 4 >= count_below(LooksLikeData)) return false;
    ++periods;
  }
  return periods > 1;
}

// Whether the first of `rows` names the columns.
Verdict JudgeFirstRow(CsvRows rows) {
  if (HasPeriodsOnTop(rows)) return Verdict::kHeader;
  const std::vector<std::string>& top = rows.front().cells;
  bool looks_like_data = false;
  for (size_t column = 0; column < top.size(); ++column) {
    if (TrimBlanks(top[column]).empty()) continue;
    size_t data = 0;
    size_t text = 0;
    bool recurs = false;
    for (const CsvRow& row : rows.subspan(1)) {
      if (column >= row.cells.size() || TrimBlanks(row.cells[column]).empty()) continue;
      ++(LooksLikeData(row.cells[column]) ? data : text);
      recurs |= row.cells[column] == top[column] && row.cells != top;
    }
    if (LooksLikeData(top[column]) || recurs) {
      looks_like_data = true;
    } else if (data > text) {
      return Verdict::kHeader;
    }
  }
  return looks_like_data ? Verdict::kData : Verdict::kAllText;
}

// The rows at the top that are narrower than the table, or that a spreadsheet has filled up with empty cells.
size_t CountTitleRows(const Window& window, const Trial& trial, const CsvHints& hints) {
  const CsvRows rows = trial.rows;
  size_t filled = 0;
  for (const CsvRow& row : rows) filled = std::max(filled, row.cells.size() == trial.width ? row.filled() : 0);
  size_t narrow = 0;
  size_t titles = 0;
  for (; titles + 1 < rows.size(); ++titles) {
    const CsvRow& row = rows[titles];
    if (row.cells.size() < filled || (row.text.starts_with('#') && row.cells.size() != trial.width)) {
      narrow = titles + 1;
    } else if (row.filled() > std::max<size_t>(filled / 2, 1) || filled == 1) {
      break;
    }
  }
  if (titles == 0) return 0;
  const Verdict verdict = JudgeFirstRow(rows.subspan(titles));
  const bool one_cell_each =
      std::all_of(rows.begin(), rows.begin() + static_cast<ptrdiff_t>(titles),
                  [](const CsvRow& row) { return row.filled() == 1 || row.text.starts_with('#'); });
  if (verdict == Verdict::kHeader || (verdict == Verdict::kAllText && one_cell_each && (narrow > 0 || filled > 2))) {
    return titles;
  }
  if (narrow == 0 || rows[narrow - 1].text.starts_with('#') || (hints.header && one_cell_each && hints.separator)) {
    return narrow;
  }
  window.Fail(rows[0].text.data() - window.At(0),
              fmt::format("the row {} has {}, but most have {}; if it is a title, give the option skip, and if {} is "
                          "not the separator, the option delim",
                          Excerpt(rows[0].text), FormatCountOf(rows[0].cells.size(), "field"), trial.width,
                          Excerpt({&trial.dialect.separator, 1})));
}

std::vector<std::string> NameColumns(CsvRows rows, bool has_header) {
  size_t columns = rows[0].cells.size();
  // A separator at the end of every row adds no column.
  while (columns > 1 && std::ranges::all_of(rows, [&](const CsvRow& row) { return row.filled() < columns; }) &&
         has_header) {
    --columns;
  }
  std::vector<std::string> names;
  std::set<std::string> taken;
  for (size_t column = 0; column < columns; ++column) {
    std::string base(has_header ? TrimBlanks(rows[0].cells[column]) : "");
    if (base.empty()) base = fmt::format("column{}", column);
    std::string name = base;
    for (int copy = 1; !taken.insert(LowerCase(name)).second; ++copy) name = fmt::format("{}_{}", base, copy);
    names.push_back(std::move(name));
  }
  return names;
}

// Passes the lines that the user or Excel's "sep=;" says are not part of the table.
uint64_t SkipLines(const Window& window, uint64_t offset, CsvHints& hints) {
  const std::string_view top = window.From(offset);
  size_t at = 0;
  for (uint64_t line = 0; line < hints.skip.value_or(0) && at < top.size(); ++line) {
    at = std::min(top.find_first_of("\r\n", at), top.size() - 1);
    at += top.substr(at, 2) == "\r\n" ? 2 : 1;
  }
  if (top.substr(at).starts_with("sep=") && top.size() > at + 5 && IsLineBreak(top[at + 5])) {
    hints.separator = hints.separator.value_or(top[at + 4]);
    at += 5;
  }
  return offset + at;
}

bool RepeatsAName(const CsvRow& row, const CsvHeading& first) {
  return first.has_header && std::ranges::any_of(row.cells, [&](const std::string& cell) {
           return first.Find(TrimBlanks(cell)).has_value();
         });
}

}  // namespace

std::optional<size_t> CsvHeading::Find(std::string_view name) const {
  const auto found = std::ranges::find_if(names, [&](const std::string& own) { return EqualsIgnoringCase(own, name); });
  return found == names.end() ? std::nullopt : std::optional<size_t>(found - names.begin());
}

void ForEachTopRow(const Window& window, uint64_t offset, const CsvDialect& dialect, FunctionRef<bool(CsvRow&)> visit) {
  const bool whole = window.reaches_end_of_input() && window.end() <= kCsvHeadingBytes;
  const std::string_view top = window.From(0).substr(0, kCsvHeadingBytes);
  while (offset < top.size()) {
    CsvRow row = SplitCsvRow(top.substr(offset), dialect);
    offset += row.text.size() + 1;
    if ((offset > top.size() && !whole) || (row.filled() > 0 && !visit(row))) return;
  }
}

CsvHeading ReadCsvHeading(Window& window, const CsvHints& given, const CsvHeading* first) {
  while (window.end() <= kCsvHeadingBytes && window.Slide(0, 2 * kCsvHeadingBytes) == Window::Slid::kMore) continue;
  CsvHints hints = given;
  const uint64_t top = SkipLines(window, window.SkipByteOrderMark(), hints);
  if (const size_t nul = window.From(0).substr(0, kKiB).find('\0'); nul != std::string_view::npos) {
    window.Fail(nul, "this is not a text file");
  }
  const Trial trial = ChooseSeparator(window, top, hints);
  CsvHeading heading{.dialect = trial.dialect, .first_record = top};
  if (trial.rows.empty()) {
    if (window.end() <= kCsvHeadingBytes) return heading;
    window.Fail(top, fmt::format("no row ends in the first {}, the limit for a header", FormatSize(kCsvHeadingBytes)));
  }

  heading.title_rows = hints.skip ? 0 : CountTitleRows(window, trial, hints);
  const CsvRows rows = CsvRows(trial.rows).subspan(heading.title_rows);
  const uint64_t offset = rows[0].text.data() - window.At(0);
  if (rows[0].cells.size() > kMostCsvColumns) window.Fail(offset, "there are over 16,384 columns, the limit");
  const Verdict verdict = JudgeFirstRow(rows);
  heading.has_header = hints.header.value_or(verdict != Verdict::kData);
  if (first != nullptr && !first->names.empty()) {
    heading.has_header = RepeatsAName(rows[0], *first) ? heading.has_header || verdict == Verdict::kAllText
                                                       : first->has_header && verdict != Verdict::kData;
  }
  heading.all_text = verdict == Verdict::kAllText && rows.size() > 1;
  if (heading.has_header && (rows[0].badly_quoted || ValidUtf8Bytes(rows[0].text) < rows[0].text.size())) {
    window.Fail(offset, rows[0].badly_quoted ? "a quoted name in the header does not end where it should"
                                             : "the header is not UTF-8; convert the file with iconv");
  }
  heading.names = NameColumns(rows, heading.has_header);
  heading.first_record = offset + (heading.has_header ? rows[0].text.size() : 0);
  heading.quotes_all = rows[0].text.starts_with(hints.quote);
  heading.quoted_breaks =
      std::ranges::any_of(rows, [](const CsvRow& row) { return std::ranges::any_of(row.text, IsLineBreak); });
  return heading;
}

}  // namespace muster

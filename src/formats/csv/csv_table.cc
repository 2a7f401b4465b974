#include "formats/csv/csv_table.h"

#include <map>
#include <set>

namespace muster {
namespace {

using Verdict = HeaderVerdict::Kind;

// The sample is first this many lines, which is also how many rows show what a column holds. If they leave much
// unexplained, the table may start further down.
constexpr size_t kJudgedLines = 200;
constexpr size_t kSearchedLines = 2000;
constexpr size_t kMostStarts = 32;

// The costs, in hundredths of a line that has no structure at all. For a line of the table:
constexpr int64_t kUnsplitLine = 100;  // In a table of one column.
constexpr int64_t kMisfitLine = 400;
constexpr int64_t kStrayText = 100;   // Shared among the columns of values.
constexpr int64_t kLostHeader = 300;  // A row like a header, in a table that has none.
// For a row above it:
constexpr int64_t kComment = 10;
constexpr int64_t kSetOffRow = 25;  // Between it and a sure header is an empty row.
constexpr int64_t kTitleRow = 50;   // Or one that begins with a label, as "From:".
constexpr int64_t kOtherRow = 150;
constexpr int64_t kLikelyData = 500;  // Passing it is worse than refusing it.
// For its first row:
constexpr int64_t kNoHeader = 30;
constexpr int64_t kDoubtfulHeader = 20;
constexpr int64_t kCommentAsHeader = 5;
constexpr int64_t kProseAsHeader = 50;     // It has a space after a separator, unlike the rows.
constexpr int64_t kNamelessColumns = 320;  // Shared among all columns.
constexpr int64_t kRowNames = 40;
constexpr int64_t kUnsureRowNames = 200;
constexpr int64_t kUnsureBelowTitle = 100;
constexpr int64_t kNoHeaderBelowTitle = 300;
// For the dialect:
constexpr int64_t kOtherQuoting = 50;

constexpr std::string_view kSeparators = "\t;|,";

// Finds the cheapest table in one sample.
class TableFinder {
 public:
  TableFinder(std::shared_ptr<const CsvSample> sample, const CsvHints& hints)
      : sample_(std::move(sample)), rows_(sample_->rows), hints_(hints) {}

  std::optional<CsvTable> Find() {
    size_t tried = 0;
    for (size_t start = 0; start < rows_.size() && tried < kMostStarts; ++start) {
      if (!MayStartAt(start)) continue;
      ++tried;
      const size_t own = rows_[start].cells.size();
      const size_t usual = UsualWidthFrom(start);
      std::optional<CsvTable> table = Score(start, own, false);
      const bool sure = table && IsSureToStart(*table);
      Keep(std::move(table));
      if (sure) break;
      if (usual == own + 1 && MayHaveRowNames(start)) Keep(Score(start, usual, true));
      if (usual != own && hints_.header != true) Keep(Score(start, usual, false));
      if (hints_.skip || (best_ && best_->cost <= kNoHeader && !IsComment(best_->first_row()))) break;
    }
    return std::move(best_);
  }

 private:
  void Keep(std::optional<CsvTable> table) {
    if (table && (!best_ || table->cost < best_->cost)) best_ = std::move(table);
  }

  bool Fits(const SampleRow& row, size_t width) const {
    return row.Fits(hints_.null_padding ? std::min(width, row.cells.size()) : width);
  }

  // Where something changes. Comments are passed quickly, since there may be thousands.
  bool MayStartAt(size_t start) const {
    if (start == 0) return true;
    const SampleRow& row = rows_[start];
    const SampleRow& above = rows_[start - 1];
    if (IsComment(row)) {
      const bool is_last = start + 1 < rows_.size() && !IsComment(rows_[start + 1]);
      return is_last || (start < 4 && !row.text.starts_with("# ") && row.cells.size() > above.cells.size());
    }
    const size_t next_width = rows_[std::min(start + 1, rows_.size() - 1)].cells.size();
    const bool like_next = next_width == row.cells.size() || next_width == row.cells.size() + 1;
    return start < 4 || IsComment(above) ||
           (like_next && (row.follows_gap || above.cells.size() != row.cells.size() || IsSparse(above, row.filled())));
  }

  // A sure header over rows that fit it is data that may not be passed, whatever comes below.
  bool IsSureToStart(const CsvTable& table) const {
    constexpr size_t kRows = 3;
    const auto below = rows_.subspan(table.start + 1);
    return table.verdict.is_sure_header() && table.width > 1 && !IsComment(table.first_row()) &&
           !IsSparse(table.first_row(), table.width) && below.size() >= kRows &&
           std::all_of(below.begin(), below.begin() + kRows, [&](const SampleRow& row) {
             return row.Fits(table.width) && !row.follows_gap && !HasLabel(row) && !IsSparse(row, table.width) &&
                    &row != table.other_header;
           });
  }

  // A header may also be short by mistake, and then this reading would shift every column. So it takes R's own marks:
  // no name twice, and quotes or else tabs.
  bool MayHaveRowNames(size_t start) const {
    const auto rows = rows_.subspan(start);
    const bool quoted = std::ranges::all_of(rows, [](const SampleRow& row) { return row.cells[0].quoted; });
    std::set<std::string_view> names;
    for (const SampleRow& row : rows.subspan(1)) names.insert(row.cells[0].text);
    return hints_.header != false && !IsComment(rows[0]) && names.size() + 1 == rows.size() &&
           (quoted || sample_->dialect.separator == '\t');
  }

  static bool HasOneCell(const SampleRow& row) { return CountFilledCells(row) == 1; }
  static bool IsSparse(const SampleRow& row, size_t width) { return CountFilledCells(row) * 2 <= width; }
  static size_t CountFilledCells(const SampleRow& row) {
    return row.cells.size() - std::ranges::count_if(row.cells, &CsvCell::blank);
  }

  static bool HasLabel(const SampleRow& row) { return TrimBlanks(row.cells[0].text).ends_with(':'); }

  size_t UsualWidthFrom(size_t start) const {
    std::map<size_t, size_t> rows_of_width;
    for (const SampleRow& row : rows_.subspan(start)) ++rows_of_width[row.cells.size()];
    const auto by_rows = [](const auto& entry) { return std::pair(entry.second, entry.first); };
    return std::ranges::max_element(rows_of_width, {}, by_rows)->first;
  }

  // Nothing if it cannot be the table.
  std::optional<CsvTable> Score(size_t start, size_t width, bool has_row_names) const {
    CsvTable table{sample_, start, width, true, has_row_names};
    const SampleRow& top = rows_[start];
    const bool top_fits = has_row_names || top.cells.size() == width;
    if (top_fits && !has_row_names) table.width = WidthWithoutEmptyEnd(start);
    if (table.width == 1 && !hints_.separator && top.cells[0].text.find_first_of("\t;|") != std::string::npos &&
        !top.cells[0].quoted) {
      return std::nullopt;  // It is more likely a header over rows that lack fields.
    }

    std::vector<const SampleRow*> below;
    for (const SampleRow& row : rows_.subspan(start + 1)) {
      if (!Fits(row, table.width)) {
        table.cost += kMisfitLine * static_cast<int64_t>(row.lines);
        ++table.misfit_rows;
        continue;
      }
      ++table.fitting_rows;
      if (table.width == 1) table.cost += kUnsplitLine;
      if (below.size() < kJudgedLines && WithoutByteOrderMark(row.text) != top.text) below.push_back(&row);
    }
    if (best_ && table.cost >= best_->cost) return std::nullopt;

    const bool titled = !std::ranges::all_of(table.above(), IsComment);
    const bool unproven = table.fitting_rows == 0 && start > 1 && !top.follows_gap;
    if (titled && (table.misfit_rows > table.fitting_rows || unproven)) return std::nullopt;

    table.columns = LookAtColumns(below, table.width);
    table.verdict =
        top_fits ? JudgeFirstRow(top, below, table.columns, has_row_names ? 1 : 0) : HeaderVerdict{Verdict::kData};
    table.has_header = hints_.header.value_or(table.verdict.kind != Verdict::kData);
    if (!table.has_header && (has_row_names || (!hints_.header && !MayLackHeader(table, top_fits))))
      return std::nullopt;
    if (!table.has_header && top_fits && table.width < width) {
      table.width = width;  // Without names, nothing says that an empty column is none.
      table.columns.resize(width);
    }
    table.cost += (top_fits && !top.badly_quoted ? 0 : kMisfitLine) + CostOfFirstRow(table) + CostOfRowsAbove(table);
    AddCostOfStrays(table, below);
    return table;
  }

  // Only a header can show that the rows above it are not the table's own, with fields lacking. And a first row of
  // names that is too wide is such a header.
  bool MayLackHeader(const CsvTable& table, bool top_fits) const {
    const auto is_title = [](const SampleRow& row) { return IsComment(row) || HasLabel(row) || HasOneCell(row); };
    const SampleRow& top = table.first_row();
    bool has_value = false;
    for (size_t column = 0; column < top.cells.size(); ++column) has_value |= top.LookOf(column).is_value();
    return std::ranges::all_of(table.above(), is_title) && (top_fits || has_value || top.filled() < table.width);
  }

  // A separator at the end of every row adds no column.
  size_t WidthWithoutEmptyEnd(size_t start) const {
    size_t filled = 1;
    for (const SampleRow& row : rows_.subspan(start)) filled = std::max(filled, row.filled());
    return std::min(filled, rows_[start].cells.size());
  }

  int64_t CostOfFirstRow(const CsvTable& table) const {
    const SampleRow& top = table.first_row();
    const bool titled = !std::ranges::all_of(table.above(), IsComment);
    const int64_t unsplit = table.width == 1 ? kUnsplitLine : 0;
    if (!table.has_header) return unsplit + kNoHeader + (titled ? kNoHeaderBelowTitle : 0);

    const bool sure = table.verdict.is_sure_header();
    int64_t cost = unsplit + (table.verdict.doubtful ? kDoubtfulHeader : 0) + (titled && !sure ? kUnsureBelowTitle : 0);
    if (table.has_row_names) cost += sure ? kRowNames : kUnsureRowNames;
    if (IsComment(top)) {
      const bool spaced = top.text.find(std::string{sample_->dialect.separator, ' '}) != std::string_view::npos;
      cost += (table.width == 1 || (spaced && !sample_->dialect.padded)) && !sure ? kProseAsHeader : kCommentAsHeader;
    }
    // The first may be pandas' index.
    const auto names = std::span(top.cells).first(std::min(top.cells.size(), table.width)).subspan(1);
    return cost + kNamelessColumns * std::ranges::count_if(names, &CsvCell::blank) / static_cast<int64_t>(table.width);
  }

  static int64_t CostOfRowsAbove(const CsvTable& table) {
    const bool sure = table.has_header && table.verdict.is_sure_header() && !table.has_row_names;
    int64_t cost = table.width == 1 ? kUnsplitLine * static_cast<int64_t>(table.start) : 0;
    bool set_off = table.first_row().follows_gap;
    for (size_t index = table.start; index-- > 0; set_off |= table.above()[index].follows_gap) {
      const SampleRow& row = table.above()[index];
      const bool fits = row.Fits(table.width) && row.cells.size() == table.width;
      if (IsComment(row) && (table.has_header || !fits || row.text.starts_with("# "))) {
        cost += kComment;
      } else if (row.badly_quoted && (row.lines > 1 || row.cells.size() > 1)) {
        cost += kLikelyData * static_cast<int64_t>(row.lines);
      } else if (set_off && sure) {
        cost += kSetOffRow;
      } else if ((table.width > 1 && HasOneCell(row)) || ((sure || index == 0) && IsSparse(row, table.width)) ||
                 HasLabel(row)) {
        cost += kTitleRow;
      } else {
        cost += sure || (set_off && !fits) ? kOtherRow : kLikelyData;
      }
    }
    return cost;
  }

  static void AddCostOfStrays(CsvTable& table, SampleRows below) {
    const SampleRow& top = table.first_row();
    const int64_t of_values = std::ranges::count_if(table.columns, &ColumnLook::holds_values);
    for (const SampleRow* row : below) {
      int64_t strays = 0;
      bool all_text = true;
      bool has_value = false;
      bool repeats_a_name = false;
      for (size_t column = 0; column < std::min(table.width, row->cells.size()); ++column) {
        const bool text = row->LookOf(column).kind == CellLook::Kind::kText;
        strays += text && table.columns[column].holds_values() ? 1 : 0;
        repeats_a_name |= table.columns[column].holds_values() && column < top.cells.size() && text &&
                          row->cells[column].text == top.cells[column].text;
        all_text &= text;
        has_value |= row->LookOf(column).is_value();
      }
      if (strays == 0) continue;
      if (table.has_header && row == (table.units != nullptr ? table.units : &top) + 1 && !has_value && of_values > 1)
        table.units = row;
      const bool like_header = all_text && (of_values > 1 || row->follows_gap || repeats_a_name);
      table.cost += like_header && !table.has_header ? kLostHeader : kStrayText * strays / of_values;
      const bool near_top = row - &top <= 3;
      if (table.other_header == nullptr && (like_header || (all_text && near_top && !table.has_header))) {
        table.other_header = row;
      }
    }
  }

  const std::shared_ptr<const CsvSample> sample_;
  const std::span<const SampleRow> rows_;
  const CsvHints& hints_;
  std::optional<CsvTable> best_;
};

// Of the rows of the table, at least one must have it, and none may show that it is chance.
bool HasSpaceAfterEachSeparator(const CsvTable& table) {
  const CsvDialect& dialect = table.sample->dialect;
  const auto spaced = [](const CsvCell& cell) { return cell.text.empty() || cell.text[0] == ' '; };
  bool seen = false;
  for (const SampleRow& row : std::span(table.sample->rows).subspan(table.start)) {
    if (row.cells.size() < 2) continue;
    seen |= row.filled() > 1 && !row.cells[1].quoted && row.cells[1].text.starts_with(' ');
    if (row.cells.size() == table.width && row.text.find(dialect.quote) == std::string_view::npos &&
        !std::all_of(row.cells.begin() + 1, row.cells.end(), spaced)) {
      return false;
    }
  }
  return seen && dialect.separator != ' ';
}

// Between dialects of equal cost: the fewest separators left inside text, then the most values.
std::pair<int64_t, int64_t> TieBreakOf(const CsvTable& table) {
  std::pair<int64_t, int64_t> key;
  for (const SampleRow& row : std::span(table.sample->rows).subspan(table.start)) {
    for (size_t column = 0; column < row.cells.size(); ++column) {
      const auto& [text, quoted] = row.cells[column];
      if (row.LookOf(column).is_value()) {
        --key.second;
        continue;
      }
      for (size_t at = 0; !quoted && (at = text.find_first_of(kSeparators, at)) != std::string::npos; ++at) {
        key.first += text[at] == '\t' ? 30 : text[at + 1] == ' ' ? 1 : 10;  // Prose has spaces, and no tabs.
      }
    }
  }
  return key;
}

class DialectFinder {
 public:
  DialectFinder(std::string_view top, bool whole, const CsvHints& hints, size_t lines)
      : top_(top), whole_(whole), hints_(hints), lines_(lines) {}

  std::optional<CsvTable> Find() const {
    if (hints_.separator) return WithSeparator(*hints_.separator);
    std::optional<CsvTable> best;
    for (const char separator : kSeparators) {
      if (separator != ',' && top_.find(separator) == std::string_view::npos) continue;
      std::optional<CsvTable> table = WithSeparator(separator);
      // A separator that splits nothing would hide rows of other widths.
      if (!table || (table->width == 1 && separator != ',' && table->first_row().cells.size() == 1)) continue;
      if (best && table->cost == best->cost) {
        const auto order = TieBreakOf(*table) <=> TieBreakOf(*best);
        if (order == 0 && table->width > 1) best->rival_separator = separator;
        if (order >= 0) continue;
      }
      if (!best || table->cost <= best->cost) best = std::move(table);
    }
    // Spaces are too common in text to be tried, unless quotes show that the row is more than one field.
    if (!best || best->first_row().badly_quoted || best->sample->dialect.quote != hints_.quote.value_or('"')) {
      std::optional<CsvTable> table = WithSeparator(' ');
      const bool explains_all = table && table->misfit_rows == 0 && std::ranges::all_of(table->above(), IsComment);
      if (!best || (explains_all && table->cost < best->cost)) return table;
    }
    return best;
  }

 private:
  std::optional<CsvTable> With(const CsvDialect& dialect) const {
    return TableFinder(std::make_shared<CsvSample>(top_, whole_, lines_, dialect, hints_.comment), hints_).Find();
  }

  std::optional<CsvTable> WithSeparator(char separator) const {
    const CsvDialect plain{separator, hints_.quote.value_or('"'), hints_.escape.value_or(CsvDialect::kNoQuote)};
    std::optional<CsvTable> best = With(plain);
    if (!best) return best;
    const auto try_also = [&](const CsvDialect& dialect, int64_t extra_cost) {
      std::optional<CsvTable> table = With(dialect);
      if (table) table->cost += extra_cost;
      if (table && table->cost <= best->cost) best = std::move(table);
    };
    if (HasSpaceAfterEachSeparator(*best)) try_also({separator, plain.quote, plain.escape, true}, 0);
    if (!hints_.quote && !hints_.escape && std::ranges::any_of(best->sample->rows, &CsvRow::badly_quoted)) {
      const bool padded = best->sample->dialect.padded;
      if (top_.find("\\\"") != std::string_view::npos) try_also({separator, '"', '\\', padded}, kOtherQuoting);
      try_also({separator, CsvDialect::kNoQuote, CsvDialect::kNoQuote, padded}, 2 * kOtherQuoting + kMisfitLine / 2);
    }
    return best;
  }

  const std::string_view top_;
  const bool whole_;
  const CsvHints& hints_;
  const size_t lines_;
};

}  // namespace

std::optional<CsvTable> FindCsvTable(std::string_view top, bool whole, const CsvHints& hints) {
  std::optional<CsvTable> table = DialectFinder(top, whole, hints, kJudgedLines).Find();
  const bool clean = table && table->verdict.is_sure_header() && table->misfit_rows == 0 &&
                     (table->cost == 0 || table->width > 2);  // A list of settings has two columns.
  const bool settled = !table || clean || hints.skip || CountLineBreaks(top) <= kJudgedLines;
  return settled ? table : DialectFinder(top, whole, hints, kSearchedLines).Find();
}

}  // namespace muster

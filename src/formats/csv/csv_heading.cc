#include "formats/csv/csv_heading.h"

#include <set>

#include <fmt/core.h>

#include "base/units.h"
#include "formats/csv/csv_table.h"
#include "storage/input/transcode.h"

namespace muster {
namespace {

constexpr size_t kMostCsvColumns = 16'384;

// A name without the mark of the comment that holds the header. "#" and "# of items" are names as they stand.
std::string_view WithoutCommentMark(std::string_view name) {
  const std::string_view rest = TrimBlanks(name.substr(std::min(name.find_first_not_of(kCommentMark), name.size())));
  return rest.empty() || EqualsIgnoringCase(rest.substr(0, 3), "of ") ? name : rest;
}

std::vector<std::string> NameColumns(const CsvTable& table, bool has_header) {
  std::vector<std::string> names;
  std::set<std::string> taken;
  const size_t unnamed = !has_header ? table.width : table.has_row_names ? 1 : 0;
  for (size_t column = 0; column < table.width; ++column) {
    std::string base(column < unnamed ? "" : TrimBlanks(table.first_row().cells[column - unnamed].text));
    if (column == unnamed && IsComment(table.first_row())) base = std::string(WithoutCommentMark(base));
    if (base.empty()) base = fmt::format("column{}", column);
    std::string name = base;
    for (int copy = 1; !taken.insert(LowerCase(name)).second; ++copy) name = fmt::format("{}_{}", base, copy);
    names.push_back(std::move(name));
  }
  return names;
}

DecimalMark DecimalMarkOf(std::span<const Readings> columns) {
  using enum Reading;
  bool points = false;
  bool commas = false;
  for (const Readings values : columns) {
    points |= values.Has(kGroupedDouble) && !values.Has(kCommaDouble);
    commas |= values.Has(kCommaDouble) && !values.Has(kGroupedDouble);
  }
  return points && commas ? DecimalMark::kBoth
         : points         ? DecimalMark::kPoint
         : commas         ? DecimalMark::kComma
                          : DecimalMark::kUnknown;
}

class HeadingReader {
 public:
  HeadingReader(const Window& window, CsvHints hints) : window_(window), hints_(std::move(hints)) {}

  CsvHeading Read(uint64_t offset, const CsvHeading* first) {
    heading_.input_name = window_.name();
    heading_.first_record = offset = SkipLines(offset);
    const std::optional<CsvTable> table = FindTable(offset);
    if (!table) {
      if (window_.end() <= kCsvHeadingBytes) return heading_;
      Fail(offset, fmt::format("no row ends in the first {}, the limit for a header", FormatSize(kCsvHeadingBytes)));
    }
    const SampleRow& top = table->first_row();
    if (table->width > kMostCsvColumns) Fail(OffsetOf(top), "there are over 16,384 columns, the limit");
    heading_.has_header = table->has_header;
    if (first != nullptr && !first->names.empty()) {
      const auto is_name = [&](const CsvCell& cell) { return first->Find(TrimBlanks(cell.text)).has_value(); };
      const bool like_header = table->verdict.kind != HeaderVerdict::Kind::kData && !table->verdict.doubtful;
      const bool repeats = std::ranges::any_of(top.cells, is_name) && top.cells.size() + 1 >= table->width;
      heading_.has_header =
          first->has_header && (repeats ? table->has_header || top.text == first->header : like_header);
    } else if (!hints_.header) {
      RemarkOnFirstRow(*table);
    }
    if (heading_.has_header && (top.badly_quoted || ValidUtf8Bytes(top.text) < top.text.size())) {
      Fail(OffsetOf(top), top.badly_quoted ? "a quoted name in the header does not end where it should"
                                           : fmt::format("the header is not UTF-8; {}", kAdviceOnEncoding));
    }
    Describe(*table);
    if (!hints_.skip) RemarkOnStart(*table);
    if (table->misfit_rows > 0 && !hints_.null_padding) FindNextTable(*table);
    return std::move(heading_);
  }

 private:
  uint64_t OffsetOf(const CsvRow& row) const { return row.text.data() - window_.At(0); }
  uint64_t LinesAbove(uint64_t offset) const { return CountLineBreaks(window_.From(0).substr(0, offset)); }
  uint64_t LinesThrough(const SampleRow& row) const { return LinesAbove(OffsetOf(row)) + row.lines; }

  [[noreturn]] void Fail(uint64_t offset, std::string_view cause) const {
    throw InputError(window_.name(), offset, cause, 1 + LinesAbove(offset));
  }

  // Passes the lines that the user or Excel's "sep=;" says are not part of the table.
  uint64_t SkipLines(uint64_t offset) {
    const std::string_view top = window_.From(offset);
    if (top.starts_with("sep=") && top.size() > 5 && IsLineBreak(top[5])) {
      hints_.separator = hints_.separator.value_or(top[4]);
      if (hints_.skip.value_or(0) == 0) return offset + 5;
    }
    size_t at = 0;
    for (uint64_t line = 0; line < hints_.skip.value_or(0) && at < top.size(); ++line) {
      at = std::min(top.find_first_of("\r\n", at), top.size() - 1);
      at += top.substr(at, 2) == "\r\n" ? 2 : 1;
    }
    return offset + at;
  }

  std::optional<CsvTable> FindTableAt(uint64_t offset, const CsvHints& hints) const {
    const std::string_view top = window_.From(0).substr(0, kCsvHeadingBytes);
    return FindCsvTable(top.substr(std::min<uint64_t>(offset, top.size())),
                        window_.reaches_end_of_input() && window_.end() <= kCsvHeadingBytes, hints);
  }

  // The hints for reading on from a row of `table`, with the quoting that the user has asked for.
  CsvHints HintsWithin(const CsvTable& table) const {
    CsvHints hints = hints_;
    hints.separator = table.sample->dialect.separator;
    hints.quote = hints_.quote.value_or('"');
    hints.skip = 0;
    return hints;
  }

  std::optional<CsvTable> FindTable(uint64_t offset) {
    std::optional<CsvTable> table = FindTableAt(offset, hints_);
    if (!table) return table;
    const CsvDialect& dialect = table->sample->dialect;
    if (table->rival_separator) {
      Fail(offset, fmt::format("the separator may be {} or {}; name it with the option delim",
                               Excerpt({&dialect.separator, 1}), Excerpt({&*table->rival_separator, 1})));
    }
    RemarkOnRowsAbove(*table);
    if (dialect.quote == hints_.quote.value_or('"') && dialect.escape == hints_.escape.value_or(CsvDialect::kNoQuote)) {
      return table;
    }
    // Another quoting has shown where the table is, but is not assumed: the first row that needs it names its option.
    return FindTableAt(OffsetOf(table->first_row()), HintsWithin(*table));
  }

  void Describe(const CsvTable& table) {
    const SampleRow& top = table.first_row();
    heading_.dialect = table.sample->dialect;
    heading_.names = NameColumns(table, heading_.has_header);
    if (heading_.has_header) heading_.header = top.text;
    heading_.first_record = OffsetOf(top) + heading_.header.size();
    heading_.quotes_all = top.text.starts_with(heading_.dialect.quote);
    heading_.mostly_misfits = table.misfit_rows > table.fitting_rows + (heading_.has_header ? 0 : 1);
    heading_.quotes_are_real = hints_.quote.has_value();
    for (const SampleRow& row : std::span(table.sample->rows).subspan(table.start)) {
      if (row.lines == 1) continue;
      heading_.quoted_breaks = true;
      heading_.quotes_are_real |= !LinesCouldBeRows(row.text, heading_.dialect.separator, row.cells.size());
    }
    for (size_t column = 0; column < table.width; ++column) {
      Readings values = table.columns[column].readings;
      if (!heading_.has_header && top.Fits(table.width) && top.LookOf(column).is_value()) {
        values.Narrow(top.LookOf(column).readings);
      }
      const bool mostly_text = table.columns[column].texts() > table.columns[column].values;
      heading_.has_integers.push_back(table.columns[column].count(CellLook::Kind::kInteger) > 0);
      heading_.values.push_back(mostly_text ? Readings::Only(Reading::kText) : values);
    }
    heading_.decimal_mark = DecimalMarkOf(heading_.values);
  }

  void Add(bool warning, uint64_t offset, std::string what, std::string advice) {
    heading_.remarks.push_back({.level = warning ? Remark::Level::kWarning : Remark::Level::kNote,
                                .what = std::move(what),
                                .advice = std::move(advice),
                                .offset = offset,
                                .input_name = window_.name()});
  }

  void RemarkOnRowsAbove(const CsvTable& table) {
    if (table.start == 0) return;
    const bool sure = table.verdict.is_sure_header();
    const bool may_be_data = std::ranges::any_of(table.above(), [&](const SampleRow& row) {
      if (IsComment(row)) return !sure && row.cells.size() == table.width;
      return !sure || row.filled() > 1 || table.width == 1;
    });
    Add(may_be_data, 0, fmt::format("passed {} above the table", FormatCountOf(table.start, "row")),
        "if that is wrong, give read_csv the option skip, and perhaps delim");
  }

  void RemarkOnFirstRow(const CsvTable& table) {
    const bool all_text = table.verdict.kind == HeaderVerdict::Kind::kAllText && table.fitting_rows > 0;
    if (table.has_header && !all_text && !table.verdict.doubtful) return;
    Add(table.verdict.doubtful, OffsetOf(table.first_row()),
        fmt::format("took the first row for {}", table.has_header ? "a header" : "data"),
        fmt::format("if it is not, use read_csv(..., header => {})", !table.has_header));
  }

  void RemarkOnStart(const CsvTable& table) {
    if (table.has_row_names && heading_.has_header) {
      Add(!table.first_row().cells[0].quoted || table.verdict.kind != HeaderVerdict::Kind::kHeader,
          OffsetOf(table.first_row()),
          "the header is one name short, so the first column is taken for the names of the rows",
          fmt::format("if it is not, give read_csv the options skip => {} and header => false",
                      LinesThrough(table.first_row())));
    }
    const std::string on_units =
        table.units == nullptr
            ? ""
            : fmt::format("skip => {} and header => false if it holds units", LinesThrough(*table.units));
    const SampleRow* const odd = table.other_header != nullptr ? table.other_header : table.units;
    if (odd == nullptr) return;
    const uint64_t above = LinesAbove(OffsetOf(*odd));
    const bool among_units = table.units != nullptr && odd <= table.units;
    Add(true, OffsetOf(*odd),
        fmt::format("line {}, {}, looks like a header but is read as data", above + 1, Excerpt(odd->text)),
        fmt::format("give read_csv the option skip => {} to start there, {}or skip => {} if it is data", above,
                    among_units ? on_units + ", " : "", LinesAbove(OffsetOf(table.first_row()))));
  }

  void FindNextTable(const CsvTable& table) {
    const auto rows = std::span(table.sample->rows).subspan(table.start + 1);
    const uint64_t misfit = OffsetOf(*std::ranges::find_if(rows, [&](auto& row) { return !row.Fits(table.width); }));
    CsvHints hints = HintsWithin(table);
    hints.skip.reset();
    hints.header.reset();
    const std::optional<CsvTable> next = FindTableAt(misfit, hints);
    if (!next || next->verdict.kind != HeaderVerdict::Kind::kHeader || next->has_row_names || next->width == 1 ||
        next->misfit_rows >= next->fitting_rows || (next->width == table.width && !next->first_row().follows_gap)) {
      return;
    }
    heading_.next_table = misfit;
    heading_.lines_above_next_table = LinesAbove(OffsetOf(next->first_row()));
  }

  const Window& window_;
  CsvHints hints_;
  CsvHeading heading_;
};

}  // namespace

std::optional<size_t> CsvHeading::Find(std::string_view name) const {
  for (const std::string_view wanted : {name, WithoutCommentMark(name)}) {
    const auto found = std::ranges::find_if(names, [&](const auto& own) { return EqualsIgnoringCase(own, wanted); });
    if (found != names.end()) return found - names.begin();
  }
  return std::nullopt;
}

Readings CsvHeading::SpellingsOf(size_t column, const CsvHints& hints) const {
  Readings spellings = hints.spellings;
  if (decimal_mark == DecimalMark::kComma && values[column].points_may_group() &&
      spellings.Has(Reading::kCommaDouble)) {
    spellings.Remove(Reading::kDouble);
    spellings.Remove(Reading::kGroupedDouble);
  }
  return spellings;
}

void ForEachTopRow(const Window& window, const CsvHeading& heading, const CsvHints& hints,
                   FunctionRef<bool(const CsvRow&)> visit) {
  const bool whole = window.reaches_end_of_input() && window.end() <= kCsvHeadingBytes;
  const std::string_view top = window.From(0).substr(0, kCsvHeadingBytes);
  const size_t columns = heading.names.size();
  for (uint64_t offset = heading.first_record; offset < top.size();) {
    CsvRow row = SplitCsvRow(top.substr(offset), heading.dialect);
    if (hints.null_padding && row.cells.size() < columns) row.cells.resize(columns);
    offset += row.text.size() + 1;
    if (offset > top.size() && !whole) return;
    const bool is_data = !row.text.empty() && row.text.front() != hints.comment &&
                         (columns == 1 || WithoutByteOrderMark(row.text) != heading.header);
    if (is_data && row.cells.size() >= columns && row.filled() <= columns && !visit(row)) return;
  }
}

CsvHeading ReadCsvHeading(Window& window, const CsvHints& given, const CsvHeading* first) {
  while (window.end() <= kCsvHeadingBytes && window.Slide(0, 2 * kCsvHeadingBytes) == Window::Slid::kMore) continue;
  const uint64_t start = window.SkipByteOrderMark();
  window.RefuseBinary(0, window.From(0).substr(0, kKiB));
  return HeadingReader(window, given).Read(start, first);
}

}  // namespace muster

#include "formats/csv/csv_layout.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "base/units.h"

namespace muster {
namespace {

// Matches one file to the request.
class CsvMatcher {
 public:
  CsvMatcher(const Window& window, const CsvRequest& request, const CsvHeading& heading)
      : window_(window), request_(request), first_(request.first), heading_(heading) {}

  // Headers that have the same names in another order are heeded even where the columns are renamed.
  bool MatchesByName() const {
    const auto is_here = [&](const std::string& name) { return heading_.Find(name).has_value(); };
    return heading_.has_header && (!request_.by_place || std::ranges::all_of(first_.names, is_here));
  }

  void CheckColumns() const {
    if (request_.more_names && (heading_.has_header || !first_.has_header)) return;
    if (!MatchesByName() && heading_.names.size() != first_.names.size()) {
      window_.Fail(heading_.first_record,
                   fmt::format("this file has {}, but the first has {}", FormatCountOf(heading_.names.size(), "column"),
                               first_.names.size()));
    }
    if (!request_.every_column || !MatchesByName() || heading_.names == first_.names) return;
    for (const std::string& name : heading_.names) {
      if (first_.Find(name)) continue;
      window_.Fail(
          0, fmt::format("this file has a column {}, which the first lacks; name the columns instead of *, or give "
                         "read_csv the option union_by_name => true",
                         Excerpt(name)));
    }
  }

  size_t ColumnOf(const CsvRequest::Field& field) const {
    const size_t own = first_.names.size();
    const std::string& name =
        field.column < own ? first_.names[field.column] : request_.more_names.value()[field.column - own];
    if (request_.more_names && (heading_.has_header || !first_.has_header || field.column >= own))
      return heading_.Find(name).value_or(CsvLayout::kNoColumn);
    if (const auto column = MatchesByName() ? heading_.Find(name) : field.column) return *column;
    window_.Fail(0, fmt::format("this file has no column {}, which the first has; if it has no header, give the first "
                                "one none either; otherwise read_csv's option union_by_name => true makes it NULL",
                                Excerpt(name)));
  }

  // What other rows prove about commas or dates must not change what this file's first rows say by themselves.
  void CheckSpelling(size_t column, Reading reading) const {
    const bool of_numbers = reading >= Reading::kCommaDouble && reading <= Reading::kGroupedDouble;
    if (!of_numbers && !IsLocalTime(reading)) return;
    Readings own = heading_.SpellingsOf(column, request_.hints);
    std::string witness;
    ForEachTopRow(window_, heading_, request_.hints, [&](const CsvRow& row) {
      const std::string& cell = row.cells[column].text;
      if (!ReadCell(cell, reading)) return true;
      const Reading before = own.Best();
      own.Narrow(Readings::OfText(cell));
      if (own.Best() != before) witness = cell;
      return own.Best() != reading;
    });
    const bool saved_otherwise = heading_.dialect.separator != first_.dialect.separator;
    if (own.ambiguous() ? !saved_otherwise : reading != Reading::kCommaDouble || own.Best() != Reading::kDouble) return;
    window_.Fail(heading_.first_record,
                 fmt::format("{} in the column {} may not be spelt as the values elsewhere are; give the option {}, or "
                             "read files that differ one by one",
                             Excerpt(witness), Excerpt(heading_.names[column]),
                             of_numbers ? "decimal_separator" : "dateformat"));
  }

  // Nothing in the column says whether 2.155 is over two or over two thousand, and the rest of the file gives cause to
  // ask.
  std::optional<Remark> DoubtOnPoints(size_t column, Reading reading) const {
    using enum Reading;
    const Readings values = heading_.values[column];
    const Readings allowed = request_.hints.spellings;
    if (!allowed.Has(kDouble) || !allowed.Has(kCommaDouble) || !values.Has(kCommaDouble)) return std::nullopt;
    const bool commas = heading_.decimal_mark >= DecimalMark::kComma;
    // Programs write 987.000 beside 2.155, if the point is a decimal one.
    const char separator = heading_.dialect.separator;
    const bool european = heading_.decimal_mark == DecimalMark::kUnknown &&
                          (separator == ';' || (separator != ',' && heading_.has_integers[column]));
    const bool doubtful = reading == kDouble
                              ? (commas && values.Has(kDouble)) || (european && values.points_may_group())
                          : reading == kCommaDouble ? values.points_may_group()
                                                    : false;
    if (!doubtful) return std::nullopt;
    return Remark{
        .what = fmt::format("the points in the column {} are read as {}", Excerpt(heading_.names[column]),
                            reading == kDouble ? "decimal points, but may stand between thousands"
                                               : "standing between thousands, since the file has decimal commas"),
        .advice = "give read_csv the option decimal_separator => ',' or '.'",
        .unit = "column",
        .offset = column};
  }

 private:
  const Window& window_;
  const CsvRequest& request_;
  const CsvHeading& first_;
  const CsvHeading& heading_;
};

}  // namespace

RecordReader::Preamble CsvLayout::Judge(Window& window, const CsvRequest& request) {
  const CsvHeading heading = ReadCsvHeading(window, request.hints, &request.first);
  RecordReader::Preamble preamble{.remarks =
                                      (window.name() == request.first.input_name ? request.first : heading).remarks};
  if (heading.names.empty() || heading.first_record >= window.end()) return preamble;
  const CsvMatcher matcher(window, request, heading);
  matcher.CheckColumns();
  const std::string_view header = heading.names.size() > 1 ? std::string_view(heading.header) : "";
  Buffer layout;
  layout.Put(CsvLayout{heading.dialect, heading.quotes_all, heading.quoted_breaks, heading.quotes_are_real,
                       heading.mostly_misfits, static_cast<uint32_t>(heading.names.size()), heading.next_table,
                       heading.lines_above_next_table, static_cast<uint32_t>(header.size()),
                       header.empty() ? '\0' : header.front(), HashBytes(header)});
  for (const CsvRequest::Field& field : request.fields) {
    const size_t column = matcher.ColumnOf(field);
    layout.Put(static_cast<uint32_t>(column));
    if (column == kNoColumn) continue;
    matcher.CheckSpelling(column, field.reading);
    if (const auto doubt = matcher.DoubtOnPoints(column, field.reading)) preamble.remarks.push_back(*doubt);
  }
  preamble.first_record = heading.first_record;
  preamble.layout = layout.view();
  return preamble;
}

CsvLayout CsvLayout::From(std::string_view layout, std::vector<uint32_t>& columns) {
  ByteReader in(layout);
  const auto own = in.Get<CsvLayout>();
  for (columns.clear(); !in.done();) columns.push_back(in.Get<uint32_t>());
  return own;
}

}  // namespace muster

// Finds the table in the top of a CSV file.
//
// A candidate is one whole way to read the sample: a dialect, the row where the table starts, its width, and whether
// that row is a header. Its cost is what it leaves unexplained: rows passed above the table, rows of another width, and
// text among numbers. The cheapest wins, of those that would not shift columns or pass likely data for no good reason.
#pragma once

#include <memory>

#include "formats/csv/csv_header.h"
#include "formats/csv/csv_hints.h"

namespace muster {

struct CsvTable {
  const SampleRow& first_row() const { return sample->rows[start]; }
  std::span<const SampleRow> above() const { return std::span(sample->rows).first(start); }

  std::shared_ptr<const CsvSample> sample;
  size_t start = 0;  // In the sample's rows.
  size_t width = 0;
  bool has_header = false;
  bool has_row_names = false;  // So the header lacks the first column, as R writes it.
  HeaderVerdict verdict;
  std::vector<ColumnLook> columns;  // Below the first row.
  size_t fitting_rows = 0;          // Likewise.
  size_t misfit_rows = 0;
  const SampleRow* other_header = nullptr;  // A row further down that looks like one.
  const SampleRow* units = nullptr;         // The last of any rows just below the header that have text but no value.
  int64_t cost = 0;

  std::optional<char> rival_separator;  // That explains the sample just as well.
};

// `top` is the text after any lines that the user has said to skip, and `whole` if the input ends with it. Nothing if
// it has no rows.
std::optional<CsvTable> FindCsvTable(std::string_view top, bool whole, const CsvHints& hints);

inline bool IsComment(const CsvRow& row) { return row.text.starts_with(kCommentMark); }

}  // namespace muster

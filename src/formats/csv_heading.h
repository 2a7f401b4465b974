// Works out how a CSV file was saved: its separator, its title and its header. docs/csv.md gives the rules.
#pragma once

#include "base/function_ref.h"
#include "formats/csv_row.h"
#include "formats/reading.h"
#include "storage/window.h"

namespace muster {

// What the user has said about an input.
struct CsvHints {
  std::optional<char> separator;
  std::optional<bool> header;
  std::optional<uint64_t> skip;  // Lines above the table.
  char quote = '"';
  std::string null_text;
  Readings spellings;  // Without those that the decimal mark or the order of dates rule out.
};

struct CsvHeading {
  // Where `name` is, in any letter case.
  std::optional<size_t> Find(std::string_view name) const;

  CsvDialect dialect;
  std::vector<std::string> names;  // All different. Empty for a file with no rows.
  bool has_header = false;
  bool all_text = false;    // So nothing shows whether the first row is data, or whether a title is one.
  bool quotes_all = false;  // Even the header is quoted, so "" is a missing value and not empty text.
  bool quoted_breaks = false;
  size_t title_rows = 0;
  uint64_t first_record = 0;
};

// A heading is judged by this many bytes.
inline constexpr size_t kCsvHeadingBytes = size_t{256} << 10;

// From the start of an input, which stays in the window. `first` is the heading of the first of several files, whose
// header this one may repeat or, as its next piece, lack.
CsvHeading ReadCsvHeading(Window& window, const CsvHints& given, const CsvHeading* first = nullptr);

// Shows `visit` the rows from `offset` that are not empty and end within kCsvHeadingBytes, while it returns true.
void ForEachTopRow(const Window& window, uint64_t offset, const CsvDialect& dialect, FunctionRef<bool(CsvRow&)> visit);

}  // namespace muster

// The top of a CSV file as one dialect splits it, with what each cell looks like.
#pragma once

#include <span>

#include "formats/csv/csv_row.h"
#include "formats/reading.h"

namespace muster {

// What a cell seems to hold, for comparing it with others of its column.
struct CellLook {
  enum class Kind : uint8_t { kMissing, kText, kInteger, kDecimal, kDate, kOtherValue };

  explicit CellLook(std::string_view cell);

  // A number, date, amount or truth value: anything that is unlikely to be a column's name.
  bool is_value() const { return kind > Kind::kText; }

  Kind kind = Kind::kMissing;  // Blank, or a word such as NA.
  bool is_period = false;      // A year or a date.
  Readings readings;
  std::string pattern;  // Of text: "a@a.a" or "a-9". Words are a, and digits 9.
};

class SampleRow : public CsvRow {
 public:
  explicit SampleRow(CsvRow row) : CsvRow(std::move(row)) {}

  // Empty fields beyond the last column are no fault.
  bool Fits(size_t columns) const { return !badly_quoted && cells.size() >= columns && filled() <= columns; }

  // Most rows are never looked at so closely, so it is done on the first call.
  const CellLook& LookOf(size_t column) const;

  size_t lines = 1;
  bool follows_gap = false;  // An empty row is above it.

 private:
  mutable std::vector<CellLook> looks_;
};

struct CsvSample {
  // The rows that are not empty, from about the first `lines` lines of `text`; comments do not count towards those.
  // Unless `text` is `whole`, its last row may be cut, and is left out.
  CsvSample(std::string_view text, bool whole, size_t lines, CsvDialect split_by, std::optional<char> comment);

  CsvDialect dialect;
  std::vector<SampleRow> rows;
};

// How comments begin, unless the user says otherwise.
inline constexpr char kCommentMark = '#';

}  // namespace muster

// How a CSV file was saved: its separator, what stands above its table, and its names. docs/csv.md gives the rules.
#pragma once

#include "base/function_ref.h"
#include "formats/csv/csv_hints.h"
#include "profile/remark.h"
#include "storage/input/window.h"

namespace muster {

// What the numbers at the top of a file show about its decimal mark.
enum class DecimalMark : uint8_t { kUnknown, kPoint, kComma, kBoth };

struct CsvHeading {
  // Where `name` is, in any letter case.
  std::optional<size_t> Find(std::string_view name) const;

  // The spellings that a column starts from: those of `hints`, less points if they must be between thousands.
  Readings SpellingsOf(size_t column, const CsvHints& hints) const;

  std::string input_name;
  CsvDialect dialect;
  std::vector<std::string> names;  // All different. Empty for a file with no rows.
  bool has_header = false;
  std::string header;       // As the file has it.
  bool quotes_all = false;  // Even the header is quoted, so "" is a missing value and not empty text.
  bool quoted_breaks = false;
  bool quotes_are_real = false;    // The user has said so, or they hold line breaks that cannot be the ends of rows.
  bool mostly_misfits = false;     // So leaving those rows out would lose the table.
  std::vector<Readings> values;    // Of those cells at the top of each column that are not text.
  std::vector<bool> has_integers;  // Among those.
  DecimalMark decimal_mark = DecimalMark::kUnknown;
  uint64_t first_record = 0;

  // What was guessed, with how to say otherwise.
  std::vector<Remark> remarks;

  // Where a row of another width seems to begin another table, and the lines above that.
  uint64_t next_table = 0;
  uint64_t lines_above_next_table = 0;
};

// A heading is judged by this many bytes.
inline constexpr size_t kCsvHeadingBytes = size_t{256} << 10;

// From the start of an input, which stays in the window. `first` is the heading of the first of several files, whose
// header this one may repeat or, as its next piece, lack.
CsvHeading ReadCsvHeading(Window& window, const CsvHints& given, const CsvHeading* first = nullptr);

// Shows `visit` the rows of data that fit the table and end within kCsvHeadingBytes, while it returns true.
void ForEachTopRow(const Window& window, const CsvHeading& heading, const CsvHints& hints,
                   FunctionRef<bool(const CsvRow&)> visit);

}  // namespace muster

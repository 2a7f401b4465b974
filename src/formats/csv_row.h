// CSV's grammar, in plain code. It reads the top of a file, and is the reference for the vector code in csv_index.h.
//
// A quote opens a quoted field only at the start of one; elsewhere it is text, as in 3" nail. Inside, two quotes stand
// for one. LF and CR each end a row, so CRLF leaves an empty row, and empty rows never count.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"

namespace muster {

struct CsvDialect {
  static constexpr char kNoQuote = '\xFF';  // No UTF-8 has this byte.

  char separator = ',';
  char quote = '"';
  bool padded = false;  // Spaces around a field are not part of it.
};

inline bool IsLineBreak(char c) { return c == '\n' || c == '\r'; }

struct CsvRow {
  // How many cells there are up to the last that is not blank.
  size_t filled() const;

  std::vector<std::string> cells;
  std::string_view text;      // Without its line break.
  bool badly_quoted = false;  // A quote is never closed, or more follows it in the field.
};

// The row at the start of `text`.
CsvRow SplitCsvRow(std::string_view text, const CsvDialect& dialect);

// A field without its padding or quotes. It is copied to `scratch` if it has doubled quotes.
std::string_view UnquoteCsvField(std::string_view field, const CsvDialect& dialect, Buffer& scratch);

}  // namespace muster

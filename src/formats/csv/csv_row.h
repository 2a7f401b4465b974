// CSV's grammar, in plain code. It reads the top of a file, and is the reference for the vector code in csv_index.h.
//
// A quote opens a quoted field only at the start of one; elsewhere it is text, as in 3" nail. Inside, two quotes stand
// for one, as do an escape and a quote. LF and CR each end a row, so CRLF leaves a row with nothing in it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "base/text.h"

namespace muster {

struct CsvDialect {
  static constexpr char kNoQuote = '\xFF';  // No UTF-8 has this byte.

  char separator = ',';
  char quote = '"';
  char escape = kNoQuote;
  bool padded = false;  // Spaces around a field are not part of it.
};

inline bool IsLineBreak(char c) { return c == '\n' || c == '\r'; }

struct CsvCell {
  bool blank() const { return TrimBlanks(text).empty(); }

  std::string text;
  bool quoted = false;
};

struct CsvRow {
  // How many cells there are up to the last that is not blank.
  size_t filled() const;

  std::vector<CsvCell> cells;
  std::string_view text;      // Without its line break.
  bool badly_quoted = false;  // A quote is never closed, or more follows it in the field.
};

// Whether an odd number of escapes stands before text[at].
inline bool IsEscaped(std::string_view text, size_t at, const CsvDialect& dialect) {
  if (dialect.escape == CsvDialect::kNoQuote) return false;
  return (at - (text.substr(0, at).find_last_not_of(dialect.escape) + 1)) % 2 == 1;
}

// Whether each line of a row with quoted line breaks could as well be a row of `columns` fields. Its quotes may then be
// plain text, as in "Giant and Size 12", with rows swallowed between them.
bool LinesCouldBeRows(std::string_view row, char separator, size_t columns);

// The row at the start of `text`.
CsvRow SplitCsvRow(std::string_view text, const CsvDialect& dialect);

// A field without its padding or quotes. It is copied to `scratch` if it has doubled or escaped quotes.
std::string_view UnquoteCsvField(std::string_view field, const CsvDialect& dialect, Buffer& scratch);

}  // namespace muster

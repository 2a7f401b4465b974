#include "formats/csv/csv_row.h"

namespace muster {

size_t CsvRow::filled() const {
  size_t count = cells.size();
  while (count > 0 && cells[count - 1].blank()) --count;
  return count;
}

CsvRow SplitCsvRow(std::string_view text, const CsvDialect& dialect) {
  CsvRow row;
  Buffer scratch;
  const auto ends_field = [&](size_t at) {
    return at == text.size() || text[at] == dialect.separator || IsLineBreak(text[at]);
  };
  for (size_t at = 0;; ++at) {
    const size_t begin = at;
    while (dialect.padded && !ends_field(at) && text[at] == ' ') ++at;
    bool quoted = false;
    for (; at < text.size() && text[at] == dialect.quote; quoted = true) {
      size_t closing = text.find(dialect.quote, at + 1);
      while (closing != std::string_view::npos && IsEscaped(text, closing, dialect)) {
        closing = text.find(dialect.quote, closing + 1);
      }
      row.badly_quoted |= closing == std::string_view::npos;
      at = std::min(closing, text.size() - 1) + 1;
    }
    for (; !ends_field(at); ++at) row.badly_quoted |= quoted && text[at] != ' ';
    row.cells.push_back({std::string(UnquoteCsvField(text.substr(begin, at - begin), dialect, scratch)), quoted});
    if (at == text.size() || IsLineBreak(text[at])) {
      row.text = text.substr(0, at);
      return row;
    }
  }
}

std::string_view UnquoteCsvField(std::string_view field, const CsvDialect& dialect, Buffer& scratch) {
  if (dialect.padded) field = TrimBlanks(field);
  if (!field.starts_with(dialect.quote)) return field;
  field = field.substr(1, field.rfind(dialect.quote) - 1);
  const bool has_escapes =
      dialect.escape != CsvDialect::kNoQuote && field.find(dialect.escape) != std::string_view::npos;
  if (!has_escapes && field.find(dialect.quote) == std::string_view::npos) return field;
  const auto is_special = [&](char c) { return c == dialect.quote || (has_escapes && c == dialect.escape); };
  scratch.Clear();
  for (size_t at = 0; at < field.size(); ++at) {
    if (at + 1 < field.size() && is_special(field[at]) && is_special(field[at + 1])) ++at;
    scratch.Put(field[at]);
  }
  return scratch.view();
}

bool LinesCouldBeRows(std::string_view row, char separator, size_t columns) {
  size_t lines = 0;
  while (!row.empty()) {
    const std::string_view line(row.begin(), std::ranges::find_if(row, IsLineBreak));
    row.remove_prefix(std::min(line.size() + 1, row.size()));
    if (line.empty()) continue;
    if (static_cast<size_t>(std::ranges::count(line, separator)) + 1 != columns) return false;
    ++lines;
  }
  return lines > 1 && columns > 1;
}

}  // namespace muster

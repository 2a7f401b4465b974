#include "formats/csv_row.h"

#include "base/text.h"

namespace muster {

size_t CsvRow::filled() const {
  size_t count = cells.size();
  while (count > 0 && TrimBlanks(cells[count - 1]).empty()) --count;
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
      const size_t closing = text.find(dialect.quote, at + 1);
      row.badly_quoted |= closing == std::string_view::npos;
      at = std::min(closing, text.size() - 1) + 1;
    }
    for (; !ends_field(at); ++at) row.badly_quoted |= quoted && text[at] != ' ';
    row.cells.emplace_back(UnquoteCsvField(text.substr(begin, at - begin), dialect, scratch));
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
  if (field.find(dialect.quote) == std::string_view::npos) return field;
  scratch.Clear();
  for (size_t at = 0; at < field.size(); at += field[at] == dialect.quote ? 2 : 1) scratch.Put(field[at]);
  return scratch.view();
}

}  // namespace muster

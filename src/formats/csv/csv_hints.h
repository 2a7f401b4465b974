#pragma once

#include <optional>
#include <string>

#include "formats/csv/csv_row.h"
#include "formats/reading.h"
#include "formats/table/table_option.h"

namespace muster {

// What the user has said about a CSV input. What is unset is judged from each file.
struct CsvHints {
  bool operator==(const CsvHints&) const = default;

  // False if there is no such option.
  bool Set(const TableOption& option);

  bool IsNullText(std::string_view text) const { return std::ranges::find(null_texts, text) != null_texts.end(); }

  // Rules out the spellings of numbers that have the other mark.
  void SetDecimalMark(char mark) {
    using enum Reading;
    if (mark == '.') return spellings.Remove(kCommaDouble);
    for (const Reading reading : {kDouble, kGroupedInt, kGroupedDouble}) spellings.Remove(reading);
  }

  std::optional<char> separator;
  std::optional<bool> header;
  std::optional<uint64_t> skip;  // Lines above the table.
  std::optional<char> quote;     // Unset, it is a double quote, and one that may be stray gets a warning.
  std::optional<char> escape;
  std::optional<char> comment;  // Rows that begin with it are left out, wherever they are.
  bool keep_empty_rows = false;
  bool null_padding = false;  // A row may lack its last fields.
  std::vector<std::string> null_texts;
  Readings spellings;  // Without those that the decimal mark or the order of dates rule out.
};

}  // namespace muster

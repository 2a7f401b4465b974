// Finds the fields of CSV text with vector code, by the grammar of csv_row.h.
#pragma once

#include "base/array.h"
#include "formats/csv/csv_row.h"

namespace muster {

struct CsvIndex {
  static constexpr uint32_t kNoFault = UINT32_MAX;

  // `text` starts with a row, and Buffer::kPadding readable bytes follow it.
  void Build(std::string_view text, const CsvDialect& dialect);

  Array<uint32_t> field_ends;  // Every separator and line break outside quotes.
  Array<uint32_t> row_ends;    // The line breaks among those.
  bool is_ascii = false;
  bool has_quotes = false;
  bool has_quoted_breaks = false;
  bool ends_in_quotes = false;
  uint32_t fault = kNoFault;  // The first closing quote that more follows in its field.
};

}  // namespace muster

// One column of indexed CSV text, and its plain numbers read with vector code.
#pragma once

#include <span>

#include "formats/reading.h"

namespace muster {

struct CsvRowPlace {
  uint32_t begin;
  uint32_t first_field;  // In the index.
};

// A value that loops can keep in registers. Padding follows the text.
struct CsvFields {
  std::string_view operator[](CsvRowPlace row) const {
    const uint32_t* const end = ends + row.first_field;
    return {text + (is_first ? row.begin : end[-1] + 1), text + *end};
  }

  // A fast path of ReadCell, for kInt and kDouble. Lists in `unread` the rows that ReadCell must decide, in order, and
  // returns how many they are. Padding must follow `cells`.
  size_t ReadShortNumbers(std::span<const CsvRowPlace> rows, Reading reading, uint64_t* cells, uint32_t* unread) const;

  const char* text;
  const uint32_t* ends;  // The index's, from this column's place in the first row.
  bool is_first;
};

}  // namespace muster

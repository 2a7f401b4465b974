// Whether the first row of a table names its columns.
#pragma once

#include "formats/csv/csv_sample.h"

namespace muster {

// What the cells of one column look like, taken together.
struct ColumnLook {
  void Add(const CellLook& cell);

  size_t count(CellLook::Kind kind) const { return kinds[static_cast<size_t>(kind)]; }
  size_t texts() const { return count(CellLook::Kind::kText); }
  bool holds_values() const { return values > texts(); }

  std::array<size_t, 6> kinds{};
  size_t values = 0;
  size_t periods = 0;
  Readings readings;    // Of the values.
  std::string pattern;  // If all the texts have the same.
};

using SampleRows = std::span<const SampleRow* const>;

std::vector<ColumnLook> LookAtColumns(SampleRows rows, size_t columns);

struct HeaderVerdict {
  enum class Kind : uint8_t { kHeader, kData, kAllText };

  bool is_sure_header() const { return kind == Kind::kHeader && !doubtful; }

  Kind kind = Kind::kAllText;  // Then nothing tells, and it is taken for a header.
  bool doubtful = false;       // Something speaks for the opposite.
};

// Compares each cell of `top` with its column of `below`, of which `columns` tells. `top` may lack the first columns.
HeaderVerdict JudgeFirstRow(const SampleRow& top, SampleRows below, std::span<const ColumnLook> columns,
                            size_t lacking = 0);

}  // namespace muster

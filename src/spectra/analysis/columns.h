// Binning and shapes over the columns of an EventTable: vector code where many rows are wanted, else the reference.
#pragma once

#include <array>

#include "spectra/analysis/event_table.h"
#include "spectra/model/shape.h"

namespace muster::spectra {

using CellColumn = std::array<uint32_t, EventTable::kRows>;

// Axis::CellOf for `rows`. Other rows of `cells` get anything.
void CellsOf(const Axis& axis, const double* values, RowSet rows, CellColumn& cells);

// Those of `rows` that Shape::Holds.
RowSet InsideOf(const Shape& shape, const double* xs, const double* ys, RowSet rows);

// For masks. Like C's conversion on x86-64, but defined for every value.
inline uint32_t LowBitsOf(double value) {
  return value > -0x1p63 && value < 0x1p63 ? static_cast<uint32_t>(static_cast<int64_t>(value)) : 0;
}

}  // namespace muster::spectra

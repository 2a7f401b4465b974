#pragma once

#include <algorithm>
#include <array>

#include "spectra/model/definitions.h"

namespace muster::spectra {

using Count = int32_t;

inline uint64_t CellCount(const std::vector<Axis>& axes) {
  return uint64_t{axes[0].cells()} * (axes.size() == 2 ? axes[1].cells() : 1);
}

// As in ROOT, a channel is signed, and stays at its largest count.
inline Count LargestCount(CellType type) {
  return type == CellType::kLong ? INT32_MAX : type == CellType::kWord ? INT16_MAX : INT8_MAX;
}

// The counts of one spectrum.
struct Histogram {
  // Along x and y. A cell that is out of range on both axes is in neither.
  struct Outliers {
    std::array<int64_t, 2> under{};
    std::array<int64_t, 2> over{};
  };

  bool is_2d() const { return axes.size() == 2; }
  uint32_t rows() const { return is_2d() ? axes[1].bins : 1; }
  bool Has(int64_t x, int64_t y) const { return x >= 0 && x < axes[0].bins && y >= 0 && y < rows(); }
  uint32_t CellAt(uint32_t x, uint32_t y) const { return x + 1 + (is_2d() ? (y + 1) * axes[0].cells() : 0); }
  Count At(uint32_t x, uint32_t y) const { return cells.empty() ? 0 : cells[CellAt(x, y)]; }

  // Shows `visit` x, y and the count of each channel that is not zero, x fastest.
  template <class Visit>
  void ForEachChannel(Visit visit) const {
    for (uint32_t y = 0; y < rows() && !cells.empty(); ++y) {
      const Count* const row = &cells[CellAt(0, y)];
      for (uint32_t x = 0; x < axes[0].bins; ++x) {
        if (row[x] != 0) visit(x, y, row[x]);
      }
    }
  }

  Outliers CountOutliers() const {
    Outliers outliers;
    for (uint32_t y = 0; y < rows() && !cells.empty(); ++y) {
      outliers.under[0] += cells[CellAt(0, y) - 1];
      outliers.over[0] += cells[CellAt(axes[0].bins, y)];
    }
    for (uint32_t x = 0; x < axes[0].bins && is_2d() && !cells.empty(); ++x) {
      outliers.under[1] += cells[x + 1];
      outliers.over[1] += cells[CellAt(x, rows())];
    }
    return outliers;
  }

  std::vector<Axis> axes;    // A strip chart's has moved from its definition's.
  std::vector<Count> cells;  // x fastest, with the border of under- and overflows. Empty until something is counted.
};

// A channel's count, apart from its spectrum. y is 0 in one dimension.
struct ChannelCount {
  uint32_t x = 0;
  uint32_t y = 0;
  int64_t count = 0;
};

}  // namespace muster::spectra

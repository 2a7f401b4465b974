#pragma once

#include <array>
#include <cstring>

#include "columns/type.h"

namespace muster {

// The most rows that move together: few enough to stay in the cache.
inline constexpr size_t kChunkRows = 1024;

// A view of one column's values, in one of three forms:
//
//   flat        row i is in cells[i]
//   dictionary  row i is in cells[selection[i]]; this is how a filter or a join passes rows on without copying them
//   constant    a dictionary whose selection is all zeros
//
// Loops are written for the flat form, which Chunk::Flat gives. The cell of a null holds anything.
struct Vector {
  static Vector Constant(const void* cell, const uint8_t* present) { return {cell, present, kZeros.data()}; }

  bool is_flat() const { return selection == nullptr; }
  bool is_constant() const { return selection == kZeros.data(); }

  template <class T>
  const T* as() const {
    return static_cast<const T*>(cells);
  }

  bool HasNull(size_t rows) const {
    if (is_flat()) return std::memchr(present, 0, rows) != nullptr;
    uint8_t all = 1;
    for (size_t row = 0; row < rows; ++row) all &= present[selection[row]];
    return all == 0;
  }

  // Without the first `rows`.
  Vector From(size_t rows, Type type) const {
    if (is_flat()) return {as<char>() + rows * CellBytes(type), present + rows};
    return is_constant() ? *this : Vector{cells, present, selection + rows, entries, serial};
  }

  const void* cells = nullptr;
  const uint8_t* present = nullptr;  // For each cell: 1, or 0 for null. If flat, padding follows it.
  const uint32_t* selection = nullptr;
  uint32_t entries = 0;  // For a file's own dictionary: how many cells it has. Work on those can stand for the rows'.
  uint32_t serial = 0;   // And a number that tells it from the dictionaries before it.

 private:
  static constexpr std::array<uint32_t, kChunkRows> kZeros{};
};

}  // namespace muster

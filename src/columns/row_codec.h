// Columns to packed rows, and back. Packed values compare as bytes the way they do in SQL, and none is the beginning of
// another, so the same form serves to group, to join, to sort and to carry.
//
// A value is a tag and then: a whole number's significant bytes, whose count and sign the tag holds; a double's eight;
// or text, with 0 and 1 escaped, and a closing 0. Descending complements all of that. A null is a tag alone.
#pragma once

#include <bit>
#include <cmath>

#include "base/scratch.h"
#include "columns/chunk.h"

namespace muster {

struct PackedField {
  bool operator==(const PackedField&) const = default;

  size_t slot = 0;
  Type type;
  bool descending = false;
  bool nulls_first = false;
  bool keeps_minus_zero = false;  // For a value that is only carried.
};
using PackedFields = std::vector<PackedField>;

// Bits that compare as the number does. NaN is above all.
inline uint64_t OrderedBits(double number) {
  const auto bits = std::bit_cast<int64_t>(std::isnan(number) ? std::numeric_limits<double>::quiet_NaN() : number);
  return bits ^ (bits >> 63 | INT64_MIN);
}
inline double FromOrderedBits(uint64_t ordered) {
  const auto bits = static_cast<int64_t>(ordered);
  return std::bit_cast<double>(bits ^ (~bits >> 63 | INT64_MIN));
}

// Some columns of each row of a chunk, packed a column at a time. Padding follows each row.
class PackedRows {
 public:
  PackedRows(const PackedFields& fields, Chunk& chunk);
  // The fields' slots are places in `values`, which are flat.
  PackedRows(const PackedFields& fields, std::span<const Vector> values, size_t rows);

  std::span<const std::string_view> all() const { return rows_; }
  std::string_view operator[](size_t row) const { return rows_[row]; }

 private:
  void Pack(const PackedFields& fields, std::span<const Vector> values, size_t rows);
  char* MakeRoom(size_t rows, size_t bytes);
  bool TryPack(const PackedFields& fields, std::span<const Vector> values, size_t rows, bool escapes);

  Scratch scratch_;
  std::span<std::string_view> rows_;
};

// Unpacks rows into columns of its own, a column at a time. For one worker.
class Unpacker {
 public:
  explicit Unpacker(PackedFields fields);

  // Moves each of `rows` past its values. Padding must follow those, and text may point into them.
  void Unpack(std::span<const char*> rows);
  void Unpack(const char* row) { Unpack({&row, 1}); }

  // The last rows, until the next call.
  void Show(Chunk& chunk) const;
  Vector column(size_t index) const { return columns_[index].view(); }
  Vector last() const { return columns_.back().view(); }

  // A packed row in which every value is null.
  std::string_view nulls() const { return nulls_.view(); }

 private:
  PackedFields fields_;
  std::vector<Column> columns_;
  Buffer nulls_;
};

}  // namespace muster

#pragma once

#include "columns/column.h"
#include "formats/arrow/structures.h"

namespace muster::arrow {

// Reads the arrays of one schema, whoever made them. It trusts that they are laid out as the schema says, since the
// interface gives no sizes to check. Rows count from an array's offset. Thread-safe.
class ArrayReader {
 public:
  // Throws Error for a type that SQL lacks.
  explicit ArrayReader(const ArrowSchema& schema, int depth = 0);

  // Of a table's schema, these are its columns.
  const std::vector<ArrayReader>& children() const { return children_; }
  const std::string& name() const { return name_; }
  Type type() const { return type_; }
  bool has_own_order() const { return has_own_order_; }  // As a dictionary may, which its values do not keep.

  // These two throw Error for a value that the type cannot hold exactly. At is the plain reference.
  Scalar At(const ArrowArray& array, int64_t row, TextArena& arena) const;
  // Replaces the contents of `out`, which is of this type.
  void Read(const ArrowArray& array, int64_t first, size_t rows, Column& out) const;

  // Likewise for a field inside structs, by the place of each among its siblings.
  void ReadField(std::span<const size_t> places, const ArrowArray& array, int64_t first, size_t rows,
                 Column& out) const;

  // About how much memory the array takes.
  uint64_t BytesOf(const ArrowArray& array) const;

 private:
  enum class Layout : uint8_t {
    kNull,
    kBits,
    kWhole,
    kFloat,
    kInterval,
    kFixedBytes,
    kBytes,
    kByteViews,
    kList,
    kListViews,
    kFixedList,
    kStruct,
    kDictionary,
  };

  void Set(Layout layout, int width, Type type);
  bool ParseLeaf(std::string_view format);
  bool ParseTime(std::string_view format);
  bool ParseNested(std::string_view format);
  void ApplyMetadata(const char* metadata);

  Huge NumberAt(const ArrowArray& array, int buffer, int64_t at) const;
  Scalar FromNumber(Huge number) const;
  Scalar IntervalFrom(Huge months, Huge nanoseconds) const;
  std::string_view BytesAt(const ArrowArray& array, int64_t at) const;
  void AppendItems(const ArrowArray& array, int64_t at, TextArena& arena, Buffer& cell) const;
  [[noreturn]] void FailUnfit() const;

  std::string name_;
  Type type_;
  Layout layout_ = Layout::kNull;
  int width_ = 0;  // Bytes of a value, an offset or an index; or the items of a list of fixed length.
  bool is_unsigned_ = false;
  bool has_own_order_ = false;
  Int unit_ns_ = 0;  // Of a time or a duration.
  std::vector<ArrayReader> children_;
};

}  // namespace muster::arrow

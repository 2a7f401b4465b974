#pragma once

#include "columns/text_arena.h"
#include "columns/vector.h"
#include "formats/arrow/structures.h"

namespace muster::arrow {

// The buffers of one Arrow array, as they grow. Until Seal, each bit takes a byte, so that any two can be joined.
class ArrayBuilder {
 public:
  explicit ArrayBuilder(Type type);

  // `values` are flat. Throws Error for one that Arrow's type cannot hold.
  void Add(Vector values, size_t rows);

  // A piece is the contents as plain bytes. Writing one leaves this empty.
  void MovePieceTo(Buffer& out);
  void AddPiece(ByteReader& in);

  size_t bytes() const;
  bool HasMonths() const;

  // Makes room for a little more than `other` holds.
  void ReserveLike(const ArrayBuilder& other);

  // Nothing more can be added.
  void Seal();

  // Requires Seal. `out` points into this, which `owner` must keep alive.
  void Export(const std::shared_ptr<const void>& owner, Intervals intervals, ArrowArray& out) const;

 private:
  bool has_offsets() const { return CellOf(type_) == Cell::kText && type_ != Type::kStruct; }
  void AddPresence(const uint8_t* present, size_t rows);
  template <class Cell, class Convert>
  void AddEach(Vector values, size_t rows, Convert convert);
  void AddInts(Vector values, size_t rows);
  void AddHuges(Vector values, size_t rows);
  void AddTexts(Vector values, size_t rows);
  void AddNested(Vector values, size_t rows);

  Type type_;
  size_t rows_ = 0;
  size_t nulls_ = 0;
  Buffer present_;  // Empty while there is no null.
  Buffer offsets_;
  Buffer values_;
  std::vector<ArrayBuilder> children_;
  TextArena arena_;
};

}  // namespace muster::arrow

// The cells of lists, structs and maps. Each is its items end to end, packed as in row_codec.h: a struct's are its
// fields, and a map's are structs of a key and a value. An item that is itself nested is a tag, its own items, and a 0.
//
// So cells compare as bytes the way that SQL compares them item by item, and operators carry them as they do text.
#pragma once

#include "columns/scalar.h"
#include "columns/text_arena.h"

namespace muster {

void AppendItem(Buffer& cell, Type type, const Scalar& item);
inline void AppendTextItem(Buffer& cell, Text text) { AppendItem(cell, Type::kText, Scalar::Of(text)); }
void AppendNullItem(Buffer& cell);

// Around the items of an item that is built in place.
void BeginNestedItem(Buffer& cell);
inline void EndNestedItem(Buffer& cell) { cell.Put('\0'); }

// Reads a cell from the left.
class Items {
 public:
  // Text points into the cell or, if it had to be unescaped, into `arena`.
  Items(Type type, Text cell, TextArena& arena)
      : fields_(type.children()), repeats_(type != Type::kStruct), rest_(cell), arena_(arena) {}

  bool done() const { return rest_.empty(); }
  // Of the next item.
  Type type() const { return fields_[place_].type; }
  const std::string& name() const { return fields_[place_].name; }

  Scalar Next();
  void Skip();

  // These take items too. Places count from 1, or from -1 at the end; there is null where there is no such item.
  Int Count();
  Scalar At(Int place);

 private:
  std::span<const Type::Child> fields_;
  bool repeats_;
  size_t place_ = 0;
  Text rest_;
  TextArena& arena_;
};

}  // namespace muster

#include "sql/values/chunk.h"

#include "base/units.h"
#include "sql/values/value_text.h"

namespace muster::sql {

VectorStore::VectorStore(Type type) {
  cells_.Resize(kChunkRows * WithCell(type, [](auto cell) { return sizeof cell; }));
  present_.Resize(kChunkRows);
}

void TextArena::AddBlock(size_t at_least) {
  if (bytes() + at_least > limit_) throw Full();
  full_bytes_ = bytes();
  blocks_.emplace_back().Reserve(std::max<size_t>(at_least, 32 * kKiB));
}

void TextArena::Clear() {
  if (blocks_.empty()) return;
  full_bytes_ = 0;
  blocks_.resize(1);
  blocks_.front().Clear();
}

Vector ViewOf(const Column& column, Type type, size_t first, size_t rows, VectorStore& store) {
  const uint8_t* const present = column.present() + first;
  if (CellOf(type) == Cell::kText) {
    const uint64_t* const ends = column.cells() + first;
    const char* begin = column.GetText(first).data();
    const char* const text = begin - (first == 0 ? 0 : ends[-1]);
    for (Text* cell = store.cells<Text>(); const uint64_t end : std::span(ends, rows)) {
      *cell++ = Text(begin, text + end);
      begin = text + end;
    }
  } else if (type == Type::kHuge) {
    for (size_t row = 0; row < rows; ++row)
      store.cells<Huge>()[row] = ParseHuge(column.GetText(first + row)).value_or(0);
  } else {
    return {column.cells() + first, present};
  }
  return {store.view().cells, present};
}

}  // namespace muster::sql

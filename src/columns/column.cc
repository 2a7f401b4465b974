#include "columns/column.h"

#include <algorithm>

namespace muster {
namespace {

template <class T>
void GatherCells(const T* from, const Vector& form, size_t rows, T* to) {
  if (form.is_flat()) {
    std::copy_n(from, rows, to);
  } else if (form.is_constant()) {
    std::fill_n(to, rows, *from);
  } else {
    for (const uint32_t cell : std::span(form.selection, rows)) *to++ = from[cell];
  }
}

}  // namespace

void Column::Assign(Vector values, size_t rows) {
  Resize(rows);
  WithCell(type_, [&]<class T>(T /*cell*/) { GatherCells(values.as<T>(), values, rows, cells<T>()); });
  GatherCells(values.present, values, rows, present());
}

Column Column::Copy() const {
  Column copy(type_);
  copy.Assign(view(), size());
  if (CellOf(type_) != Cell::kText) return copy;
  size_t bytes = 0;
  for (size_t row = 0; row < size(); ++row) bytes += GetText(row).size();
  char* to = copy.arena_.Allocate(bytes);
  for (size_t row = 0; row < size(); ++row) {
    const Text text = GetText(row);
    CopyBytes(to, text.data(), text.size());
    copy.cells<Text>()[row] = {to, text.size()};
    to += text.size();
  }
  return copy;
}

}  // namespace muster

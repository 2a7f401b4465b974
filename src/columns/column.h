#pragma once

#include "base/array.h"
#include "columns/scalar.h"
#include "columns/text_arena.h"

namespace muster {

// The storage behind a flat Vector. Readers fill it, and expressions and operators put their results in it.
// Its text cells point into its own arena, or at whatever they were given.
class Column {
 public:
  explicit Column(Type type, size_t rows = 0) : type_(type), cell_bytes_(CellBytes(type)) { Resize(rows); }

  Type type() const { return type_; }
  size_t size() const { return present_.size(); }
  size_t bytes() const { return cells_.size() + present_.size() + arena_.bytes(); }

  // Valid until the column grows.
  Vector view() const { return {cells_.data(), present_.data()}; }
  template <class T>
  T* cells() {
    return reinterpret_cast<T*>(cells_.data());
  }
  uint8_t* present() { return present_.data(); }
  TextArena& arena() { return arena_; }

  bool IsNull(size_t row) const { return present_[row] == 0; }
  template <class T>
  T Get(size_t row) const {
    return Load<T>(cells_.data() + row * sizeof(T));
  }
  // Empty for a null.
  Text GetText(size_t row) const { return IsNull(row) ? Text() : Get<Text>(row); }

  // New rows are uninitialised.
  void Resize(size_t rows) {
    cells_.Resize(rows * cell_bytes_);
    present_.Resize(rows);
  }
  void Clear() {
    Resize(0);
    arena_.Clear();
  }

  template <class T>
  void Set(size_t row, T value) {
    cells<T>()[row] = value;
    present_[row] = 1;
  }

  void SetScalar(size_t row, const Scalar& value) {
    CopyBytes(cells_.data() + row * cell_bytes_, value.cell.data(), cell_bytes_);
    present_[row] = value.present;
  }
  void AddScalar(const Scalar& value) {
    Resize(size() + 1);
    SetScalar(size() - 1, value);
  }

  // `T` is as wide as the column's cells.
  template <class T>
  void Add(T value) {
    cells_.Put(value);
    present_.Push(1);
  }
  void AddText(std::string_view text) { Add(arena_.Keep(text)); }
  void AddNull() {
    Store(cells_.Extend(cell_bytes_), Huge(0));  // The rest lands in the padding.
    present_.Push(0);
  }

  // Replaces the contents by the first `rows` of `values`, in any form. Text is not copied.
  void Assign(Vector values, size_t rows);

  // With text of its own.
  Column Copy() const;

 private:
  Type type_;
  size_t cell_bytes_;
  Buffer cells_;
  Array<uint8_t> present_;
  TextArena arena_;
};

}  // namespace muster

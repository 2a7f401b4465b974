#include "formats/parquet/write/shredder.h"

#include "columns/nested.h"

namespace muster::parquet {

void Shredder::Shred(Vector values, size_t rows, TakeEntries take) {
  if (column_.is_leaf()) return take({rows, values, values.present});
  for (size_t row = 0; row < rows; ++row) Add(column_, Scalar::At(values, row, column_.type), 0, take);
  Flush(take);
  arena_.Clear();
}

void Shredder::Add(const Field& field, const Scalar& value, int repetition, TakeEntries take) {
  if (value.is_null() || field.is_leaf())
    return AddEntry(value, field.defined_at - (value.is_null() ? 1 : 0), repetition, take);
  Items items(field.type, value.as<Text>(), arena_);
  if (field.type == Type::kStruct) {
    const Field* child = field.children.data();
    for (; child->end_leaf <= leaf_; ++child) items.Skip();
    return Add(*child, items.Next(), repetition, take);
  }
  if (items.done()) return AddEntry({}, field.defined_at, repetition, take);
  for (; !items.done(); repetition = field.repeats_at) Add(field.children[0], items.Next(), repetition, take);
}

void Shredder::AddEntry(const Scalar& value, int definition, int repetition, TakeEntries take) {
  values_.AddScalar(value);
  definitions_.Push(definition);
  repetitions_.Push(repetition);
  if (values_.size() == kChunkRows) Flush(take);
}

void Shredder::Flush(TakeEntries take) {
  if (values_.size() > 0)
    take({values_.size(), values_.view(), definitions_.data(), repeats_ ? repetitions_.data() : nullptr});
  values_.Clear();
  definitions_.Clear();
  repetitions_.Clear();
}

}  // namespace muster::parquet

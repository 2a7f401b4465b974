#pragma once

#include "base/function_ref.h"
#include "columns/column.h"
#include "formats/parquet/schema.h"

namespace muster::parquet {

// Some entries of a leaf, in order. A value is present where its definition level is the leaf's highest.
struct Entries {
  size_t count = 0;
  Vector values;  // Flat.
  const uint8_t* definitions = nullptr;
  const uint8_t* repetitions = nullptr;  // Null for a leaf in no list.
};
using TakeEntries = FunctionRef<void(const Entries&)>;

// Takes the values of a column apart, into the entries of one of its leaves.
class Shredder {
 public:
  Shredder(const Schema& schema, const Field& column, size_t leaf)
      : column_(column),
        leaf_(leaf),
        repeats_(schema.leaves[leaf].most_repetition > 0),
        values_(schema.leaves[leaf].type) {}

  void Shred(Vector values, size_t rows, TakeEntries take);

 private:
  void Add(const Field& field, const Scalar& value, int repetition, TakeEntries take);
  void AddEntry(const Scalar& value, int definition, int repetition, TakeEntries take);
  void Flush(TakeEntries take);

  const Field& column_;
  const size_t leaf_;
  const bool repeats_;
  Column values_;
  TextArena arena_;
  Array<uint8_t> definitions_;
  Array<uint8_t> repetitions_;
};

}  // namespace muster::parquet

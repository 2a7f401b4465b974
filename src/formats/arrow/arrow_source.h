#pragma once

#include <deque>

#include "formats/arrow/array_reader.h"
#include "formats/arrow/arrow_table.h"
#include "formats/table/table_source.h"

namespace muster::arrow {

// A table that the program around a job gives it.
struct GivenTable {
  std::string name;
  ArrowArrayStream* stream = nullptr;  // Null on a rank that does not have it.
  // Whether it is the rows of all ranks, in their order. Otherwise, those that have any must have the same.
  bool in_parts = false;
};

// A stream can be read once, and by one thread; a query may need it many times, on all. So this takes in all of it. Its
// batches are held as they are while the budget has room, and the rest is spilled.
class HeldTable {
 public:
  // Collective. `spill` is as --spill names it.
  HeldTable(Cluster& cluster, const std::string& spill, const GivenTable& given);

  // Opened. This must outlive it.
  std::unique_ptr<TableSource> MakeSource(std::function<void(const Remark&)> tell) const;

 private:
  class Source;
  class Reader;

  void TakeIn(ArrowArrayStream& stream, const std::string& spill);
  void AddParts(size_t batch, uint64_t rows);
  uint64_t HashOfRows() const;
  void RequireSameRows() const;
  void Agree(bool in_parts);

  // Shows `visit` the reader and the arrays of one of the batches.
  void WithBatch(size_t batch, FunctionRef<void(const ArrayReader&, const ArrowArray&)> visit) const;

  Cluster& cluster_;
  const std::string name_;
  Fields columns_;
  std::vector<Input> inputs_;  // One for each rank whose rows count.
  PartReader::Index index_;    // Of this rank's. A part is stored at a batch, and a first row in it.
  uint64_t bytes_ = 0;

  std::optional<ArrayReader> reader_;
  std::deque<Owned<ArrowArray>> held_;
  Reservation reservation_;
  std::optional<TableBuilder> rest_builder_;
  std::shared_ptr<const Table> rest_;
  std::optional<ArrayReader> rest_reader_;
};

}  // namespace muster::arrow

// A table that outlives its job, as Arrow's record batches.
#pragma once

#include "cluster/cluster.h"
#include "columns/scalar.h"
#include "formats/arrow/array_builder.h"
#include "formats/table/table_format.h"
#include "storage/spill/spill_store.h"

namespace muster::arrow {

// Its batches are in memory, or in a spill store of its own. Thread-safe.
class Table {
 public:
  explicit Table(Fields columns) : columns_(std::move(columns)) {}
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;
  ~Table();

  const Fields& columns() const { return columns_; }
  uint64_t rows() const { return rows_; }
  size_t batches() const { return batches_.size(); }
  uint64_t rows_of(size_t batch) const { return batches_[batch].rows; }

  void ExportSchema(ArrowSchema& out) const { arrow::ExportSchema(columns_, intervals_, out); }

  // Throws Error if it was spilled and cannot be read.
  void ExportBatch(size_t batch, ArrowArray& out) const;

 private:
  friend class TableBuilder;

  using Arrays = std::vector<ArrayBuilder>;
  struct Batch {
    uint64_t rows = 0;
    std::shared_ptr<const Arrays> arrays;  // Null if it is spilled.
    SpillStore::Ticket ticket;
  };

  Arrays MakeArrays() const;

  const Fields columns_;
  std::vector<Batch> batches_;
  uint64_t rows_ = 0;
  Intervals intervals_ = Intervals::kAsDurations;
  std::unique_ptr<SpillStore> spill_;
};

void ExportStream(std::shared_ptr<const Table> table, ArrowArrayStream& out);

Fields WithDistinctNames(Fields columns);

// What it keeps in memory counts against the budget for as long as it lives. One thread at a time.
class TableBuilder {
 public:
  // Columns with one name are given several. `spill` is as --spill names it.
  TableBuilder(Cluster& cluster, std::string spill, Fields columns);

  // For a table that the job itself will read, a batch on each thread. Before any rows.
  void SpillAll() {
    spills_all_ = true;
    batch_bytes_ = std::min<size_t>(batch_bytes_ / threads_, size_t{1} << 20);
  }

  // Of the sink of PieceFormat.
  void AddPiece(Worker& worker, std::string_view piece);
  // One flat vector for each column.
  void AddRows(Worker& worker, std::span<const Vector> columns, size_t rows);
  // Here, text needs no padding.
  void AddRow(Worker& worker, std::span<const Scalar> values);

  // The last call.
  std::shared_ptr<const Table> Finish(Worker& worker);

 private:
  size_t open_bytes() const;
  void EndBatchIfFull(Worker& worker);
  void EndBatch(Worker& worker);

  std::string spill_;
  size_t batch_bytes_;
  int threads_;
  bool spills_all_ = false;
  Reservation reservation_;
  std::shared_ptr<Table> table_;
  Table::Arrays open_;
  uint64_t open_rows_ = 0;
  Buffer padded_;
};

// No path names it. Its sink's pieces are for a TableBuilder with the same columns.
const TableFormat& PieceFormat();

}  // namespace muster::arrow

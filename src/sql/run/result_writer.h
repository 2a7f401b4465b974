#pragma once

#include "exec/kept_rows.h"
#include "job/ordered_output.h"
#include "job/table_output.h"
#include "sql/run/aligned_table.h"
#include "sql/run/destination.h"
#include "sql/run/wiring.h"

namespace muster::sql {

// A destination that has been opened. It may serve several results, one after another.
struct Output {
  Destination destination;
  OrderedOutput ordered;
  OutputFolder* folder = nullptr;  // On rank 0, for one that is partitioned.
};

inline std::string NameOfPartitionFile(const TableSink& sink) { return std::string("data_0") + sink.extension(); }

// Takes one result of one pass to its output, in order. Nothing may reach the user before the pass is known to be
// valid, so rows wait, unless they go to a file from which they can be taken back. Every call is collective.
//
// Rows are sorted packed, and become the sink's pieces last. Those that are still in the order of the input are not
// sorted: each chunk's piece is one row, keyed by the first.
class ResultWriter {
 public:
  // For a partitioned output, the table is ordered first by the name of each row's folder. `lead` goes before the
  // result. It `is_next` if nothing else must be written to the output first.
  ResultWriter(Job& job, const Table& table, const Output& output, std::string lead, bool is_next);

  ChunkSink& AddSink(const Wiring& wiring);

  // One of these, after the pass.
  void Finish();
  void Discard();

 private:
  enum class Route : uint8_t { kStreamedPieces, kKeptPieces, kSortedPieces, kSortedRows };

  bool is_partitioned() const { return !output_.destination.partition_by.empty(); }
  void BeginOnlyFile();
  void WriteKeptRows();
  void Take(Worker& worker, Row row);
  void EnterFolder(Worker& worker, std::string_view folder);
  void Write(Worker& worker, std::string_view piece);
  RowSink& AddGather(Graph& graph);

  Job& job_;
  const Table& table_;
  const Output& output_;
  const std::unique_ptr<TableSink> sink_;
  const std::string lead_;
  TableOutput files_;
  Route route_ = Route::kSortedRows;
  size_t slots_ = 0;
  std::optional<uint64_t> streamed_from_;  // In the file.
  std::optional<std::string> open_folder_;
  std::optional<SavedOutput> saved_;
  std::optional<AlignedTable> aligned_;
  std::optional<arrow::TableBuilder> for_host_;
  KeptRows kept_;
  UnsortedRows unsorted_;
  Leases leases_;
};

}  // namespace muster::sql

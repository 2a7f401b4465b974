#pragma once

#include "exec/kept_rows.h"
#include "job/ordered_output.h"
#include "sql/run/aligned_table.h"
#include "sql/run/style.h"
#include "sql/run/wiring.h"

namespace muster::sql {

// Takes one result of one pass to its output, in order. Nothing may reach the user before the pass is known to be
// valid, so rows wait, unless they go to a file from which they can be taken back. Every call is collective.
//
// Rows are sorted packed, and formatted last. Those that are still in the order of the input are not sorted: each
// chunk's lines are one row, keyed by the first.
class ResultWriter {
 public:
  // `lead` goes before the result. It `is_next` if nothing else must be written to the output first.
  ResultWriter(Job& job, const Table& table, const Style& style, const OrderedOutput& output, std::string lead,
               bool is_next);

  ChunkSink& AddSink(const Wiring& wiring);

  // One of these, after the pass.
  void Finish();
  void Discard();

 private:
  enum class Route : uint8_t { kStreamedLines, kKeptLines, kSortedLines, kSortedRows };

  void WriteHeading();
  void Write(Worker& worker, std::string_view lines);
  RowSink& AddGather(Graph& graph);

  Job& job_;
  const Table& table_;
  const Style style_;
  const OrderedOutput& output_;
  const std::string lead_;
  Route route_ = Route::kSortedRows;
  size_t slots_ = 0;
  std::optional<uint64_t> streamed_from_;  // In the file.
  std::optional<AlignedTable> aligned_;
  KeptRows kept_;
  UnsortedRows unsorted_;
};

}  // namespace muster::sql

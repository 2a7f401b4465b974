#pragma once

#include "sql/run/states.h"
#include "sql/run/wiring.h"

namespace muster::sql {

// Collects the rows that a window has finished, each with the states of its frame, and passes them on in chunks.
class WindowOutput {
 public:
  WindowOutput(const Wiring& wiring, const Exprs& columns, const States& states, ChunkSink& next)
      : block_bytes_(wiring.cluster().sizing().block_bytes),
        columns_(CarriedFields(columns)),
        aggregates_(states, wiring.pending_error),
        chunk_(wiring.slots),
        next_(next) {}

  // For columns of the window's own. Its `rows` is the place of the next row.
  Chunk& chunk() { return chunk_; }

  // Padding follows both.
  void Add(Worker& worker, std::string_view columns, std::string_view states) {
    AppendPaddedRow(rows_, columns, states);
    if (++chunk_.rows == kChunkRows || rows_.size() >= block_bytes_) Flush(worker);
  }

  void Finish(Worker& worker) {
    Flush(worker);
    next_.Finish(worker);
  }

 private:
  void Flush(Worker& worker) {
    if (RowCursors rows(rows_.view()); rows.Next()) {
      aggregates_.Read(rows, chunk_);
      columns_.Unpack(rows.keys());
      columns_.Show(chunk_);
      next_.Consume(worker, chunk_);
    }
    rows_.Clear();
    chunk_.rows = 0;
    worker.Poll();
  }

  const size_t block_bytes_;
  Unpacker columns_;
  StateReader aggregates_;
  Buffer rows_;
  Chunk chunk_;
  ChunkSink& next_;
};

}  // namespace muster::sql

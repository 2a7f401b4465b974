// Each function adds one step of a plan to the engine's graph, and returns where its input goes. `passed` are the
// columns of the input that `next` needs.
#pragma once

#include "exec/kept_rows.h"
#include "exec/scan.h"
#include "ops/hash/int_join_index.h"
#include "sql/run/wiring.h"

namespace muster::sql {

// steps/rows.cc. With `skips`, a row with a bad value is counted and left out.
ChunkSink& AddCompute(const Wiring& wiring, const ComputeStep& step, const Exprs& passed, bool skips, ChunkSink& next);
ChunkSink& AddNullPadding(const Wiring& wiring, const Exprs& nulls, const Exprs& passed, ChunkSink& next);
ChunkSink& AddUnnest(const Wiring& wiring, const UnnestStep& step, const Exprs& passed, ChunkSink& next);
void AddSeries(const Wiring& wiring, const SeriesStep& step, ChunkSink& next);
void AddStored(const Wiring& wiring, const StoredRows& rows, const Exprs& columns, ChunkSink& next);

// steps/filter.cc
ChunkSink& AddFilter(const Wiring& wiring, const Expr* condition, const Exprs& passed, bool skips, ChunkSink& next);

// steps/aggregate.cc
ChunkSink& AddAggregate(const Wiring& wiring, const AggregateStep& step, ChunkSink& next);

// steps/window.cc
ChunkSink& AddWindow(const Wiring& wiring, const WindowStep& step, const Exprs& passed, ChunkSink& next);

// steps/sliding_window.cc
ChunkSink& AddSlidingWindow(const Wiring& wiring, const WindowStep& step, const Exprs& passed, ChunkSink& next);

// steps/rank_filter.cc. Goes before a window of which only the top rows are used.
ChunkSink& AddRankFilter(const Wiring& wiring, const WindowStep& step, const Exprs& passed, ChunkSink& next);

// steps/join.cc. Collective. `right` holds all of that side, with its keys, and is emptied.
struct RightKeys {
  bool none = false;
  IntRange range;  // If a key is one whole number.
};
ChunkSink& AddJoin(const Wiring& wiring, const HashJoinStep& step, const Exprs& passed, KeptRows& right,
                   const Exprs& right_columns, RightKeys& keys, ChunkSink& next);

// steps/scan.cc. Collective. One scan of `inputs` serves all `readers`. It ends at `*end` if there is one; see
// PrefixFormat.
struct ScanReader {
  const ScanStep* step;
  Exprs needs;
  Exprs conditions;                                      // That its rows must meet to be used.
  std::vector<std::pair<const Expr*, RightKeys>> joins;  // Likewise: a key, and what it can match.
  ChunkSink* next;
};
void AddScan(const Wiring& wiring, Job& job, const Plan& plan, Source& source, size_t inputs,
             std::vector<ScanReader> readers, const std::shared_ptr<const std::atomic<uint64_t>>& end,
             Scan::Speculation* speculation);

}  // namespace muster::sql

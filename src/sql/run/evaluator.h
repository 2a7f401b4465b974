#pragma once

#include "sql/plan/program.h"
#include "sql/run/wiring.h"

namespace muster::sql {

// A Program in a step. A bad value ends the query or, with `skips`, marks its row to be left out.
class Evaluator {
 public:
  Evaluator(const Wiring& wiring, const Exprs& results, bool skips)
      : program_(results, wiring.cluster().sizing().worker_bytes,
                 std::clamp<size_t>(wiring.cluster().sizing().block_bytes / sizeof(Int), 128, kChunkRows)),
        skips_(skips),
        pending_error_(wiring.pending_error) {}

  // As Program::Run, but 0 from the time that an error is pending.
  size_t Run(Worker& worker, Chunk& chunk, size_t first) {
    if (failed_) return 0;
    try {
      if (skips_) skipped_.fill(0);
      const size_t rows = program_.Run(chunk, first, skips_ ? skipped_.data() : nullptr);
      if (skips_) worker.counters().skipped += std::count(skipped_.data(), skipped_.data() + rows, 1);
      return rows;
    } catch (const BadValue& bad) {
      if (chunk.offsets != nullptr) chunk.input.Fail(chunk.offsets[first + bad.row], bad.cause);
      pending_error_.Set(bad.cause);
      failed_ = true;
      return 0;
    }
  }

  Program& program() { return program_; }
  bool skips() const { return skips_; }
  uint8_t skipped(size_t row) const { return skipped_[row]; }

 private:
  Program program_;
  const bool skips_;
  std::array<uint8_t, kChunkRows> skipped_{};
  PendingError& pending_error_;
  bool failed_ = false;
};

}  // namespace muster::sql

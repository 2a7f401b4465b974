// The steps that take one row at a time.
#include "sql/list.h"
#include "sql/program.h"
#include "sql/steps.h"

namespace muster::sql {
namespace {

template <class T>
std::vector<T> Joined(std::vector<T> first, const std::vector<T>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class ComputeLane {
 public:
  ComputeLane(const Wiring& wiring, const ComputeStep& step, const Exprs& passed, bool skips, ChunkSink* next)
      : results_(step.results),
        filters_(step.filter != nullptr),
        skips_(skips),
        program_(filters_ ? Exprs{step.filter} : step.values),
        picker_(filters_ || skips ? Joined(passed, results_) : Exprs()),
        picked_(filters_ || skips ? wiring.slots : 0),
        pending_error_(wiring.pending_error),
        next_(*next) {}

  void Consume(Worker& worker, Chunk& chunk) {
    if (failed_ || !Evaluate(chunk)) return;
    for (size_t i = 0; i < results_.size(); ++i) chunk.columns[results_[i]->slot] = program_.result(i);
    const size_t kept = filters_ || skips_ ? ChooseRows(worker, chunk.rows) : chunk.rows;
    if (kept == chunk.rows) return next_.Consume(worker, chunk);
    if (kept == 0) return;
    picker_.Pick(chunk, kept, picked_);
    next_.Consume(worker, picked_);
  }
  void Finish(Worker& worker) { next_.Finish(worker); }

 private:
  bool Evaluate(const Chunk& chunk) {
    try {
      if (skips_) skipped_.fill(0);
      program_.Run(chunk, skips_ ? skipped_.data() : nullptr);
    } catch (const BadValue& bad) {
      if (chunk.offsets != nullptr) throw InputError(chunk.input, chunk.offsets[bad.row], bad.cause);
      pending_error_.Set(bad.cause);
      failed_ = true;
    }
    return !failed_;
  }

  size_t ChooseRows(Worker& worker, size_t rows) {
    if (skips_) worker.counters().skipped += std::count(skipped_.begin(), skipped_.end(), 1);
    uint16_t* const picks = picker_.picks();
    const Vector condition = filters_ ? program_.result(0) : Vector();
    size_t kept = 0;
    for (size_t row = 0; row < rows; ++row) {
      picks[kept] = static_cast<uint16_t>(row);
      kept += (filters_ ? condition.present[row] & condition.as<Int>()[row] : 1) & ~skipped_[row];
    }
    return kept;
  }

  const Exprs results_;
  const bool filters_;
  const bool skips_;
  Program program_;
  Picker picker_;
  Chunk picked_;
  std::array<uint8_t, kChunkRows> skipped_{};
  PendingError& pending_error_;
  bool failed_ = false;
  ChunkSink& next_;
};

class UnnestLane {
 public:
  UnnestLane(const Wiring& wiring, const UnnestStep& step, const Exprs& passed, ChunkSink* next)
      : list_(step.list),
        picker_(passed),
        items_(step.item->type),
        ordinals_(Type::kInt),
        out_(wiring.slots),
        next_(*next) {
    out_.columns[step.item->slot] = items_.view();
    out_.columns[step.ordinal->slot] = ordinals_.view();
  }

  void Consume(Worker& worker, const Chunk& chunk) {
    const Vector lists = chunk.columns[list_->slot];
    size_t count = 0;
    const auto flush = [&] {
      picker_.Pick(chunk, std::exchange(count, 0), out_);
      next_.Consume(worker, out_);
      worker.Checkpoint();
    };
    for (size_t row = 0; row < chunk.rows; ++row) {
      if (lists.present[row] == 0) continue;
      Items items(list_->type, lists.as<Text>()[row]);
      for (Int ordinal = 1; const std::optional<Text> item = items.Next(); ++ordinal) {
        items_.Set(count, *item);
        ordinals_.Set(count, ordinal);
        picker_.picks()[count] = static_cast<uint16_t>(row);
        if (++count == kChunkRows) flush();
      }
    }
    if (count > 0) flush();
  }
  void Finish(Worker& worker) { next_.Finish(worker); }

 private:
  const Expr* const list_;
  Picker picker_;
  VectorStore items_;
  VectorStore ordinals_;
  Chunk out_;
  ChunkSink& next_;
};

}  // namespace

ChunkSink& AddCompute(const Wiring& wiring, const ComputeStep& step, const Exprs& passed, bool skips, ChunkSink& next) {
  if (step.filter == nullptr && step.results.empty()) return next;
  return wiring.AddChunkSink<ComputeLane>(step, passed, skips, &next);
}

ChunkSink& AddUnnest(const Wiring& wiring, const UnnestStep& step, const Exprs& passed, ChunkSink& next) {
  return wiring.AddChunkSink<UnnestLane>(step, passed, &next);
}

}  // namespace muster::sql

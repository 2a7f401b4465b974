// The steps that take one row at a time.
#include "sql/plan/program.h"
#include "sql/run/steps.h"
#include "sql/values/list.h"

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
        picker_(Joined(passed, results_)),
        picked_(wiring.slots),
        pending_error_(wiring.pending_error),
        next_(*next) {}

  void Consume(Worker& worker, Chunk& chunk) {
    for (size_t first = 0, last = 0; first < chunk.rows && !failed_; first = last) {
      last = Evaluate(chunk, first);
      if (failed_) return;
      for (size_t i = 0; i < results_.size(); ++i) chunk.columns[results_[i]->slot] = program_.result(i);
      const bool chooses = filters_ || skips_ || last - first < chunk.rows;
      const size_t kept = chooses ? ChooseRows(worker, first, last) : chunk.rows;
      if (kept == chunk.rows) return next_.Consume(worker, chunk);
      if (kept == 0) continue;
      picker_.Pick(chunk, kept, picked_);
      next_.Consume(worker, picked_);
    }
  }
  void Finish(Worker& worker) { next_.Finish(worker); }

 private:
  size_t Evaluate(const Chunk& chunk, size_t first) {
    try {
      if (skips_) skipped_.fill(0);
      return program_.Run(chunk, first, skips_ ? skipped_.data() : nullptr);
    } catch (const BadValue& bad) {
      if (chunk.offsets != nullptr) throw InputError(chunk.input, chunk.offsets[bad.row], bad.cause);
      pending_error_.Set(bad.cause);
      failed_ = true;
      return first;
    }
  }

  size_t ChooseRows(Worker& worker, size_t first, size_t last) {
    if (skips_) worker.counters().skipped += std::count(&skipped_[first], skipped_.data() + last, 1);
    uint16_t* const picks = picker_.picks();
    const Vector condition = filters_ ? program_.result(0) : Vector();
    size_t kept = 0;
    for (size_t row = first; row < last; ++row) {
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
        if (item == kNullItem) items_.present()[count] = 0;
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

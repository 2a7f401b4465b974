// The steps that take one row at a time.
#include "columns/nested.h"
#include "formats/json/json_items.h"
#include "sql/run/evaluator.h"
#include "sql/run/steps.h"

namespace muster::sql {
namespace {

class ComputeLane {
 public:
  ComputeLane(const Wiring& wiring, const ComputeStep& step, const Exprs& passed, bool skips, ChunkSink* next)
      : results_(step.results),
        makes_text_(std::ranges::any_of(results_, [](const Expr* one) { return CellOf(one->type) == Cell::kText; })),
        evaluator_(wiring, step.values, skips),
        passed_(SelectionOf(passed)),
        computed_(SelectionOf(results_)),
        divider_(DividerOf(wiring, Joined(passed, results_))),
        next_(*next) {}

  void Consume(Worker& worker, Chunk& chunk) {
    for (size_t first = 0, rows = 0; first < chunk.rows; first += rows) {
      rows = evaluator_.Run(worker, chunk, first);
      if (rows == 0) return;
      for (size_t i = 0; i < results_.size(); ++i) chunk.columns[results_[i]->slot] = evaluator_.program().result(i);
      const size_t kept = evaluator_.skips() || rows < chunk.rows ? ChooseRows(first, rows) : chunk.rows;
      if (kept == chunk.rows) return Pass(worker, chunk);
      if (kept == 0) continue;
      chosen_.columns.resize(chunk.columns.size());
      computed_.Apply(chunk, kept, chosen_);
      passed_.Apply(chunk, kept, chosen_);
      Pass(worker, chosen_);
    }
  }
  void Finish(Worker& worker) { next_.Finish(worker); }

 private:
  void Pass(Worker& worker, Chunk& chunk) {
    makes_text_ ? divider_.Pass(worker, chunk, next_) : next_.Consume(worker, chunk);
  }

  // The results count their rows from `first`.
  size_t ChooseRows(size_t first, size_t rows) {
    uint32_t* const chosen = passed_.List(rows);
    size_t kept = 0;
    for (size_t row = 0; row < rows; ++row) {
      chosen[kept] = first + row;
      kept += 1 - evaluator_.skipped(row);
    }
    std::transform(chosen, chosen + kept, computed_.List(kept), [first](uint32_t row) { return row - first; });
    return kept;
  }

  const Exprs results_;
  const bool makes_text_;
  Evaluator evaluator_;
  Selection passed_;
  Selection computed_;
  ChunkDivider divider_;
  Chunk chosen_{0};
  ChunkSink& next_;
};

class UnnestLane {
 public:
  UnnestLane(const Wiring& wiring, const UnnestStep& step, const Exprs& passed, ChunkSink* next)
      : list_(step.list),
        keeps_empty_(step.keeps_empty),
        passed_(SelectionOf(passed)),
        divider_(DividerOf(wiring, Joined(passed, {step.item, step.ordinal}))),
        items_(step.item->type, kChunkRows),
        ordinals_(Type::kInt, kChunkRows),
        out_(wiring.slots),
        next_(*next) {
    out_.columns[step.item->slot] = items_.view();
    out_.columns[step.ordinal->slot] = ordinals_.view();
  }

  void Consume(Worker& worker, Chunk& chunk) {
    const Vector lists = Flat(chunk, list_);
    uint32_t* const rows = passed_.List(kChunkRows);
    size_t count = 0;
    const auto flush = [&] {
      passed_.Apply(chunk, std::exchange(count, 0), out_);
      divider_.Pass(worker, out_, next_);
      items_.arena().Clear();
      worker.Poll();
    };
    for (size_t row = 0; row < chunk.rows; ++row) {
      Int ordinal = 0;
      const auto add = [&](const Scalar& item, bool is_item = true) {
        items_.SetScalar(count, item);
        ordinals_.SetScalar(count, is_item ? Scalar::Of(++ordinal) : Scalar());
        rows[count] = row;
        if (++count == kChunkRows) flush();
      };
      const Text list = lists.present[row] != 0 ? lists.as<Text>()[row] : Text();
      if (list_->type == Type::kJson) {
        for (JsonItems items(list); const std::optional<Text> item = items.Next();) add(Scalar::Of(*item));
      } else {
        for (Items items(list_->type, list, items_.arena()); !items.done();) add(items.Next());
      }
      if (ordinal == 0 && keeps_empty_) add({}, false);
    }
    if (count > 0) flush();
  }
  void Finish(Worker& worker) { next_.Finish(worker); }

 private:
  const Expr* const list_;
  const bool keeps_empty_;
  Selection passed_;
  ChunkDivider divider_;
  Column items_;
  Column ordinals_;
  Chunk out_;
  ChunkSink& next_;
};

// Has a chunk of its own, since another reader of the input may have real values for the same columns.
class NullPaddingLane {
 public:
  NullPaddingLane(const Wiring& wiring, Exprs nulls, Exprs passed, ChunkSink* next)
      : passed_(std::move(passed)), nulls_(std::move(nulls)), out_(wiring.slots), next_(*next) {}

  void Consume(Worker& worker, Chunk& chunk) {
    static constexpr std::array<Huge, 2> kZeros{};
    for (const Expr* column : passed_) out_.columns[column->slot] = chunk.columns[column->slot];
    for (const Expr* column : nulls_)
      out_.columns[column->slot] = Vector::Constant(kZeros.data(), reinterpret_cast<const uint8_t*>(kZeros.data()));
    out_.rows = chunk.rows;
    next_.Consume(worker, out_);
  }
  void Finish(Worker& worker) { next_.Finish(worker); }

 private:
  const Exprs passed_;
  const Exprs nulls_;
  Chunk out_;
  ChunkSink& next_;
};

}  // namespace

ChunkSink& AddNullPadding(const Wiring& wiring, const Exprs& nulls, const Exprs& passed, ChunkSink& next) {
  return nulls.empty() ? next : wiring.AddChunkSink<NullPaddingLane>(nulls, passed, &next);
}

ChunkSink& AddCompute(const Wiring& wiring, const ComputeStep& step, const Exprs& passed, bool skips, ChunkSink& next) {
  if (step.results.empty()) return next;
  return wiring.AddChunkSink<ComputeLane>(step, passed, skips, &next);
}

void AddSeries(const Wiring& wiring, const SeriesStep& step, ChunkSink& next) {
  wiring.graph.Add<Produce>([&next, step, slots = wiring.slots, workers = wiring.cluster().workers()](Worker& worker) {
    const PhaseScope phase(worker.recorder(), Phase::kCompute);
    Chunk chunk(slots);
    Column positions(Type::kInt, kChunkRows);
    chunk.columns[step.position->slot] = positions.view();
    for (uint64_t first = worker.id() * kChunkRows; first < step.count; first += workers * kChunkRows) {
      chunk.rows = std::min<uint64_t>(step.count - first, kChunkRows);
      for (size_t row = 0; row < chunk.rows; ++row) positions.Set(row, static_cast<Int>(first + row));
      next.Consume(worker, chunk);
      worker.Poll();
    }
    next.Finish(worker);
  });
}

void AddStored(const Wiring& wiring, const StoredRows& rows, const Exprs& columns, ChunkSink& next) {
  wiring.graph.Add<Produce>([&rows, &unpacking = AddUnpacking(wiring, {}, columns, next)](Worker& worker) {
    const PhaseScope phase(worker.recorder(), Phase::kCompute);
    if (rows.kept)
      (*rows.kept)[worker].ForEachBlock(worker, [&](std::string_view block) { unpacking.Consume(worker, block); });
    unpacking.Finish(worker);
  });
}

ChunkSink& AddUnnest(const Wiring& wiring, const UnnestStep& step, const Exprs& passed, ChunkSink& next) {
  return wiring.AddChunkSink<UnnestLane>(step, passed, &next);
}

}  // namespace muster::sql

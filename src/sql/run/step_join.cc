// Joins. If every rank can hold the right side, its threads share one index of that and the left streams past it.
// Otherwise both sides go through ops/join.h, but a Bloom filter of the right's keys first stops most left rows that
// have no match, before they are packed, sent or spilled.
#include "base/units.h"
#include "cluster/collectives.h"
#include "ops/hash/join_index.h"
#include "ops/join.h"
#include "sql/run/steps.h"

namespace muster::sql {
namespace {

class ProbeLane {
 public:
  ProbeLane(const Wiring& wiring, const HashJoinStep* step, const Exprs& passed, const JoinIndex* index,
            const Exprs& right_columns, ChunkSink* next)
      : kind_(step->kind),
        index_(*index),
        key_(KeyFields(step->left_keys)),
        names_(step->left_keys.empty() ? KeyNames() : NamesOfKeys("the join on", step->left_keys)),
        most_rows_(std::clamp<size_t>(32 * kChunkRows / (right_columns.size() + 1), 1, kChunkRows)),
        sample_(wiring.cluster()),
        left_(SelectionOf(passed)),
        right_(CarriedFields(right_columns)),
        divider_(DividerOf(wiring, Joined(passed, right_columns))),
        out_(wiring.slots),
        next_(*next) {}

  void Consume(Worker& worker, Chunk& chunk) {
    std::array<const char*, kChunkRows> found;   // NOLINT(cppcoreguidelines-pro-type-member-init)
    std::array<const char*, kChunkRows> values;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    const PackedRows keys(key_, chunk);
    index_.FindAll(keys.all(), found.data());  // The index has no key with a null.
    SampleKeys(chunk, keys);
    const char* const unmatched = kind_ == JoinKind::kLeft ? right_.nulls().data() : nullptr;
    const bool repeats = kind_ != JoinKind::kSemi && index_.has_repeated_keys();
    uint32_t* const rows = left_.List(most_rows_);
    size_t count = 0;
    const auto add = [&, most = most_rows_](size_t row, const char* value) {
      rows[count] = row;
      values[count] = value;
      count += value != nullptr ? 1 : 0;
      if (count == most) Flush(worker, chunk, {values.data(), std::exchange(count, 0)});
    };
    for (size_t row = 0, end = chunk.rows; row < end; ++row) {
      const char* value = found[row];
      add(row, value != nullptr ? value : unmatched);
      if (!repeats || value == nullptr) continue;
      for (value = index_.Next(value, keys[row]); value != nullptr; value = index_.Next(value, keys[row]))
        add(row, value);
    }
    if (count > 0) Flush(worker, chunk, {values.data(), count});
  }

  void Finish(Worker& worker) {
    sample_.Report(worker, names_, true);
    next_.Finish(worker);
  }

 private:
  void SampleKeys(const Chunk& chunk, const PackedRows& keys) {
    const auto has_null = [&](size_t first, size_t rows) {
      return std::ranges::any_of(key_, [&](const PackedField& field) {
        return chunk.columns[field.slot].From(first, field.type).HasNull(rows);
      });
    };
    if (!has_null(0, chunk.rows)) return sample_.AddAll(keys.all());
    for (size_t row = 0; row < chunk.rows; ++row) {
      if (!has_null(row, 1)) sample_.Add(keys[row]);
    }
  }

  void Flush(Worker& worker, const Chunk& chunk, std::span<const char*> values) {
    left_.Apply(chunk, values.size(), out_);
    right_.Unpack(values);
    right_.Show(out_);
    divider_.Pass(worker, out_, next_);
    worker.Checkpoint();
  }

  const JoinKind kind_;
  const JoinIndex& index_;
  const PackedFields key_;
  const KeyNames names_;
  const size_t most_rows_;
  KeySample sample_;
  Selection left_;
  Unpacker right_;
  ChunkDivider divider_;
  Chunk out_;
  ChunkSink& next_;
};

// Makes each pair a row: the left's value is its key, and the right's its value.
class PairRows final : public Join::Consumer {
 public:
  PairRows(const Cluster& cluster, const Exprs& right_columns, RowSink& next)
      : right_(CarriedFields(right_columns)), out_(cluster.threads(), cluster, next) {}

  void Take(Worker& worker, Row left, std::optional<std::string_view> right) override {
    AppendPaddedRow(out_[worker].block(), left.value(), right.value_or(right_.nulls()));
    out_[worker].FlushIfFull(worker);
  }
  void Finish(Worker& worker) override { out_[worker].Finish(worker); }

 private:
  const Unpacker right_;
  PerWorker<RowWriter> out_;
};

// The right side of a join, while its method is chosen. Every call is collective.
class RightSide {
 public:
  RightSide(Runtime runtime, KeptRows& rows) : runtime_(runtime), cluster_(runtime.cluster), rows_(rows) {
    JoinIndex::Size mine;
    ForEachBlock([&](std::string_view block) { mine.Add(block); });
    size_ = {Total(mine.rows), Total(mine.bytes)};
  }

  // Null unless every rank can index all ranks' rows, which are then freed.
  std::unique_ptr<JoinIndex> IndexEverywhere() {
    constexpr uint64_t kLargestCopied = 64 * kMiB;
    const uint64_t most_bytes = cluster_.ranks() == 1 ? cluster_.budget().limit() / 8
                                                      : std::min(cluster_.sizing().worker_bytes / 32, kLargestCopied);
    auto index = std::make_unique<JoinIndex>(cluster_);
    if (size_.bytes > most_bytes || Total(index->TryReserve(size_) ? 0 : 1) > 0) return nullptr;
    std::vector<std::string> others;
    if (cluster_.ranks() > 1) {
      Buffer mine;
      ForEachBlock([&](std::string_view block) { mine.Append(block); });
      others = Share(mine.view());
      others[cluster_.rank()].clear();
    }
    Graph graph(runtime_);
    graph.Add<Produce>([&](Worker& worker) {
      const PhaseScope phase(worker.recorder(), Phase::kReduce);
      rows_[worker].Drain(worker, [&](std::string_view block) { index->Add(block); });
      for (size_t rank = worker.thread(); rank < others.size(); rank += cluster_.threads())
        index->Add(Buffer(std::exchange(others[rank], {})).view());
    });
    graph.Run();
    return index;
  }

  // Null if one that the budget allows would let most keys pass.
  std::unique_ptr<BloomFilter> FilterOfKeys() {
    const uint64_t bytes = std::min(2 * size_.rows, cluster_.sizing().open_parcel_bytes / cluster_.ranks());
    if (bytes < size_.rows / 2) return nullptr;
    auto filter = std::make_unique<BloomFilter>(bytes / sizeof(uint64_t) + 1);
    ForEachBlock([&](std::string_view block) {
      for (const Row row : Rows(block)) filter->Add(row.key());
    });
    for (const std::string& theirs : Share(filter->bytes())) filter->Merge(theirs);
    return filter;
  }

 private:
  Worker& worker() { return cluster_.worker(0); }
  uint64_t Total(uint64_t mine) { return AllSum(cluster_.network(), worker(), {mine}).front(); }

  std::vector<std::string> Share(std::string_view mine) {
    worker().counters().shuffled_bytes += mine.size() * (cluster_.ranks() - 1);
    return AllGather(cluster_.network(), worker(), mine);
  }

  void ForEachBlock(FunctionRef<void(std::string_view)> visit) {
    const PhaseScope phase(worker().recorder(), Phase::kReduce);
    for (int thread = 0; thread < cluster_.threads(); ++thread)
      rows_[cluster_.worker(thread)].ForEachBlock(worker(), visit);
  }

  Runtime runtime_;
  Cluster& cluster_;
  KeptRows& rows_;
  JoinIndex::Size size_;
};

}  // namespace

ChunkSink& AddJoin(const Wiring& wiring, const HashJoinStep& step, const Exprs& passed, KeptRows& right,
                   const Exprs& right_columns, ChunkSink& next) {
  Graph& graph = wiring.graph;
  RightSide side(wiring.runtime(), right);
  if (const auto& index = graph.Add<std::unique_ptr<JoinIndex>>(side.IndexEverywhere()))
    return wiring.AddChunkSink<ProbeLane>(&step, passed, index.get(), right_columns, &next);

  const auto& filter = graph.Add<std::unique_ptr<BloomFilter>>(side.FilterOfKeys());
  auto& pairs = graph.Add<PairRows>(wiring.cluster(), right_columns,
                                    AddUnpacking(wiring, CarriedFields(passed), right_columns, next));
  auto& join = graph.Add<Join>(wiring.runtime(), step.kind, pairs, NamesOfKeys("the join on", step.left_keys));
  AddReplay(graph, right, join.right());
  const auto unmatched = step.kind == JoinKind::kLeft ? RowForm::NullKeys::kEmpty : RowForm::NullKeys::kDropped;
  return AddPacking(wiring, {Ascending(step.left_keys), passed, unmatched, filter.get()}, join.left());
}

}  // namespace muster::sql

// Joins. If every rank can hold the right side, its threads share one index of that and the left streams past it.
// Otherwise both sides go through ops/join.h, but a Bloom filter of the right's keys first stops most left rows that
// have no match, before they are packed, sent or spilled.
#include "ops/join.h"

#include "base/units.h"
#include "cluster/collectives.h"
#include "columns/packed_value.h"
#include "ops/hash/int_join_index.h"
#include "sql/run/steps.h"

namespace muster::sql {
namespace {

bool HasOneIntKey(const HashJoinStep& step) {
  return step.left_keys.size() == 1 && CellOf(step.left_keys[0]->type) == Cell::kInt;
}

template <class Index>
class ProbeLane {
 public:
  ProbeLane(const Wiring& wiring, const HashJoinStep* step, const Exprs& passed, const Index* index,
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

  void Consume(Worker& worker, Chunk& chunk) { Probe(worker, chunk, index_); }

  void Finish(Worker& worker) {
    sample_.Report(worker, names_, true);
    next_.Finish(worker);
  }

 private:
  using Values = std::array<const char*, kChunkRows>;

  bool repeats() const { return kind_ != JoinKind::kSemi && index_.has_repeated_keys(); }

  void Probe(Worker& worker, Chunk& chunk, const JoinIndex& index) {
    Values found;
    const PackedRows keys(key_, chunk);
    index.FindAll(keys.all(), found.data());  // The index has no key with a null.
    SampleKeys(chunk, [&](size_t row) { return keys[row]; });
    Pair(worker, chunk, found, [&](const char* value, size_t row) { return index.Next(value, keys[row]); });
  }

  void Probe(Worker& worker, Chunk& chunk, const IntJoinIndex& index) {
    const Vector keys = chunk.columns[key_[0].slot];
    std::array<char, 2 * sizeof(Int)> packed{};
    SampleKeys(chunk, [&](size_t row) {
      return Text(packed.data(), packing::PackInt(packed.data(), Scalar::At(keys, row, Type::kInt).as<Int>(), 0));
    });
    Values values;
    uint32_t* const rows = left_.List(kChunkRows);
    const size_t count = index.FindAll(keys, chunk.rows, rows, values.data());
    if (!repeats() && count <= most_rows_ && (kind_ != JoinKind::kLeft || count == chunk.rows))
      return Flush(worker, chunk, {values.data(), count});
    Values found{};
    for (size_t i = 0; i < count; ++i) found[rows[i]] = values[i];
    Pair(worker, chunk, found, [&](const char* value, size_t /*row*/) { return index.Next(value); });
  }

  // `found` has the first match of each row.
  template <class Next>
  void Pair(Worker& worker, const Chunk& chunk, const Values& found, Next next) {
    Values values;
    const char* const unmatched = kind_ == JoinKind::kLeft ? right_.nulls().data() : nullptr;
    uint32_t* const rows = left_.List(most_rows_);
    size_t count = 0;
    const auto add = [&, most = most_rows_](size_t row, const char* value) {
      rows[count] = row;
      values[count] = value;
      count += value != nullptr ? 1 : 0;
      if (count == most) Flush(worker, chunk, {values.data(), std::exchange(count, 0)});
    };
    const bool has_more = repeats();
    for (size_t row = 0, end = chunk.rows; row < end; ++row) {
      const char* value = found[row];
      add(row, value != nullptr ? value : unmatched);
      if (!has_more || value == nullptr) continue;
      for (value = next(value, row); value != nullptr; value = next(value, row)) add(row, value);
    }
    Flush(worker, chunk, {values.data(), count});
  }

  template <class KeyAt>
  void SampleKeys(const Chunk& chunk, KeyAt key_at) {
    const auto has_null = [&](size_t first, size_t rows) {
      return std::ranges::any_of(key_, [&](const PackedField& field) {
        return chunk.columns[field.slot].From(first, field.type).HasNull(rows);
      });
    };
    if (!has_null(0, chunk.rows)) return sample_.AddAll(chunk.rows, key_at);
    for (size_t row = 0; row < chunk.rows; ++row) {
      if (!has_null(row, 1)) sample_.Add(key_at(row));
    }
  }

  void Flush(Worker& worker, const Chunk& chunk, std::span<const char*> values) {
    if (values.empty()) return;
    left_.Apply(chunk, values.size(), out_);
    right_.Unpack(values);
    right_.Show(out_);
    divider_.Pass(worker, out_, next_);
    worker.Poll();
  }

  const JoinKind kind_;
  const Index& index_;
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
  RightSide(Runtime runtime, KeptRows& rows, bool has_int_keys)
      : runtime_(runtime), cluster_(runtime.cluster), rows_(rows) {
    struct {
      JoinIndex::Size size;
      IntRange keys;
    } part;
    ForEachBlock([&](std::string_view block) {
      if (!has_int_keys) return part.size.Add(block);
      for (const Row row : Rows(block)) {
        const Int key = IntJoinIndex::KeyOf(row);
        part.keys.Add({key, key});
        ++part.size.rows;
      }
      part.size.bytes += block.size();
    });
    for (const std::string& theirs : AllGather(cluster_.network(), worker(), BytesOf(part))) {
      part = Load<decltype(part)>(theirs.data());
      size_ = {size_.rows + part.size.rows, size_.bytes + part.size.bytes};
      keys_.Add(part.keys);
    }
  }

  RightKeys keys() const { return {size_.rows == 0, keys_}; }

  // Null unless every rank can index all ranks' rows, which are then freed.
  template <class Index, class... More>
  std::unique_ptr<Index> IndexEverywhere(More... more) {
    constexpr uint64_t kLargestCopied = 64 * kMiB;
    const uint64_t most_bytes = cluster_.ranks() == 1 ? cluster_.budget().limit() / 8
                                                      : std::min(cluster_.sizing().worker_bytes / 32, kLargestCopied);
    auto index = std::make_unique<Index>(cluster_);
    if (size_.bytes > most_bytes || Total(index->TryReserve(size_, more...) ? 0 : 1) > 0) return nullptr;
    std::vector<std::string> others;
    if (cluster_.ranks() > 1) {
      Buffer mine;
      ForEachBlock([&](std::string_view block) { mine.Append(block); });
      others = Share(mine.view());
      others[cluster_.rank()].clear();
    }
    if constexpr (std::is_same_v<Index, IntJoinIndex>) {
      ForEachBlock([&](std::string_view block) { index->Announce(block); });
      for (const std::string& theirs : others) index->Announce(Buffer(theirs).view());
      index->EndAnnouncing();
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
  IntRange keys_;
};

}  // namespace

ChunkSink& AddJoin(const Wiring& wiring, const HashJoinStep& step, const Exprs& passed, KeptRows& right,
                   const Exprs& right_columns, RightKeys& keys, ChunkSink& next) {
  Graph& graph = wiring.graph;
  RightSide side(wiring.runtime(), right, HasOneIntKey(step));
  keys = side.keys();
  const auto add_probe = [&]<class Index>(std::unique_ptr<Index> index) -> ChunkSink& {
    graph.SkipInput();
    const Index* const kept = graph.Add<std::unique_ptr<Index>>(std::move(index)).get();
    return wiring.AddChunkSink<ProbeLane<Index>>(&step, passed, kept, right_columns, &next);
  };
  // Left rows that a run with less memory has saved need the join that they were saved for.
  if (!graph.NextInputHasRows()) {
    if (auto index = HasOneIntKey(step) ? side.IndexEverywhere<IntJoinIndex>(keys.range) : nullptr)
      return add_probe(std::move(index));
    if (auto index = side.IndexEverywhere<JoinIndex>()) return add_probe(std::move(index));
  }

  const auto& filter = graph.Add<std::unique_ptr<BloomFilter>>(side.FilterOfKeys());
  auto& pairs = graph.Add<PairRows>(wiring.cluster(), right_columns,
                                    AddUnpacking(wiring, CarriedFields(passed), right_columns, next));
  auto& join = graph.Add<Join>(wiring.runtime(), step.kind, pairs, NamesOfKeys("the join on", step.left_keys));
  AddReplay(graph, right, join.right());
  const auto unmatched = step.kind == JoinKind::kLeft ? RowForm::NullKeys::kEmpty : RowForm::NullKeys::kDropped;
  return AddPacking(wiring, {Ascending(step.left_keys), passed, unmatched, filter.get()}, graph.SaveInput(join.left()));
}

}  // namespace muster::sql

// Joins. If every rank can hold the right side, its threads share one index of that and the left streams past it.
// Otherwise both sides go through ops/join.h.
#include "base/units.h"
#include "cluster/collectives.h"
#include "ops/join.h"
#include "ops/join_index.h"
#include "sql/run/steps.h"

namespace muster::sql {
namespace {

class ProbeLane {
 public:
  ProbeLane(const Wiring& wiring, const JoinStep* step, const Exprs& passed, const JoinIndex* index,
            const Exprs& right_columns, ChunkSink* next)
      : kind_(step->kind),
        index_(*index),
        key_(Ascending(step->left_keys)),
        names_(step->left_keys.empty() ? KeyNames() : NamesOfKeys("the join on", step->left_keys)),
        sample_(wiring.cluster()),
        left_(passed),
        right_(Carried(right_columns)),
        out_(wiring, *next, right_) {}

  void Consume(Worker& worker, const Chunk& chunk) {
    key_.Look(chunk);
    keys_.Clear();
    for (size_t row = 0; row < chunk.rows; ++row) {
      const size_t start = BeginRow(keys_);
      key_.Append(row, keys_);  // The index has no key with a null.
      EndRow(keys_, start, keys_.size());
      if (!key_.HasNull(row)) sample_.Add(keys_.view().substr(start + Row::kHeaderBytes));
    }
    index_.FindAll(keys_.view(), links_);

    const auto flush = [&] {
      left_.Pick(chunk, out_.row(), out_.chunk());
      out_.Flush(worker);
    };
    const auto end_row = [&](size_t row) {
      left_.picks()[out_.row()] = static_cast<uint16_t>(row);
      if (out_.CountRow()) flush();
    };
    for (size_t row = 0; row < chunk.rows; ++row) {
      JoinIndex::Link link = index_.Follow(links_, row);
      if (kind_ == (link == JoinIndex::kNoRow ? JoinKind::kLeft : JoinKind::kSemi)) {
        right_.SetNull(out_.row());
        end_row(row);
        continue;
      }
      for (; link != JoinIndex::kNoRow; link = index_.Next(link)) {
        right_.Unpack(index_.ValueAt(link).data(), out_.row());
        end_row(row);
      }
    }
    flush();
  }

  void Finish(Worker& worker) {
    sample_.Report(worker, names_, true);
    out_.Finish(worker);
  }

 private:
  const JoinKind kind_;
  const JoinIndex& index_;
  Packer key_;
  const KeyNames names_;
  KeySample sample_;
  Buffer keys_;
  Array<JoinIndex::Link> links_;
  Picker left_;
  Unpacker right_;
  ChunkFiller<Unpacker> out_;
};

class PairLane {
 public:
  PairLane(const Wiring& wiring, const Exprs& left_columns, const Exprs& right_columns, ChunkSink* next)
      : left_(Carried(left_columns)), right_(Carried(right_columns)), out_(wiring, *next, left_, right_) {}

  void Take(Worker& worker, Row left, std::optional<std::string_view> right) {
    left_.Unpack(left.value().data(), out_.row());
    if (right) {
      right_.Unpack(right->data(), out_.row());
    } else {
      right_.SetNull(out_.row());
    }
    out_.EndRow(worker);
  }
  void Finish(Worker& worker) { out_.Finish(worker); }

 private:
  Unpacker left_;
  Unpacker right_;
  ChunkFiller<Unpacker, Unpacker> out_;
};

class PairsOfLanes final : public Join::Consumer {
 public:
  explicit PairsOfLanes(Lanes<PairLane>& lanes) : lanes_(lanes) {}
  void Take(Worker& worker, Row left, std::optional<std::string_view> right) override {
    lanes_[worker].Take(worker, left, right);
  }
  void Finish(Worker& worker) override { lanes_.Finish(worker); }

 private:
  Lanes<PairLane>& lanes_;
};

// Collective. Null unless every rank could index all ranks' rows.
std::unique_ptr<JoinIndex> IndexEverywhere(Cluster& cluster, KeptRows& rows) {
  constexpr uint64_t kLargestCopied = 64 * kMiB;
  Worker& worker = cluster.worker(0);
  const PhaseScope phase(worker.recorder(), Phase::kReduce);
  const auto total = [&](uint64_t mine) { return AllSum(cluster.network(), worker, {mine}).front(); };
  const auto for_each_block = [&](FunctionRef<void(std::string_view)> visit) {
    for (int thread = 0; thread < cluster.threads(); ++thread) rows[cluster.worker(thread)].ForEachBlock(worker, visit);
  };
  uint64_t bytes = 0;
  for (int thread = 0; thread < cluster.threads(); ++thread) bytes += rows[cluster.worker(thread)].bytes();
  const uint64_t most_bytes = cluster.ranks() == 1 ? cluster.budget().limit() / 8
                                                   : std::min(cluster.sizing().worker_bytes / 32, kLargestCopied);
  if (total(bytes) > most_bytes) return nullptr;

  auto index = std::make_unique<JoinIndex>(cluster);
  bool fits = true;
  const auto add = [&](std::string_view block) { fits = fits && index->TryAdd(block); };
  if (cluster.ranks() == 1) {
    for_each_block(add);
  } else {
    Buffer mine;
    for_each_block([&](std::string_view block) { mine.Append(block); });
    worker.counters().shuffled_bytes += mine.size() * (cluster.ranks() - 1);
    for (const std::string& theirs : AllGather(cluster.network(), worker, mine.view())) add(theirs);
  }
  return total(fits ? 0 : 1) == 0 ? std::move(index) : nullptr;
}

}  // namespace

ChunkSink& AddJoin(const Wiring& wiring, const JoinStep& step, const Exprs& passed, KeptRows& right,
                   const Exprs& right_columns, ChunkSink& next) {
  Graph& graph = wiring.graph;
  Cluster& cluster = wiring.cluster();
  if (const auto& index = graph.Add<std::unique_ptr<JoinIndex>>(IndexEverywhere(cluster, right))) {
    for (int thread = 0; thread < cluster.threads(); ++thread) right[cluster.worker(thread)].Clear();
    return wiring.AddChunkSink<ProbeLane>(&step, passed, index.get(), right_columns, &next);
  }
  auto& pairs = graph.Add<PairsOfLanes>(wiring.AddLanes<PairLane>(passed, right_columns, &next));
  auto& join = graph.Add<Join>(wiring.runtime(), step.kind, pairs, NamesOfKeys("the join on", step.left_keys));
  AddReplay(graph, right, join.right());
  return AddPacking(wiring, {Ascending(step.left_keys), passed, RowForm::NullKeys::kEmpty}, join.left());
}

}  // namespace muster::sql

// For the first few rows of each partition of a window, as in `WHERE row_number <= 2`. A worker remembers how the best
// rows that it has seen of each partition begin, and drops those that are behind them all before they are sorted.
#include "base/units.h"
#include "ops/hash/hash_table.h"
#include "sql/run/steps.h"

namespace muster::sql {
namespace {

constexpr uint64_t kLargestLeaderTable = 256 * kMiB;

class RankFilterLane {
 public:
  RankFilterLane(const Wiring& wiring, const Exprs& partition, const SortKeys& order, size_t leaders,
                 const Exprs& passed, ChunkSink* next)
      : partition_(KeyFields(partition)),
        order_(FieldsOf(order)),
        leaders_(leaders),
        table_(wiring.cluster(), no_combining_, std::min(kLargestLeaderTable, wiring.cluster().budget().floor())),
        passed_(SelectionOf(passed)),
        out_(wiring.slots),
        next_(*next) {}

  void Consume(Worker& worker, Chunk& chunk) {
    const size_t kept = given_up_ ? chunk.rows : ChooseRows(chunk);
    if (kept == chunk.rows) return next_.Consume(worker, chunk);
    if (kept == 0) return;
    passed_.Apply(chunk, kept, out_);
    next_.Consume(worker, out_);
  }
  void Finish(Worker& worker) { next_.Finish(worker); }

 private:
  // A partition's state is the complements of its least distinct key prefixes, descending; so zeros are behind all.
  size_t ChooseRows(Chunk& chunk) {
    std::array<char*, kChunkRows> states;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    if (!table_.FindOrAdd(PackedRows(partition_, chunk).all(), leaders_ * sizeof(uint64_t), states.data())) {
      given_up_ = kept_ > seen_ / 2;
      seen_ = kept_ = 0;
      table_.Free();
      return chunk.rows;
    }
    const PackedRows keys(order_, chunk);
    const auto word_of = [&](size_t row) { return ~BigEndian(ShortPart<uint64_t>(keys[row].substr(0, 8), 0)); };
    const size_t last = (leaders_ - 1) * sizeof(uint64_t);
    uint32_t* const rows = passed_.List(chunk.rows);
    size_t kept = 0;
    for (size_t row = 0, end = chunk.rows; row < end; ++row) {
      rows[kept] = row;
      kept += word_of(row) >= Load<uint64_t>(states[row] + last) ? 1 : 0;
    }
    for (const uint32_t row : std::span(rows, kept)) AddLeader(states[row], word_of(row));
    seen_ += chunk.rows;
    kept_ += kept;
    return kept;
  }

  void AddLeader(char* state, uint64_t word) const {
    for (const char* const end = state + leaders_ * sizeof word; state < end; state += sizeof word) {
      const auto leader = Load<uint64_t>(state);
      if (word == leader) return;
      Store(state, std::max(word, leader));
      word = std::min(word, leader);
    }
  }

  const PackedFields partition_;
  const PackedFields order_;
  const size_t leaders_;
  const SumCombiner no_combining_{0};
  HashTable table_;
  uint64_t seen_ = 0;  // Since the table was empty.
  uint64_t kept_ = 0;
  bool given_up_ = false;
  Selection passed_;
  Chunk out_;
  ChunkSink& next_;
};

}  // namespace

ChunkSink& AddRankFilter(const Wiring& wiring, const WindowStep& step, const Exprs& passed, ChunkSink& next) {
  if (!step.top) return next;
  const auto [ranking, most] = *step.top;
  // Only row_number tells peers apart. Two keys are enough for a prefix.
  const size_t deciding = ranking == WindowStep::Ranking::kRowNumber ? step.order.size() : step.peers;
  const bool first_fills_it = deciding > 0 && step.order[0].expr->type == Type::kDouble;
  const SortKeys order(step.order.data(), step.order.data() + std::min<size_t>(deciding, first_fills_it ? 1 : 2));
  return wiring.AddChunkSink<RankFilterLane>(step.partition, order, most, passed, &next);
}

}  // namespace muster::sql

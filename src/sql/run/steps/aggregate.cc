// GROUP BY and DISTINCT. A chunk's keys find their groups' states in ops/aggregate.h, and a loop for each aggregate
// updates them. The argument of a DISTINCT aggregate first goes through an aggregate of its own.
#include "ops/aggregate.h"

#include "sql/run/ordered_aggregates.h"
#include "sql/run/steps.h"

namespace muster::sql {
namespace {

class StateLane {
 public:
  // `end` is finished in place of `aggregate`.
  StateLane(const Wiring& wiring, const Exprs& keys, const States* states, const Expr* feed, Aggregate* aggregate,
            RowSink* end)
      : key_(KeyFields(keys)),
        states_(*states),
        feed_(feed),
        aggregate_(*aggregate),
        end_(*end),
        // A table takes that many new keys whatever its limit.
        rows_at_once_(std::min<uint64_t>(states->rows_at_once(),
                                         std::max<uint64_t>(wiring.cluster().budget().floor() / 256, 32))),
        examples_(SelectionOf(keys)) {}

  void Consume(Worker& worker, Chunk& chunk) {
    const PhaseScope phase(worker.recorder(), Phase::kReduce);
    if (TryByEntries(worker, chunk)) return;
    const PackedRows packed(key_, chunk);
    StateWriter writer(states_, feed_, chunk);
    std::array<char*, kChunkRows> found;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    Scratch rest;
    for (size_t first = 0, rows = 0; first < chunk.rows; first += rows) {
      rows = std::min(chunk.rows - first, rows_at_once_);
      const std::span<const std::string_view> keys = packed.all().subspan(first, rows);
      const std::span<char*> states(found.data(), rows);
      if (aggregate_.FindStates(worker, keys, states_.fixed_bytes(), states.data())) {
        writer.Update(first, states);
        if (writer.may_have_tails()) AppendTails(writer, first, keys, states, *rest);
      } else {
        writer.UpdateNew(first, states);
        AppendWholeRows(writer, first, keys, states, *rest);
      }
      if (!rest->empty()) aggregate_.Consume(worker, rest->view());
      rest->Clear();
    }
  }

  void Finish(Worker& worker) {
    if (key_.empty() && worker.id() == 0) {  // Without GROUP BY there is a result even of no rows.
      Buffer row;
      AppendRow(row, {}, std::string(states_.fixed_bytes(), '\0'));
      aggregate_.Consume(worker, row.view());
    }
    end_.Finish(worker);
  }

 private:
  // Where the keys are constants or small dictionaries, only one row of each combination looks for its state.
  bool TryByEntries(Worker& worker, Chunk& chunk) {
    size_t combinations = 1;
    for (const PackedField& field : key_) {
      const Vector values = chunk.columns[field.slot];
      combinations = std::min(combinations * (values.is_constant() ? 1 : values.entries), kChunkRows);
    }
    if (combinations == 0 || combinations > chunk.rows / 2 || chunk.rows > rows_at_once_) return false;
    const size_t rows = chunk.rows;
    std::array<uint32_t, kChunkRows> codes{};
    for (const PackedField& field : key_) {
      const Vector values = chunk.columns[field.slot];
      for (size_t row = 0; !values.is_constant() && row < rows; ++row)
        codes[row] = codes[row] * values.entries + values.selection[row];
    }
    std::array<uint32_t, kChunkRows / 2> places;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    std::fill_n(places.begin(), combinations, UINT32_MAX);
    for (uint32_t row = 0; row < rows; ++row) places[codes[row]] = row;
    uint32_t* const examples = examples_.List(combinations);
    uint32_t count = 0;
    for (uint32_t& place : std::span(places).first(combinations)) {
      if (place != UINT32_MAX) examples[count] = std::exchange(place, count), ++count;
    }
    distinct_.columns.resize(chunk.columns.size());
    examples_.Apply(chunk, count, distinct_);
    const PackedRows packed(key_, distinct_);
    std::array<char*, kChunkRows / 2> found;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    if (!aggregate_.FindStates(worker, packed.all(), states_.fixed_bytes(), found.data())) return false;

    std::array<char*, kChunkRows> states;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (size_t row = 0; row < rows; ++row) states[row] = found[places[codes[row]]];
    StateWriter writer(states_, feed_, chunk);
    writer.Update(0, {states.data(), rows});
    if (!writer.may_have_tails()) return true;
    std::array<std::string_view, kChunkRows> keys;
    for (size_t row = 0; row < rows; ++row) keys[row] = packed[places[codes[row]]];
    Scratch rest;
    AppendTails(writer, 0, {keys.data(), rows}, {states.data(), rows}, *rest);
    if (!rest->empty()) aggregate_.Consume(worker, rest->view());
    return true;
  }

  static void AppendWithTail(const StateWriter& writer, size_t row, std::string_view key, std::string_view slots,
                             Buffer& block) {
    const size_t start = block.size();
    AppendRow(block, key, slots);
    writer.AppendTail(row, block);
    EndRow(block, start, start + Row::kHeaderBytes + key.size());
  }

  void AppendTails(const StateWriter& writer, size_t first, std::span<const std::string_view> keys,
                   std::span<char*> states, Buffer& block) const {
    const std::string zeros(states_.fixed_bytes(), '\0');
    for (size_t i = 0; i < keys.size(); ++i) {
      const Row group = Row::Before(states[i], keys[i].size());
      if (writer.ChangesTail(first + i, group.value())) AppendWithTail(writer, first + i, keys[i], zeros, block);
    }
  }

  void AppendWholeRows(const StateWriter& writer, size_t first, std::span<const std::string_view> keys,
                       std::span<char*> states, Buffer& block) const {
    for (size_t i = 0; i < keys.size(); ++i) {
      const std::string_view slots(states[i], states_.fixed_bytes());
      writer.may_have_tails() ? AppendWithTail(writer, first + i, keys[i], slots, block)
                              : AppendPaddedRow(block, keys[i], slots);
    }
  }

  const PackedFields key_;
  const States& states_;
  const Expr* const feed_;
  Aggregate& aggregate_;
  RowSink& end_;
  const size_t rows_at_once_;
  Selection examples_;
  Chunk distinct_{0};
};

class GroupResultLane {
 public:
  GroupResultLane(const Wiring& wiring, const AggregateStep* step, const States* states, ChunkSink* next)
      : keys_(KeyFields(step->key_results)),
        reader_(*states, wiring.pending_error),
        chunk_(wiring.slots),
        next_(*next) {}

  void Consume(Worker& worker, std::string_view block) {
    for (RowCursors rows(block); rows.Next();) {
      reader_.Read(rows, chunk_);
      keys_.Unpack(rows.keys());
      keys_.Show(chunk_);
      chunk_.rows = rows.size();
      next_.Consume(worker, chunk_);
    }
  }
  void Finish(Worker& worker) { next_.Finish(worker); }

 private:
  Unpacker keys_;
  StateReader reader_;
  Chunk chunk_;
  ChunkSink& next_;
};

Aggregate& AddCombining(const Wiring& wiring, const Combiner& combiner, RowSink& next) {
  auto& aggregate = wiring.graph.Add<Aggregate>(wiring.runtime(), combiner, wiring.graph.NextResultRank(), next);
  wiring.graph.SaveInput(aggregate);
  return aggregate;
}

// Gives `next` each combination of the columns' values once.
ChunkSink& AddDistinct(const Wiring& wiring, const Exprs& columns, ChunkSink& next) {
  const auto& no_states = wiring.graph.Add<States>(std::vector<AggregateCall>());
  Aggregate& distinct = AddCombining(wiring, no_states, AddUnpacking(wiring, KeyFields(columns), {}, next));
  return wiring.AddChunkSink<StateLane>(columns, &no_states, nullptr, &distinct, &distinct);
}

}  // namespace

ChunkSink& AddAggregate(const Wiring& wiring, const AggregateStep& step, ChunkSink& next) {
  const auto& states = wiring.graph.Add<States>(step.calls);
  std::vector<ChunkSink*> inputs;
  RowSink& groups = std::ranges::any_of(step.calls, &AggregateCall::needs_sorting)
                        ? AddOrderedAggregates(wiring, step, states, next, inputs)
                        : wiring.AddRowSink<GroupResultLane>(&step, &states, &next);
  const Exprs feeds = states.feeds();
  Aggregate& aggregate = AddCombining(wiring, states, groups);
  RowSink& funnel = wiring.graph.Add<RowFunnel>(wiring.cluster(), feeds.size(), aggregate);
  for (const Expr* feed : feeds) {
    ChunkSink& updating = wiring.AddChunkSink<StateLane>(step.keys, &states, feed, &aggregate, &funnel);
    inputs.push_back(feed == nullptr ? &updating : &AddDistinct(wiring, Joined(step.keys, {feed}), updating));
  }
  return AddFanOut(wiring, std::move(inputs));
}

}  // namespace muster::sql

// GROUP BY and DISTINCT. Rows become states, which ops/aggregate.h combines. The argument of a DISTINCT aggregate first
// goes through an aggregate of its own. If any call needs its values in order, each group's state and those values
// then meet in ops/group.h: the state under the tag 0, and the values of call i under the tag i + 1.
#include <fmt/format.h>

#include "base/units.h"
#include "ops/aggregate.h"
#include "ops/group.h"
#include "sql/run/states.h"
#include "sql/run/steps.h"

namespace muster::sql {
namespace {

using Tag = uint32_t;

// What orders the values of a call that needs sorting. The value itself comes last.
SortKeys ValueOrder(const AggregateCall& call) {
  SortKeys keys = call.kind == AggregateCall::Kind::kStringAgg ? call.order : SortKeys();
  keys.push_back({call.arg});
  return keys;
}

class StateLane {
 public:
  StateLane(const Wiring& wiring, const Exprs& keys, const States* states, const Expr* feed, RowSink* next)
      : states_(*states),
        ungrouped_(keys.empty()),
        key_(Ascending(keys)),
        writer_(*states, feed),
        out_(wiring.cluster(), *next) {}

  void Consume(Worker& worker, const Chunk& chunk) {
    key_.Look(chunk);
    writer_.Write(worker, chunk, out_, [this](size_t row, Buffer& block) {
      key_.Append(row, block);
      return block.size();
    });
  }

  void Finish(Worker& worker) {
    // Without GROUP BY there is a result even of no rows.
    if (ungrouped_ && worker.id() == 0) out_.Add(worker, {}, std::string(states_.fixed_bytes(), '\0'));
    out_.Finish(worker);
  }

 private:
  const States& states_;
  const bool ungrouped_;
  Packer key_;
  StateWriter writer_;
  RowWriter out_;
};

// Each value of one call, under its grouped key, with a count of 1.
class SortedValueLane {
 public:
  SortedValueLane(const Wiring& wiring, const AggregateStep* step, size_t call, RowSink* next)
      : arg_(step->calls[call].arg),
        tag_(BigEndian(static_cast<Tag>(call + 1))),
        group_(Ascending(step->keys)),
        order_(ValueOrder(step->calls[call])),
        out_(wiring.cluster(), *next) {}

  void Consume(Worker& worker, const Chunk& chunk) {
    group_.Look(chunk);
    order_.Look(chunk);
    for (size_t row = 0; row < chunk.rows; ++row) {
      if (chunk.columns[arg_->slot].present[row] == 0) continue;
      key_.Clear();
      group_.Append(row, key_);
      const size_t group_bytes = key_.size();
      key_.Put(tag_);
      order_.Append(row, key_);
      EndGroupedKey(key_, group_bytes);
      out_.Add(worker, key_.view(), BytesOf(Int{1}));
    }
  }
  void Finish(Worker& worker) { out_.Finish(worker); }

 private:
  const Expr* const arg_;
  const Tag tag_;
  Packer group_;
  Packer order_;
  Buffer key_;
  RowWriter out_;
};

// The strings that string_agg has made for a chunk.
struct JoinedTexts {
  void Show(Chunk& /*chunk*/) const {}
  size_t text_bytes() const { return arena.bytes(); }
  void Clear() { arena.Clear(); }

  TextArena arena;
};

class GroupResultLane {
 public:
  GroupResultLane(const Wiring& wiring, const AggregateStep* step, const States* states, ChunkSink* next)
      : calls_(step->calls),
        longest_text_(std::max<uint64_t>(wiring.cluster().sizing().worker_bytes / 16, kMiB)),
        keys_(Ascending(step->key_results)),
        reader_(*states),
        out_(wiring, *next, keys_, reader_, texts_) {
    for (const AggregateCall& call : calls_) values_.emplace_back(call.needs_sorting() ? ValueOrder(call) : SortKeys());
  }

  void Consume(Worker& worker, std::string_view block) {
    for (const Row row : Rows(block)) {
      keys_.Unpack(row.key().data(), out_.row());
      reader_.Read(row.value(), out_.row());
      out_.EndRow(worker);
    }
  }

  void Take(Worker& worker, GroupReader& group) {
    const std::string_view state = group.Next()->value();
    keys_.Unpack(group.key().data(), out_.row());
    reader_.Read(state, out_.row());
    counts_.clear();
    for (size_t call = 0; call < calls_.size(); ++call) counts_.push_back(reader_.CountOf(call, state));
    for (size_t call = 0; call < calls_.size(); ++call) {
      if (counts_[call] == 0) continue;
      if (calls_[call].kind == AggregateCall::Kind::kQuantile) FindQuantile(group, call);
      if (calls_[call].kind == AggregateCall::Kind::kStringAgg) JoinTexts(group, call);
    }
    out_.EndRow(worker);
  }

  void Finish(Worker& worker) { out_.Finish(worker); }

 private:
  // Shows `visit` the call's values in order, with the ranks [first, end) that each stands for.
  template <class T, class Visit>
  void ForEachValue(GroupReader& group, size_t call, Visit visit) {
    for (Int first = 0; first < counts_[call];) {
      const Row row = *group.Next();
      values_[call].Clear();
      values_[call].Unpack(row.key().data() + group.key().size() + sizeof(Tag), 0);
      const Int end = first + Load<Int>(row.value().data());
      visit(*values_[call].last().as<T>(), std::exchange(first, end), end);
    }
  }

  void FindQuantile(GroupReader& group, size_t call) {
    const double place = static_cast<double>(counts_[call] - 1) * calls_[call].fraction;
    const auto below = static_cast<Int>(std::floor(place));
    const auto above = static_cast<Int>(std::ceil(place));
    double low = 0;
    double high = 0;
    ForEachValue<double>(group, call, [&](double value, Int first, Int /*end*/) {
      if (first <= below) low = value;
      if (first <= above) high = value;
    });
    const double share = place - static_cast<double>(below);
    reader_.store(call).Set(out_.row(), low == high ? low : low * (1 - share) + high * share);
  }

  void JoinTexts(GroupReader& group, size_t call) {
    Buffer& joined = texts_.arena.Begin();
    // Spellings of one JSON value are neighbours, since its canonical form orders them.
    const bool respelt = calls_[call].distinct && calls_[call].order[0].expr->type == Type::kJson;
    std::string previous;
    ForEachValue<Text>(group, call, [&](Text value, Int first, Int /*end*/) {
      if (respelt) {
        const Text canonical = *values_[call].column(0).as<Text>();
        if (canonical == previous) return;
        previous = canonical;
      }
      if (first > 0) joined.Append(calls_[call].separator);
      joined.Append(value);
      if (joined.size() <= longest_text_) return;
      throw Error(fmt::format("{} of one group exceeds {}, a sixteenth of a worker's budget; raise --memory",
                              calls_[call].result->name, FormatSize(longest_text_)));
    });
    reader_.store(call).Set(out_.row(), texts_.arena.End());
  }

  const std::vector<AggregateCall>& calls_;
  const uint64_t longest_text_;
  Unpacker keys_;
  StateReader reader_;
  JoinedTexts texts_;
  std::vector<Unpacker> values_;  // For each call.
  std::vector<Int> counts_;
  ChunkFiller<Unpacker, StateReader, JoinedTexts> out_;
};

RowSink& AddCombining(const Wiring& wiring, const Combiner& combiner, RowSink& next) {
  return wiring.graph.Add<Aggregate>(wiring.runtime(), combiner, wiring.graph.NextResultRank(), next);
}

// Returns where the groups' states go, and adds to `inputs` where the values go.
RowSink& AddSortedCalls(const Wiring& wiring, const AggregateStep& step, const States& states, ChunkSink& next,
                        std::vector<ChunkSink*>& inputs) {
  Graph& graph = wiring.graph;
  auto& group = graph.Add<Group>(
      wiring.runtime(),
      graph.Add<GroupsOfLanes<GroupResultLane>>(wiring.AddLanes<GroupResultLane>(&step, &states, &next)),
      NamesOfKeys("the ordered aggregate by", step.keys));
  auto& funnel = graph.Add<RowFunnel>(wiring.cluster(),
                                      1 + std::ranges::count_if(step.calls, &AggregateCall::needs_sorting), group);
  for (size_t i = 0; i < step.calls.size(); ++i) {
    const AggregateCall& call = step.calls[i];
    if (!call.needs_sorting()) continue;
    const bool repeats = call.kind == AggregateCall::Kind::kQuantile || call.distinct;
    RowSink& values = repeats ? AddCombining(wiring, graph.Add<SumCombiner>(1), funnel) : funnel;
    inputs.push_back(&wiring.AddChunkSink<SortedValueLane>(&step, i, &values));
  }
  const auto tag_state = [](Worker& worker, Row row, RowWriter& out) {
    const size_t start = BeginRow(out.block());
    out.block().Append(row.key());
    out.block().Put(Tag{0});
    EndGroupedKey(out.block(), row.key().size());
    const size_t key_end = out.block().size();
    out.block().Append(row.value());
    EndRow(out.block(), start, key_end);
    out.FlushIfFull(worker);
  };
  return graph.Add<Transform>(wiring.cluster(), tag_state, funnel);
}

}  // namespace

ChunkSink& AddAggregate(const Wiring& wiring, const AggregateStep& step, ChunkSink& next) {
  const auto& states = wiring.graph.Add<States>(step.calls);
  std::vector<ChunkSink*> inputs;
  RowSink& groups = std::ranges::any_of(step.calls, &AggregateCall::needs_sorting)
                        ? AddSortedCalls(wiring, step, states, next, inputs)
                        : wiring.AddRowSink<GroupResultLane>(&step, &states, &next);
  const Exprs feeds = states.feeds();
  RowSink& funnel = wiring.graph.Add<RowFunnel>(wiring.cluster(), feeds.size(), AddCombining(wiring, states, groups));
  for (const Expr* feed : feeds) {
    inputs.push_back(&wiring.AddChunkSink<StateLane>(step.keys, &states, feed, &funnel));
    if (feed == nullptr) continue;
    RowForm form{Ascending(step.keys)};
    form.key.push_back({feed});
    RowSink& distinct =
        AddCombining(wiring, wiring.graph.Add<SumCombiner>(0), AddUnpacking(wiring, form, *inputs.back()));
    inputs.back() = &AddPacking(wiring, form, distinct);
  }
  return AddFanOut(wiring, std::move(inputs));
}

}  // namespace muster::sql

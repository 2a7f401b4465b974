// Aggregates over a frame that slides through a partition. States can be combined but not taken apart, so the frame's
// are kept in two stacks (Tangwongsan, Hirzel and Schneider, DEBS 2017): a row costs three combinations, however wide
// the frame is.
#include "sql/run/row_queue.h"
#include "sql/run/states.h"
#include "sql/run/steps.h"
#include "sql/run/steps/window_output.h"

namespace muster::sql {
namespace {

using SlidingFrame = WindowStep::SlidingFrame;

// A row's value is these parts, each but the last after its size.
struct FrameRow {
  static FrameRow Of(std::string_view value) {
    ByteReader in(value);
    return {in.GetText(), in.GetText(), in.GetText(), in.GetText(), in.rest()};
  }

  std::string_view place;  // Or, if the frame counts sets of peers, what its peers share.
  std::string_view first;
  std::string_view last;
  std::string_view passed;
  std::string_view state;
};

class FrameInputLane {
 public:
  FrameInputLane(const Wiring& wiring, const WindowStep* step, const Exprs& passed, const States* states, RowSink* next)
      : states_(*states),
        partition_(KeyFields(step->partition)),
        order_(FieldsOf(step->order)),
        out_(wiring.cluster(), *next) {
    const SlidingFrame& frame = step->frame.value();
    for (const Expr* value : {frame.place, frame.first.value, frame.last.value})
      parts_.push_back(value != nullptr ? FieldsOf({{value, step->order[0].descending, step->order[0].nulls_first}})
                                        : PackedFields());
    if (frame.place == nullptr) parts_[0].assign(order_.begin(), order_.begin() + static_cast<ptrdiff_t>(step->peers));
    parts_.push_back(CarriedFields(passed));
  }

  void Consume(Worker& worker, Chunk& chunk) {
    const PackedRows partitions(partition_, chunk);
    const PackedRows orders(order_, chunk);
    std::deque<PackedRows> parts;
    for (const PackedFields& fields : parts_) parts.emplace_back(fields, chunk);
    StateWriter writer(states_, nullptr, chunk);
    std::array<char*, kChunkRows> states;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    Buffer& block = out_.block();
    for (size_t first = 0, rows = 0; first < chunk.rows; first += rows) {
      rows = std::min(chunk.rows - first, states_.rows_at_once());
      writer.UpdateNew(first, {states.data(), rows});
      for (size_t row = first; row < first + rows; ++row) {
        const size_t start = BeginRow(block);
        block.Append(partitions[row]);
        block.Append(orders[row]);
        EndGroupedKey(block, partitions[row].size());
        const size_t key_end = block.size();
        for (const PackedRows& part : parts) block.PutText(part[row]);
        block.Append({states[row - first], states_.fixed_bytes()});
        if (writer.may_have_tails()) writer.AppendTail(row, block);
        EndRow(block, start, key_end);
        out_.FlushIfFull(worker);
      }
    }
  }
  void Flush(Worker& worker) { out_.Flush(worker); }
  void Finish(Worker& worker) { out_.Finish(worker); }

 private:
  const States& states_;
  const PackedFields partition_;
  const PackedFields order_;
  std::vector<PackedFields> parts_;
  RowWriter out_;
};

// The states of the rows that are in the frame, keyed by their places.
class FrameStates {
 public:
  FrameStates(Runtime runtime, const States& states, bool only_grows)
      : states_(states), only_grows_(only_grows), newer_(runtime), older_(runtime) {
    ClearTotal();
  }

  void Add(Worker& worker, Row row) {
    if (!only_grows_) newer_.Push(worker, row.key(), row.value());
    AddToTotal(row.value());
  }

  // Drops the rows before that place, or all.
  void DropBefore(Worker& worker, std::optional<std::string_view> place) {
    if (!place) {
      while (!newer_.empty()) newer_.Pop(worker);
      ClearTotal();
    }
    while (!older_.empty() || !newer_.empty()) {
      if (older_.empty()) TurnOver(worker);
      if (place && older_.top().key() >= *place) return;
      older_.Pop(worker);
    }
  }

  // Valid until the next call of any function.
  std::string_view Total() {
    if (older_.empty()) return total_.view();
    states_.Combine(total_.view(), older_.top().value(), combined_);
    return combined_.view();
  }

 private:
  void ClearTotal() {
    total_.Clear();
    std::fill_n(total_.Extend(states_.fixed_bytes()), states_.fixed_bytes(), 0);
  }
  void AddToTotal(std::string_view state) {
    states_.Combine(total_.view(), state, combined_);
    std::swap(total_, combined_);
  }
  void TurnOver(Worker& worker) {
    for (ClearTotal(); !newer_.empty(); newer_.Pop(worker)) {
      AddToTotal(newer_.top().value());
      older_.Push(worker, newer_.top().key(), total_.view());
    }
    ClearTotal();
  }

  const States& states_;
  const bool only_grows_;
  RowStack newer_;
  Buffer total_;    // Of those.
  RowStack older_;  // The oldest on top. Each has the total of itself and those below.
  Buffer combined_;
};

class SlidingLane {
 public:
  SlidingLane(const Wiring& wiring, const WindowStep* step, const Exprs& passed, const States* states, ChunkSink* next)
      : frame_(step->frame.value()),
        waiting_(wiring.runtime()),
        ahead_(wiring.runtime()),
        inside_(wiring.runtime(), *states, frame_.first.unbounded),
        out_(wiring, passed, *states, *next) {}

  void Take(Worker& worker, GroupReader& group) {
    Int peer_sets = 0;
    while (const std::optional<Row> stored = group.Next()) {
      FrameRow row = FrameRow::Of(stored->value());
      std::array<uint64_t, 3> counts{};
      if (frame_.place == nullptr) {
        if (peer_sets == 0 || row.place != peers_) ++peer_sets, peers_ = row.place;
        const auto spelt = [&](size_t i, Int offset) {
          return BytesOf(counts[i] = BigEndian(static_cast<uint64_t>((peer_sets + offset) ^ INT64_MIN)));
        };
        row = {spelt(0, 0), spelt(1, frame_.first.offset), spelt(2, frame_.last.offset), row.passed, row.state};
      }
      while (!frame_.last.unbounded && !waiting_.empty() && waiting_.front().key() < row.place) EmitOldest(worker);
      ahead_.Push(worker, row.place, row.state);
      rest_.Clear();
      rest_.PutText(row.first);
      rest_.Append(row.passed);
      waiting_.Push(worker, row.last, rest_.view());
    }
    while (!waiting_.empty()) EmitOldest(worker);
    while (!ahead_.empty()) ahead_.Pop(worker);
    inside_.DropBefore(worker, std::nullopt);
  }

  void Finish(Worker& worker) { out_.Finish(worker); }

 private:
  void EmitOldest(Worker& worker) {
    const Row row = waiting_.front();
    for (; !ahead_.empty() && (frame_.last.unbounded || ahead_.front().key() <= row.key()); ahead_.Pop(worker))
      inside_.Add(worker, ahead_.front());
    ByteReader in(row.value());
    const std::string_view first = in.GetText();
    if (!frame_.first.unbounded) inside_.DropBefore(worker, first);
    out_.Add(worker, in.rest(), inside_.Total());
    waiting_.Pop(worker);
  }

  const SlidingFrame frame_;
  RowQueue waiting_;  // For the end of their frames, which is their key.
  RowQueue ahead_;    // The states that no frame has reached yet, keyed by their places.
  FrameStates inside_;
  std::string peers_;
  Buffer rest_;
  WindowOutput out_;
};

}  // namespace

ChunkSink& AddSlidingWindow(const Wiring& wiring, const WindowStep& step, const Exprs& passed, ChunkSink& next) {
  Graph& graph = wiring.graph;
  const auto& states = graph.Add<States>(step.aggregates);
  auto& consumer = graph.Add<GroupsOfLanes<SlidingLane>>(wiring.AddLanes<SlidingLane>(&step, passed, &states, &next));
  RowSink& group =
      graph.Add<Group>(wiring.runtime(), consumer, Group::Order::kAny, NamesOfKeys("the window over", step.partition));
  return wiring.AddChunkSink<FrameInputLane>(&step, passed, &states, &graph.SaveInput(group));
}

}  // namespace muster::sql

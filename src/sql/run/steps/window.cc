// Window functions. A partition is a group of ops/group.h, whose rows one worker sees in the window's order.
#include <fmt/core.h>

#include "base/units.h"
#include "sql/run/states.h"
#include "sql/run/steps.h"
#include "sql/run/steps/window_output.h"

namespace muster::sql {
namespace {

// A row's value is this, the passed columns, each lag's argument after its size, and the row's state for the
// aggregates.
struct WindowRowHead {
  uint32_t peer_bytes;  // How much of the key its peers share.
  uint32_t lags_at;
};

class WindowInputLane {
 public:
  WindowInputLane(const Wiring& wiring, const WindowStep* step, const Exprs& passed, const States* states,
                  RowSink* next)
      : step_(*step),
        states_(*states),
        partition_(KeyFields(step->partition)),
        peers_(FieldsOf({step->order.begin(), step->order.begin() + static_cast<ptrdiff_t>(step->peers)})),
        ties_(FieldsOf({step->order.begin() + static_cast<ptrdiff_t>(step->peers), step->order.end()})),
        passed_(CarriedFields(passed)),
        out_(wiring.cluster(), *next) {}

  void Consume(Worker& worker, Chunk& chunk) {
    const PackedRows partitions(partition_, chunk);
    const PackedRows peers(peers_, chunk);
    const PackedRows ties(ties_, chunk);
    const PackedRows passed(passed_, chunk);
    std::vector<PackedRows> lags;
    lags.reserve(step_.lags.size());
    for (const WindowStep::Lag& lag : step_.lags) lags.emplace_back(CarriedFields({lag.arg}), chunk);
    StateWriter writer(states_, nullptr, chunk);
    std::array<char*, kChunkRows> states;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    Buffer& block = out_.block();
    const bool has_more = !lags.empty() || !step_.aggregates.empty();
    for (size_t first = 0, rows = 0; first < chunk.rows; first += rows) {
      rows = std::min(chunk.rows - first, states_.rows_at_once());
      if (has_more) writer.UpdateNew(first, {states.data(), rows});
      for (size_t row = first; row < first + rows; ++row) {
        const size_t start = block.size();
        const size_t key_end = AppendKeyAndPassed(block, partitions[row], peers[row], ties[row], passed[row]);
        if (has_more) {
          for (const PackedRows& lag : lags) block.PutText(lag[row]);
          block.Append({states[row - first], states_.fixed_bytes()});
          if (writer.may_have_tails()) writer.AppendTail(row, block);
        }
        EndRow(block, start, key_end);
        out_.FlushIfFull(worker);
      }
    }
  }
  void Flush(Worker& worker) { out_.Flush(worker); }
  void Finish(Worker& worker) { out_.Finish(worker); }

 private:
  // Returns where in the block the key ends.
  static size_t AppendKeyAndPassed(Buffer& block, std::string_view partition, std::string_view peers,
                                   std::string_view ties, std::string_view passed) {
    const WindowRowHead head{static_cast<uint32_t>(partition.size() + peers.size()),
                             static_cast<uint32_t>(sizeof head + passed.size())};
    const size_t key_end = block.size() + Row::kHeaderBytes + head.peer_bytes + ties.size() + sizeof(uint32_t);
    char* to = block.Extend(key_end - block.size() + head.lags_at) + Row::kHeaderBytes;
    to = CopyPadded(CopyPadded(CopyPadded(to, partition), peers), ties);
    Store(to, static_cast<uint32_t>(partition.size()));  // As EndGroupedKey.
    Store(to + sizeof(uint32_t), head);
    CopyPadded(to + sizeof(uint32_t) + sizeof head, passed);
    return key_end;
  }

  const WindowStep& step_;
  const States& states_;
  const PackedFields partition_;
  const PackedFields peers_;
  const PackedFields ties_;
  const PackedFields passed_;
  RowWriter out_;
};

// The lags' results: each argument as it was some rows ago.
class Lags {
 public:
  Lags(const std::vector<WindowStep::Lag>& lags, uint64_t most_bytes) : most_bytes_(most_bytes) {
    for (const WindowStep::Lag& lag : lags)
      rings_.push_back({lag.rows, std::string(Unpacker(CarriedFields({lag.result})).nulls())});
  }

  bool empty() const { return rings_.empty(); }

  std::string_view After(ByteReader arguments) const {
    for (size_t i = 0; i < rings_.size(); ++i) arguments.GetText();
    return arguments.rest();
  }

  // Takes the arguments of the partition's row number `index`, counted from 0, and appends its packed results.
  void Take(ByteReader arguments, size_t index, Buffer& out) {
    for (auto& [distance, null, recent] : rings_) {
      const size_t place = index % (distance + 1);
      if (place == recent.size()) recent.emplace_back();
      bytes_ -= recent[place].size();
      recent[place] = std::string(arguments.GetText());
      bytes_ += recent[place].size();
      if (bytes_ > most_bytes_) {
        throw Error(fmt::format("lag or lead must hold over {}, an eighth of a worker's budget; raise --memory",
                                FormatSize(most_bytes_)));
      }
      out.Append(index < distance ? null : recent[(index - distance) % (distance + 1)]);
    }
  }

 private:
  struct Ring {
    size_t distance;
    std::string null;
    std::vector<std::string> recent;
  };

  const uint64_t most_bytes_;
  uint64_t bytes_ = 0;
  std::vector<Ring> rings_;
};

class WindowLane {
 public:
  WindowLane(const Wiring& wiring, const WindowStep* step, const Exprs& passed, const States* states, ChunkSink* next)
      : states_(*states),
        block_bytes_(wiring.cluster().sizing().block_bytes),
        lags_(step->lags, std::max(wiring.cluster().sizing().worker_bytes / 8, 2 * kMiB)),
        out_(wiring, WithLags(passed, *step), *states, *next),
        many_waiting_(wiring.runtime()) {
    for (Column& ranks : ranks_) std::memset(ranks.present(), 1, kChunkRows);
    for (const auto& [ranking, result] : step->rankings)
      out_.chunk().columns[result->slot] = ranks_[static_cast<size_t>(ranking)].view();
  }

  void Take(Worker& worker, GroupReader& group) {
    rows_ = rank_ = dense_rank_ = 0;
    state_.Clear();
    std::fill_n(state_.Extend(states_.fixed_bytes()), states_.fixed_bytes(), 0);
    while (const std::optional<Row> row = group.Next()) {
      const auto head = Load<WindowRowHead>(row->value().data());
      if (const std::string_view peers(row->key().data(), head.peer_bytes);
          rank_ == 0 || !SamePadded(peers, peers_.view())) {
        if (!states_.calls().empty()) EmitWaiting(worker);
        peers_.Resize(peers.size() + 1);
        peers_.Resize(CopyPadded(peers_.data(), peers) - peers_.data());
        rank_ = rows_ + 1;
        ++dense_rank_;
      }
      if (states_.calls().empty()) {
        Emit(worker, row->value());
        continue;
      }
      // Its frame ends with its last peer.
      const std::string_view state = lags_.After(ByteReader(row->value().substr(head.lags_at)));
      states_.Combine(state_.view(), state, combined_);
      std::swap(state_, combined_);
      AppendRow(waiting_, {}, {row->value().data(), state.data()});
      if (waiting_.size() < block_bytes_) continue;
      many_waiting_.Add(worker, waiting_.view());
      waiting_.Clear();
    }
    EmitWaiting(worker);
  }

  void Finish(Worker& worker) { out_.Finish(worker); }

 private:
  static Exprs WithLags(Exprs columns, const WindowStep& step) {
    for (const WindowStep::Lag& lag : step.lags) columns.push_back(lag.result);
    return columns;
  }

  void EmitWaiting(Worker& worker) {
    const auto emit = [&](std::string_view block) {
      for (const Row row : Rows(block)) Emit(worker, row.value());
    };
    if (many_waiting_.bytes() > 0) many_waiting_.Drain(worker, emit);
    emit(waiting_.view());
    waiting_.Clear();
  }

  void Emit(Worker& worker, std::string_view value) {
    const size_t lags_at = Load<WindowRowHead>(value.data()).lags_at;
    std::string_view carried(value.data() + sizeof(WindowRowHead), value.data() + lags_at);
    if (!lags_.empty()) {
      combined_.Clear();
      combined_.Append(carried);
      lags_.Take(ByteReader(value.substr(lags_at)), rows_, combined_);
      carried = combined_.view();
    }
    const size_t place = out_.chunk().rows;
    ranks_[0].cells<Int>()[place] = ++rows_;
    ranks_[1].cells<Int>()[place] = rank_;
    ranks_[2].cells<Int>()[place] = dense_rank_;
    out_.Add(worker, carried, state_.view());
  }

  const States& states_;
  const size_t block_bytes_;
  Lags lags_;
  std::array<Column, 3> ranks_ = {Column(Type::kInt, kChunkRows), Column(Type::kInt, kChunkRows),
                                  Column(Type::kInt, kChunkRows)};
  WindowOutput out_;

  Int rows_ = 0;
  Int rank_ = 0;
  Int dense_rank_ = 0;
  Buffer peers_;
  Buffer state_;
  Buffer combined_;
  RowLog many_waiting_;  // Before those of waiting_.
  Buffer waiting_;
};

}  // namespace

ChunkSink& AddWindow(const Wiring& wiring, const WindowStep& step, const Exprs& passed, ChunkSink& next) {
  Graph& graph = wiring.graph;
  const auto& states = graph.Add<States>(step.aggregates);
  auto& consumer = graph.Add<GroupsOfLanes<WindowLane>>(wiring.AddLanes<WindowLane>(&step, passed, &states, &next));
  RowSink& group =
      graph.Add<Group>(wiring.runtime(), consumer, Group::Order::kAny, NamesOfKeys("the window over", step.partition));
  return wiring.AddChunkSink<WindowInputLane>(&step, passed, &states, &graph.SaveInput(group));
}

}  // namespace muster::sql

// Window functions. A partition is a group of ops/group.h, whose rows one worker sees in the window's order.
#include <fmt/core.h>

#include "base/units.h"
#include "sql/run/states.h"
#include "sql/run/steps.h"

namespace muster::sql {
namespace {

// A row's value is this, the passed columns, each lag's argument, and the row's state for the aggregates.
struct WindowRowHead {
  uint32_t peer_bytes;  // How much of the key its peers share.
  uint32_t state_at;
};

class WindowInputLane {
 public:
  WindowInputLane(const Wiring& wiring, const WindowStep* step, const Exprs& passed, const States* states,
                  RowSink* next)
      : partition_(Ascending(step->partition)),
        peers_({step->order.begin(), step->order.begin() + static_cast<ptrdiff_t>(step->peers)}),
        ties_({step->order.begin() + static_cast<ptrdiff_t>(step->peers), step->order.end()}),
        carried_(Carried(WithLags(passed, *step))),
        writer_(*states, nullptr),
        out_(wiring.cluster(), *next) {}

  void Consume(Worker& worker, const Chunk& chunk) {
    for (Packer* packer : {&partition_, &peers_, &ties_, &carried_}) packer->Look(chunk);
    writer_.Write(worker, chunk, out_, [this](size_t row, Buffer& block) {
      const size_t key = block.size();
      partition_.Append(row, block);
      const size_t group_bytes = block.size() - key;
      peers_.Append(row, block);
      const size_t peer_bytes = block.size() - key;
      ties_.Append(row, block);
      EndGroupedKey(block, group_bytes);
      const size_t value = block.size();
      block.Extend(sizeof(WindowRowHead));
      carried_.Append(row, block);
      Store(block.data() + value,
            WindowRowHead{static_cast<uint32_t>(peer_bytes), static_cast<uint32_t>(block.size() - value)});
      return value;
    });
  }
  void Finish(Worker& worker) { out_.Finish(worker); }

 private:
  static Exprs WithLags(Exprs columns, const WindowStep& step) {
    for (const WindowStep::Lag& lag : step.lags) columns.push_back(lag.arg);
    return columns;
  }

  Packer partition_;
  Packer peers_;
  Packer ties_;
  Packer carried_;
  StateWriter writer_;
  RowWriter out_;
};

// The lags' results: each argument as it was some rows ago.
class Lags {
 public:
  Lags(const std::vector<WindowStep::Lag>& lags, uint64_t most_bytes) : most_bytes_(most_bytes) {
    for (const WindowStep::Lag& lag : lags) rings_.push_back({lag.rows, Unpacker(Carried({lag.result}))});
  }

  // `packed` has the arguments of the partition's row number `index`, counted from 0.
  void Take(const char* packed, size_t index, size_t row) {
    for (auto& [distance, result, recent] : rings_) {
      const char* const end = result.Unpack(packed, row);
      if (const size_t place = index % (distance + 1); place < recent.size()) {
        bytes_ -= recent[place].size();
        recent[place] = std::string(packed, end);
      } else {
        recent.emplace_back(packed, end);
      }
      bytes_ += end - packed;
      if (bytes_ > most_bytes_) {
        throw Error(fmt::format("lag or lead must hold over {}, an eighth of a worker's budget; raise --memory",
                                FormatSize(most_bytes_)));
      }
      packed = end;
      if (index < distance) {
        result.SetNull(row);
      } else {
        padded_.Clear();
        padded_.Append(recent[(index - distance) % (distance + 1)]);
        result.Unpack(padded_.data(), row);
      }
    }
  }

  void Show(Chunk& chunk) const {
    for (const Ring& ring : rings_) ring.result.Show(chunk);
  }
  size_t text_bytes() const {
    size_t bytes = 0;
    for (const Ring& ring : rings_) bytes += ring.result.text_bytes();
    return bytes;
  }
  void Clear() {
    for (Ring& ring : rings_) ring.result.Clear();
  }

 private:
  struct Ring {
    size_t distance;
    Unpacker result;
    std::vector<std::string> recent;
  };

  const uint64_t most_bytes_;
  uint64_t bytes_ = 0;
  std::vector<Ring> rings_;
  Buffer padded_;
};

class WindowLane {
 public:
  WindowLane(const Wiring& wiring, const WindowStep* step, const Exprs& passed, const States* states, ChunkSink* next)
      : states_(*states),
        block_bytes_(wiring.cluster().sizing().block_bytes),
        passed_(Carried(passed)),
        lags_(step->lags, std::max(wiring.cluster().sizing().worker_bytes / 8, 2 * kMiB)),
        aggregates_(*states),
        out_(wiring, *next, passed_, lags_, aggregates_),
        many_waiting_(wiring.runtime()) {
    for (const auto& [ranking, result] : step->rankings) {
      out_.chunk().columns[result->slot] = ranks_[static_cast<size_t>(ranking)].view();
    }
  }

  void Take(Worker& worker, GroupReader& group) {
    rows_ = rank_ = dense_rank_ = 0;
    state_.Clear();
    std::fill_n(state_.Extend(states_.fixed_bytes()), states_.fixed_bytes(), 0);
    while (const std::optional<Row> row = group.Next()) {
      const auto head = Load<WindowRowHead>(row->value().data());
      if (const std::string_view peers = row->key().substr(0, head.peer_bytes); rank_ == 0 || peers != peers_.view()) {
        EmitWaiting(worker);
        peers_.Clear();
        peers_.Append(peers);
        rank_ = rows_ + 1;
        ++dense_rank_;
      }
      if (states_.calls().empty()) {
        Emit(worker, *row);
        continue;
      }
      // Its frame ends with its last peer.
      states_.Combine(state_.view(), row->value().substr(head.state_at), combined_);
      std::swap(state_, combined_);
      AppendRow(waiting_, {}, row->value().substr(0, head.state_at));
      if (waiting_.size() < block_bytes_) continue;
      many_waiting_.Add(worker, waiting_.view());
      waiting_.Clear();
    }
    EmitWaiting(worker);
  }

  void Finish(Worker& worker) { out_.Finish(worker); }

 private:
  void EmitWaiting(Worker& worker) {
    const auto emit = [&](std::string_view block) {
      for (const Row row : Rows(block)) Emit(worker, row);
    };
    if (many_waiting_.bytes() > 0) many_waiting_.Drain(worker, emit);
    emit(waiting_.view());
    waiting_.Clear();
  }

  void Emit(Worker& worker, Row row) {
    lags_.Take(passed_.Unpack(row.value().data() + sizeof(WindowRowHead), out_.row()), rows_, out_.row());
    ranks_[0].Set(out_.row(), ++rows_);
    ranks_[1].Set(out_.row(), rank_);
    ranks_[2].Set(out_.row(), dense_rank_);
    aggregates_.Read(state_.view(), out_.row());
    out_.EndRow(worker);
  }

  const States& states_;
  const size_t block_bytes_;
  Unpacker passed_;
  Lags lags_;
  StateReader aggregates_;
  std::array<VectorStore, 3> ranks_ = {VectorStore(Type::kInt), VectorStore(Type::kInt), VectorStore(Type::kInt)};
  ChunkFiller<Unpacker, Lags, StateReader> out_;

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
  RowSink& group = graph.Add<Group>(wiring.runtime(), consumer, NamesOfKeys("the window over", step.partition));
  return wiring.AddChunkSink<WindowInputLane>(&step, passed, &states, &group);
}

}  // namespace muster::sql

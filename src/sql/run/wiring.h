// What the steps of a plan are built from, when they are added to the engine's graph.
#pragma once

#include <mutex>

#include "exec/graph.h"
#include "formats/batch.h"
#include "ops/group.h"
#include "ops/hash/bloom_filter.h"
#include "sql/plan/codec.h"

namespace muster::sql {

// An error in rows that may have been made from incomplete data. It only counts if the pass turns out to be valid.
class PendingError {
 public:
  void Set(const std::string& message) {
    const std::scoped_lock lock(mutex_);
    if (message_.empty()) message_ = message;
  }
  Graph::State AsState() {
    return {[this] { return message_; }, [this](std::string_view saved) { Set(std::string(saved)); }};
  }
  void ThrowIfSet() const {
    if (!message_.empty()) throw Error(message_);
  }

 private:
  std::mutex mutex_;
  std::string message_;
};

// One worker's instance of a step, made when that worker first needs it and freed when it finishes. So a step is
// written as a class for one thread.
template <class Lane>
class Lanes {
 public:
  using Make = std::function<std::unique_ptr<Lane>()>;

  Lanes(int threads, Make make) : make_(std::move(make)), lanes_(threads) {}

  Lane& operator[](const Worker& worker) {
    if (!lanes_[worker]) lanes_[worker] = make_();
    return *lanes_[worker];
  }
  void Flush(Worker& worker) {
    if (lanes_[worker]) lanes_[worker]->Flush(worker);
  }
  void Finish(Worker& worker) {
    (*this)[worker].Finish(worker);
    lanes_[worker].reset();
  }

 private:
  Make make_;
  PerWorker<std::unique_ptr<Lane>> lanes_;
};

template <class Sink, class Rows, class Lane>
class SinkOfLanes final : public Sink {
 public:
  explicit SinkOfLanes(Lanes<Lane>& lanes) : lanes_(lanes) {}
  void Consume(Worker& worker, Rows rows) override { lanes_[worker].Consume(worker, rows); }
  void Finish(Worker& worker) override { lanes_.Finish(worker); }

 private:
  Lanes<Lane>& lanes_;
};

template <class Lane>
class GroupsOfLanes final : public Group::Consumer {
 public:
  explicit GroupsOfLanes(Lanes<Lane>& lanes) : lanes_(lanes) {}
  void Take(Worker& worker, GroupReader& group) override { lanes_[worker].Take(worker, group); }
  void Finish(Worker& worker) override { lanes_.Finish(worker); }

 private:
  Lanes<Lane>& lanes_;
};

struct Wiring {
  Runtime runtime() const { return graph.runtime(); }
  Cluster& cluster() const { return graph.cluster(); }

  // Each lane is made from this and copies of `args`.
  template <class Lane, class... Args>
  Lanes<Lane>& AddLanes(const Args&... args) const {
    return graph.Add<Lanes<Lane>>(cluster().threads(),
                                  [wiring = *this, args...] { return std::make_unique<Lane>(wiring, args...); });
  }

  // For a lane that has a sink's Consume and Finish. One that holds rows back needs a Flush too, for checkpoints.
  template <class Lane, class... Args>
  ChunkSink& AddChunkSink(const Args&... args) const {
    Lanes<Lane>& lanes = AddLanes<Lane>(args...);
    if constexpr (requires(Lane& lane, Worker& worker) { lane.Flush(worker); })
      graph.FlushAtCuts([&lanes](Worker& worker) { lanes.Flush(worker); });
    return graph.Add<SinkOfLanes<ChunkSink, Chunk&, Lane>>(lanes);
  }
  template <class Lane, class... Args>
  RowSink& AddRowSink(const Args&... args) const {
    return graph.Add<SinkOfLanes<RowSink, std::string_view, Lane>>(AddLanes<Lane>(args...));
  }

  Graph& graph;
  size_t slots;  // Of every chunk.
  PendingError& pending_error;
};

// Lets `streams` producers share a sink: it is finished when the last of them is.
template <class Sink, class Rows>
class Funnel final : public Sink {
 public:
  Funnel(const Cluster& cluster, size_t streams, Sink& next) : open_(cluster.threads(), streams), next_(next) {}
  void Consume(Worker& worker, Rows rows) override { next_.Consume(worker, rows); }
  void Finish(Worker& worker) override {
    if (--open_[worker] == 0) next_.Finish(worker);
  }

 private:
  PerWorker<size_t> open_;
  Sink& next_;
};
using ChunkFunnel = Funnel<ChunkSink, Chunk&>;
using RowFunnel = Funnel<RowSink, std::string_view>;

inline Vector Flat(Chunk& chunk, const Expr* column) { return chunk.Flat(column->slot, column->type); }

// For a count that the ranks add up afterwards.
inline Graph::State StateOfCount(uint64_t& count) {
  return {[&count] { return std::string(BytesOf(count)); },
          [&count](std::string_view saved) { count += Load<uint64_t>(saved.data()); }};
}

Selection SelectionOf(const Exprs& columns);
ChunkDivider DividerOf(const Wiring& wiring, const Exprs& columns);

// Takes a block's rows a chunk at a time, with cursors for Unpackers.
class RowCursors {
 public:
  explicit RowCursors(std::string_view block) : rest_(block) {}  // NOLINT(cppcoreguidelines-pro-type-member-init)

  // False at the end.
  bool Next();

  size_t size() const { return size_; }
  std::span<const char*> keys() { return {keys_.data(), size_}; }
  std::span<const char*> values() { return {values_.data(), size_}; }

  // Before its key is unpacked.
  Row row(size_t i) const { return Row(keys_[i] - Row::kHeaderBytes); }

 private:
  std::string_view rest_;
  size_t size_ = 0;
  std::array<const char*, kChunkRows> keys_;
  std::array<const char*, kChunkRows> values_;
};

// Gives the same chunks to all of `sinks`.
ChunkSink& AddFanOut(const Wiring& wiring, std::vector<ChunkSink*> sinks);

struct RowForm {
  enum class NullKeys : uint8_t { kPacked, kEmpty, kDropped };

  SortKeys key;
  Exprs value;
  NullKeys null_keys = NullKeys::kPacked;    // What becomes of a row with a null in its key.
  const BloomFilter* wanted_keys = nullptr;  // If set, a key that it does not have counts as null.
};

ChunkSink& AddPacking(const Wiring& wiring, const RowForm& form, RowSink& next);

// Gives rows back as chunks. `key` may be only the first fields of their keys, or none.
RowSink& AddUnpacking(const Wiring& wiring, const PackedFields& key, const Exprs& value, ChunkSink& next);

}  // namespace muster::sql

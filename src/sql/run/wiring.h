// What the steps of a plan are built from, when they are added to the engine's graph.
#pragma once

#include <mutex>

#include "exec/graph.h"
#include "ops/group.h"
#include "sql/plan/codec.h"

namespace muster::sql {

// An error in rows that may have been made from incomplete data. It only counts if the pass turns out not to be spoilt.
class PendingError {
 public:
  void Set(const std::string& message) {
    const std::scoped_lock lock(mutex_);
    if (message_.empty()) message_ = message;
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

  // For a lane that has a sink's Consume and Finish.
  template <class Lane, class... Args>
  ChunkSink& AddChunkSink(const Args&... args) const {
    return graph.Add<SinkOfLanes<ChunkSink, Chunk&, Lane>>(AddLanes<Lane>(args...));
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

// A chunk that one worker fills a row at a time, from Unpackers and the like.
template <class... Parts>
class ChunkFiller {
 public:
  // The parts hold the columns, and must outlive this.
  ChunkFiller(const Wiring& wiring, ChunkSink& next, Parts&... parts)
      : chunk_(wiring.slots), most_text_(wiring.cluster().sizing().block_bytes), next_(next), parts_(parts...) {
    (parts.Show(chunk_), ...);
  }

  Chunk& chunk() { return chunk_; }
  size_t row() const { return chunk_.rows; }

  // Counts the row that was just filled. True if the chunk must be flushed now.
  [[nodiscard]] bool CountRow() {
    return ++chunk_.rows == kChunkRows ||
           std::apply([](auto&... parts) { return (parts.text_bytes() + ...); }, parts_) >= most_text_;
  }
  void EndRow(Worker& worker) {
    if (CountRow()) Flush(worker);
  }

  void Flush(Worker& worker) {
    if (chunk_.rows > 0) next_.Consume(worker, chunk_);
    chunk_.rows = 0;
    std::apply([](auto&... parts) { (parts.Clear(), ...); }, parts_);
    worker.Checkpoint();
  }
  void Finish(Worker& worker) {
    Flush(worker);
    next_.Finish(worker);
  }

 private:
  Chunk chunk_;
  const size_t most_text_;
  ChunkSink& next_;
  std::tuple<Parts&...> parts_;
};

// Copies chosen rows of some columns, for one worker. Text is not copied.
class Picker {
 public:
  explicit Picker(Exprs columns) : columns_(std::move(columns)) {}

  // Where the rows to pick are listed.
  uint16_t* picks() { return picks_.data(); }
  // Gives `to` the first `count` of them.
  void Pick(const Chunk& from, size_t count, Chunk& to);

 private:
  Exprs columns_;
  std::vector<VectorStore> stores_;
  std::array<uint16_t, kChunkRows> picks_{};
  std::array<uint64_t, kChunkRows> offsets_{};
};

// Gives the same chunks to all of `sinks`.
ChunkSink& AddFanOut(const Wiring& wiring, std::vector<ChunkSink*> sinks);

struct RowForm {
  enum class NullKeys : uint8_t { kPacked, kEmpty, kDropped };

  SortKeys key;
  Exprs value;
  NullKeys null_keys = NullKeys::kPacked;  // What becomes of a row with a null in its key.
};

ChunkSink& AddPacking(const Wiring& wiring, const RowForm& form, RowSink& next);

// Gives the values of rows back as chunks, and the keys too unless form.key is empty.
RowSink& AddUnpacking(const Wiring& wiring, const RowForm& form, ChunkSink& next);

}  // namespace muster::sql

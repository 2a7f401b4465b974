#include "sql/run/wiring.h"

namespace muster::sql {
namespace {

class FanOut final : public ChunkSink {
 public:
  explicit FanOut(std::vector<ChunkSink*> sinks) : sinks_(std::move(sinks)) {}
  void Consume(Worker& worker, Chunk& chunk) override {
    for (ChunkSink* sink : sinks_) sink->Consume(worker, chunk);
  }
  void Finish(Worker& worker) override {
    for (ChunkSink* sink : sinks_) sink->Finish(worker);
  }

 private:
  std::vector<ChunkSink*> sinks_;
};

class PackingLane {
 public:
  PackingLane(const Wiring& wiring, const RowForm& form, RowSink* next)
      : key_(form.key), value_(Carried(form.value)), null_keys_(form.null_keys), out_(wiring.cluster(), *next) {}

  void Consume(Worker& worker, const Chunk& chunk) {
    key_.Look(chunk);
    value_.Look(chunk);
    Buffer& block = out_.block();
    for (size_t row = 0; row < chunk.rows; ++row) {
      const bool keyless = null_keys_ != RowForm::NullKeys::kPacked && key_.HasNull(row);
      if (keyless && null_keys_ == RowForm::NullKeys::kDropped) continue;
      const size_t start = BeginRow(block);
      if (!keyless) key_.Append(row, block);
      const size_t key_end = block.size();
      value_.Append(row, block);
      EndRow(block, start, key_end);
      out_.FlushIfFull(worker);
    }
  }
  void Finish(Worker& worker) { out_.Finish(worker); }

 private:
  Packer key_;
  Packer value_;
  const RowForm::NullKeys null_keys_;
  RowWriter out_;
};

class UnpackingLane {
 public:
  UnpackingLane(const Wiring& wiring, const RowForm& form, ChunkSink* next)
      : key_(form.key), value_(Carried(form.value)), out_(wiring, *next, key_, value_) {}

  void Consume(Worker& worker, std::string_view block) {
    for (const Row row : Rows(block)) {
      key_.Unpack(row.key().data(), out_.row());
      value_.Unpack(row.value().data(), out_.row());
      out_.EndRow(worker);
    }
  }
  void Finish(Worker& worker) { out_.Finish(worker); }

 private:
  Unpacker key_;
  Unpacker value_;
  ChunkFiller<Unpacker, Unpacker> out_;
};

template <class T>
void PickCells(const T* from, std::span<const uint16_t> rows, T* to) {
  for (const uint16_t row : rows) *to++ = from[row];
}

}  // namespace

void Picker::Pick(const Chunk& from, size_t count, Chunk& to) {
  const std::span<const uint16_t> rows(picks_.data(), count);
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (i == stores_.size()) stores_.emplace_back(columns_[i]->type);
    const Vector values = from.columns[columns_[i]->slot];
    WithCell(columns_[i]->type, [&]<class T>(T /*cell*/) { PickCells(values.as<T>(), rows, stores_[i].cells<T>()); });
    PickCells(values.present, rows, stores_[i].present());
    to.columns[columns_[i]->slot] = stores_[i].view();
  }
  if (from.offsets != nullptr) PickCells(from.offsets, rows, offsets_.data());
  to.offsets = from.offsets != nullptr ? offsets_.data() : nullptr;
  to.input = from.input;
  to.rows = count;
}

ChunkSink& AddFanOut(const Wiring& wiring, std::vector<ChunkSink*> sinks) {
  return sinks.size() == 1 ? *sinks[0] : wiring.graph.Add<FanOut>(std::move(sinks));
}

ChunkSink& AddPacking(const Wiring& wiring, const RowForm& form, RowSink& next) {
  return wiring.AddChunkSink<PackingLane>(form, &next);
}

RowSink& AddUnpacking(const Wiring& wiring, const RowForm& form, ChunkSink& next) {
  return wiring.AddRowSink<UnpackingLane>(form, &next);
}

}  // namespace muster::sql

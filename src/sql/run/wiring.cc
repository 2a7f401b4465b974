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
      : form_(form), key_(FieldsOf(form.key)), value_(CarriedFields(form.value)), out_(wiring.cluster(), *next) {}

  void Consume(Worker& worker, Chunk& chunk) {
    const PackedRows keys(key_, chunk);
    const PackedRows values(value_, chunk);
    std::array<uint8_t, kChunkRows> keyed;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    MarkKeyedRows(chunk, keys, keyed.data());
    const bool drops = form_.null_keys == RowForm::NullKeys::kDropped;
    for (size_t row = 0; row < chunk.rows; ++row) {
      if (drops && keyed[row] == 0) continue;
      AppendPaddedRow(out_.block(), {keys[row].data(), keys[row].size() * keyed[row]}, values[row]);
      out_.FlushIfFull(worker);
    }
  }
  void Flush(Worker& worker) { out_.Flush(worker); }
  void Finish(Worker& worker) { out_.Finish(worker); }

 private:
  void MarkKeyedRows(const Chunk& chunk, const PackedRows& keys, uint8_t* keyed) const {
    std::memset(keyed, 1, chunk.rows);
    if (form_.null_keys == RowForm::NullKeys::kPacked) return;
    for (const PackedField& field : key_)
      std::transform(keyed, keyed + chunk.rows, chunk.columns[field.slot].present, keyed, std::bit_and());
    if (form_.wanted_keys == nullptr) return;
    for (size_t row = 0; row < chunk.rows; ++row) keyed[row] &= form_.wanted_keys->MayHave(keys[row]) ? 1 : 0;
  }

  const RowForm form_;
  const PackedFields key_;
  const PackedFields value_;
  RowWriter out_;
};

class UnpackingLane {
 public:
  UnpackingLane(const Wiring& wiring, const PackedFields& key, const PackedFields& value, ChunkSink* next)
      : key_(key), value_(value), chunk_(wiring.slots), next_(*next) {}

  void Consume(Worker& worker, std::string_view block) {
    for (RowCursors rows(block); rows.Next();) {
      key_.Unpack(rows.keys());
      value_.Unpack(rows.values());
      key_.Show(chunk_);
      value_.Show(chunk_);
      chunk_.rows = rows.size();
      next_.Consume(worker, chunk_);
    }
  }
  void Finish(Worker& worker) { next_.Finish(worker); }

 private:
  Unpacker key_;
  Unpacker value_;
  Chunk chunk_;
  ChunkSink& next_;
};

}  // namespace

bool RowCursors::Next() {
  const char* at = rest_.data();
  const char* const end = at + rest_.size();
  size_t count = 0;
  for (; count < kChunkRows && at < end; ++count) {
    const Row row(at);
    at += row.bytes().size();
    values_[count] = row.value().data();
    keys_[count] = row.key().data();
  }
  rest_ = {at, end};
  size_ = count;
  return count > 0;
}

Selection SelectionOf(const Exprs& columns) {
  std::vector<size_t> slots;
  for (const Expr* column : columns) slots.push_back(column->slot);
  return Selection(std::move(slots));
}

ChunkDivider DividerOf(const Wiring& wiring, const Exprs& columns) {
  std::vector<std::pair<size_t, Type>> typed;
  for (const Expr* column : columns) typed.emplace_back(column->slot, column->type);
  return {std::move(typed), std::max(8 * wiring.cluster().sizing().block_bytes, Batch::kFullBytes)};
}

ChunkSink& AddFanOut(const Wiring& wiring, std::vector<ChunkSink*> sinks) {
  return sinks.size() == 1 ? *sinks[0] : wiring.graph.Add<FanOut>(std::move(sinks));
}

ChunkSink& AddPacking(const Wiring& wiring, const RowForm& form, RowSink& next) {
  return wiring.AddChunkSink<PackingLane>(form, &next);
}

RowSink& AddUnpacking(const Wiring& wiring, const PackedFields& key, const Exprs& value, ChunkSink& next) {
  return wiring.AddRowSink<UnpackingLane>(key, CarriedFields(value), &next);
}

}  // namespace muster::sql

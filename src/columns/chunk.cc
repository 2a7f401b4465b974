#include "columns/chunk.h"

#include <algorithm>

namespace muster {

void RecordPlaces::Fail(uint64_t offset, std::string_view cause) const {
  if (!are_rows) throw InputError(input, offset, cause);
  throw Error(std::string(input) + ": row " + std::to_string(offset + 1) + ": " + std::string(cause));
}

Vector Chunk::Flatten(size_t slot, Type type) {
  Column& flat = flattened_.try_emplace(slot, type).first->second;
  flat.Assign(columns[slot], rows);
  return columns[slot] = flat.view();
}

void Selection::Apply(const Chunk& from, size_t count, Chunk& to) {
  for (auto& [earlier, rows] : composed_) earlier = nullptr;
  for (const size_t slot : slots_) {
    Vector values = from.columns[slot];
    if (!values.is_constant()) values.selection = values.is_flat() ? rows_.data() : Compose(values.selection, count);
    to.columns[slot] = values;
  }
  to.rows = count;
  to.input = from.input;
  to.offsets = nullptr;
  if (from.offsets == nullptr) return;
  offsets_.Resize(count);
  for (size_t i = 0; i < count; ++i) offsets_[i] = from.offsets[rows_[i]];
  to.offsets = offsets_.data();
}

const uint32_t* Selection::Compose(const uint32_t* earlier, size_t count) {
  auto known = std::ranges::find_if(composed_, [&](const auto& one) { return one.first == earlier || !one.first; });
  if (known == composed_.end()) known = composed_.emplace(known);
  Array<uint32_t>& rows = known->second;
  if (std::exchange(known->first, earlier) == earlier) return rows.data();
  rows.Resize(count);
  for (size_t i = 0; i < count; ++i) rows[i] = earlier[rows_[i]];
  return rows.data();
}

size_t ChunkDivider::BytesOf(const Chunk& chunk, size_t first, size_t rows) const {
  size_t bytes = rows * columns_.size() * sizeof(Text);
  for (const auto& [slot, type] : columns_) {
    if (CellOf(type) != Cell::kText) continue;
    const Vector values = chunk.columns[slot];
    for (size_t row = first; row < first + rows; ++row) {
      const size_t cell = values.is_flat() ? row : values.selection[row];
      bytes += values.as<Text>()[cell].size() * values.present[cell];
    }
  }
  return bytes;
}

void ChunkDivider::Pass(Worker& worker, Chunk& chunk, ChunkSink& next) {
  if (BytesOf(chunk, 0, chunk.rows) <= most_bytes_) return next.Consume(worker, chunk);
  PassPart(worker, chunk, 0, chunk.rows, next);
}

void ChunkDivider::PassPart(Worker& worker, const Chunk& chunk, size_t first, size_t rows, ChunkSink& next) {
  if (rows > 1 && BytesOf(chunk, first, rows) > most_bytes_) {
    PassPart(worker, chunk, first, rows / 2, next);
    return PassPart(worker, chunk, first + rows / 2, rows - rows / 2, next);
  }
  part_.columns.resize(chunk.columns.size());
  for (const auto& [slot, type] : columns_) part_.columns[slot] = chunk.columns[slot].From(first, type);
  part_.rows = rows;
  part_.input = chunk.input;
  part_.offsets = chunk.offsets == nullptr ? nullptr : chunk.offsets + first;
  next.Consume(worker, part_);
  worker.Poll();
}

}  // namespace muster

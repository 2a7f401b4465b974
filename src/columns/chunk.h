// Rows on their way from one operator to the next, by column.
#pragma once

#include <map>

#include "cluster/worker.h"
#include "columns/column.h"

namespace muster {

// What the offsets of records refer to.
struct RecordPlaces {
  [[noreturn]] void Fail(uint64_t offset, std::string_view cause) const;

  std::string_view input;
  bool are_rows = false;
};

class Chunk {
 public:
  explicit Chunk(size_t slots) : columns(slots) {}

  // The column in that slot, which is made flat unless it is already. So only what is used is ever copied.
  Vector Flat(size_t slot, Type type) { return columns[slot].is_flat() ? columns[slot] : Flatten(slot, type); }

  size_t rows = 0;              // At most kChunkRows.
  std::vector<Vector> columns;  // By slot. Only those that are needed further on are set.

  // While rows still stand for records: where those are, for messages.
  RecordPlaces input;
  const uint64_t* offsets = nullptr;

 private:
  Vector Flatten(size_t slot, Type type);

  std::map<size_t, Column> flattened_;
};

// Whoever takes chunks. All workers of the rank call it at once, each for its own stream.
class ChunkSink {
 public:
  virtual ~ChunkSink() = default;

  // The values are valid only during the call. It may add columns to the chunk.
  virtual void Consume(Worker& worker, Chunk& chunk) = 0;

  // This worker has no more chunks. Every worker calls it once.
  virtual void Finish(Worker& worker) = 0;
};

// Some rows of a chunk, in any order and with repeats.
class Selection {
 public:
  // `slots` are the columns that it passes on.
  explicit Selection(std::vector<size_t> slots) : slots_(std::move(slots)) {}

  // Where to list up to `most` rows.
  uint32_t* List(size_t most) {
    rows_.Resize(most);
    return rows_.data();
  }

  // Gives `to` the first `count` that were listed, as dictionaries over `from`. They are valid until the next call.
  void Apply(const Chunk& from, size_t count, Chunk& to);

 private:
  const uint32_t* Compose(const uint32_t* earlier, size_t count);

  std::vector<size_t> slots_;
  Array<uint32_t> rows_;
  Array<uint64_t> offsets_;
  std::vector<std::pair<const uint32_t*, Array<uint32_t>>> composed_;  // With each earlier selection.
};

// Passes chunks on in parts of a bounded size. For a producer whose rows may repeat long text, or be very wide: that
// costs nothing until a later step copies them.
class ChunkDivider {
 public:
  // `columns` are the slots and types of those that are passed on.
  ChunkDivider(std::vector<std::pair<size_t, Type>> columns, size_t most_bytes)
      : columns_(std::move(columns)), most_bytes_(most_bytes) {}

  void Pass(Worker& worker, Chunk& chunk, ChunkSink& next);

 private:
  size_t BytesOf(const Chunk& chunk, size_t first, size_t rows) const;
  void PassPart(Worker& worker, const Chunk& chunk, size_t first, size_t rows, ChunkSink& next);

  std::vector<std::pair<size_t, Type>> columns_;
  size_t most_bytes_;
  Chunk part_{0};
};

}  // namespace muster

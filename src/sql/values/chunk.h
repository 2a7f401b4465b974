// Columns as a query works on them: a chunk of rows at a time, small enough to stay in the cache.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "cluster/worker.h"
#include "formats/batch.h"
#include "sql/values/type.h"

namespace muster::sql {

inline constexpr size_t kChunkRows = 1024;

// A view of one column's values. The cell of a null holds anything.
struct Vector {
  template <class T>
  const T* as() const {
    return static_cast<const T*>(cells);
  }

  const void* cells = nullptr;
  const uint8_t* present = nullptr;  // 1, or 0 for null. Padding follows it.
};

// Room for a chunk's values of one type.
class VectorStore {
 public:
  explicit VectorStore(Type type);

  template <class T>
  T* cells() {
    return reinterpret_cast<T*>(cells_.data());
  }
  uint8_t* present() { return present_.data(); }
  Vector view() const { return {cells_.data(), present_.data()}; }

  template <class T>
  void Set(size_t row, T value) {
    cells<T>()[row] = value;
    present_[row] = 1;
  }

 private:
  Buffer cells_;
  Array<uint8_t> present_;
};

// Holds the text that a chunk's cells point to. Nothing in it moves until Clear.
class TextArena {
 public:
  // Thrown instead of growing past the limit.
  struct Full {};
  void set_limit(size_t bytes) { limit_ = bytes; }

  char* Allocate(size_t bytes) {
    if (blocks_.empty() || blocks_.back().size() + bytes > blocks_.back().capacity()) AddBlock(bytes);
    return blocks_.back().Extend(bytes);
  }
  Text Keep(std::string_view text) {
    char* const copy = Allocate(text.size());
    CopyBytes(copy, text.data(), text.size());
    return {copy, text.size()};
  }

  // For text whose size is not known beforehand: append to Begin(), then call End().
  Buffer& Begin() {
    building_.Clear();
    return building_;
  }
  Text End() { return Keep(building_.view()); }

  size_t bytes() const { return full_bytes_ + (blocks_.empty() ? 0 : blocks_.back().size()); }
  void Clear();

 private:
  void AddBlock(size_t at_least);

  std::vector<Buffer> blocks_;
  size_t full_bytes_ = 0;  // Of all blocks but the last.
  size_t limit_ = SIZE_MAX;
  Buffer building_;
};

struct Chunk {
  explicit Chunk(size_t slots) : columns(slots) {}

  size_t rows = 0;
  std::vector<Vector> columns;  // By slot. Only those that are needed further on are set.

  // While rows still stand for records: where those are, for messages.
  std::string_view input;
  const uint64_t* offsets = nullptr;
};

// Whoever takes chunks. As RowSink, but it may add columns to the chunk.
class ChunkSink {
 public:
  virtual ~ChunkSink() = default;
  virtual void Consume(Worker& worker, Chunk& chunk) = 0;
  virtual void Finish(Worker& worker) = 0;
};

// Rows [first, first + rows) of a reader's column. Text and HUGEINT cells are made in `store`.
Vector ViewOf(const Column& column, Type type, size_t first, size_t rows, VectorStore& store);

// A member that a copy of its owner does not share or inherit: each worker's copy of a kernel gets its own.
template <class T>
struct Unshared {
  Unshared() = default;
  Unshared(const Unshared& /*other*/) {}
  Unshared& operator=(const Unshared&) = delete;

  T value{};
};

}  // namespace muster::sql

// What operators pass, send and spill. A row is a key and a value, both plain bytes, stored as their two 32-bit
// lengths followed by the bytes themselves. A block is rows end to end. Keys are packed so that comparing their bytes
// compares their meaning, which lets one hash table and one sorter serve every type.
#pragma once

#include <array>
#include <string_view>

#include "base/buffer.h"
#include "base/short_bytes.h"
#include "cluster/cluster.h"
#include "storage/spill/spill_store.h"

namespace muster {

// What operators draw on.
struct Runtime {
  Cluster& cluster;
  SpillStore& spill;
};

// A view of a stored row.
class Row {
 public:
  static constexpr size_t kHeaderBytes = 2 * sizeof(uint32_t);
  static constexpr size_t kLargestBytes = size_t{1} << 30;

  Row() = default;
  explicit Row(const char* stored) : stored_(stored) {}

  // The row whose value begins there.
  static Row Before(const char* value, size_t key_size) { return Row(value - key_size - kHeaderBytes); }

  // Returns where the key goes.
  static char* PutHeader(char* to, size_t key_size, size_t value_size) {
    Store(to, static_cast<uint32_t>(key_size));
    Store(to + sizeof(uint32_t), static_cast<uint32_t>(value_size));
    return to + kHeaderBytes;
  }

  std::string_view key() const { return {stored_ + kHeaderBytes, key_size()}; }
  std::string_view value() const { return {stored_ + kHeaderBytes + key_size(), value_size()}; }
  std::string_view bytes() const { return {stored_, kHeaderBytes + key_size() + value_size()}; }

 private:
  size_t key_size() const { return Load<uint32_t>(stored_); }
  size_t value_size() const { return Load<uint32_t>(stored_ + sizeof(uint32_t)); }

  const char* stored_ = nullptr;
};

// `for (const Row row : Rows(block))`.
class Rows {
 public:
  struct Iterator {
    Row operator*() const { return Row(at); }
    void operator++() { at += Row(at).bytes().size(); }
    bool operator==(const Iterator&) const = default;

    const char* at;
  };

  explicit Rows(std::string_view block) : block_(block) {}
  Iterator begin() const { return {block_.data()}; }
  Iterator end() const { return {block_.data() + block_.size()}; }

 private:
  std::string_view block_;
};

inline void CheckRowSize(size_t bytes) {
  if (bytes > Row::kLargestBytes) throw Error("one key and value exceed 1 GiB, the limit");
}

// For a row whose size is not known beforehand: append its key and then its value between these two.
inline size_t BeginRow(Buffer& block) {
  block.Extend(Row::kHeaderBytes);
  return block.size() - Row::kHeaderBytes;
}
inline void EndRow(Buffer& block, size_t start, size_t key_end) {
  CheckRowSize(block.size() - start);
  Store(block.data() + start, std::array{static_cast<uint32_t>(key_end - start - Row::kHeaderBytes),
                                         static_cast<uint32_t>(block.size() - key_end)});
}

// Appends a row with room for its value, which it returns.
inline char* AppendRow(Buffer& block, std::string_view key, size_t value_size) {
  CheckRowSize(key.size() + value_size);
  char* const to = Row::PutHeader(block.Extend(Row::kHeaderBytes + key.size() + value_size), key.size(), value_size);
  CopyBytes(to, key.data(), key.size());
  return to + key.size();
}

inline void AppendRow(Buffer& block, std::string_view key, std::string_view value) {
  CopyBytes(AppendRow(block, key, value.size()), value.data(), value.size());
}

// Faster, for bytes that padding follows.
[[gnu::always_inline]] inline void AppendPaddedRow(Buffer& block, std::string_view key, std::string_view value) {
  CheckRowSize(key.size() + value.size());
  char* const row = block.Extend(Row::kHeaderBytes + key.size() + value.size());
  CopyPadded(CopyPadded(Row::PutHeader(row, key.size(), value.size()), key), value);
}

template <Plain T>
std::string_view BytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// Key parts for unsigned numbers. Complement a number to sort it descending.
inline void PutKey(Buffer& key, uint64_t number) { key.Put(BigEndian(number)); }
inline uint64_t KeyAt(std::string_view key, size_t offset) { return BigEndian(Load<uint64_t>(key.data() + offset)); }

// Whoever takes rows. All workers of the rank call it at once, each for its own stream.
class RowSink {
 public:
  virtual ~RowSink() = default;

  // `block` is valid only during the call, and is followed by Buffer::kPadding readable bytes.
  virtual void Consume(Worker& worker, std::string_view block) = 0;

  // False while more rows would only pile up. They are still taken; a producer that can pause should.
  virtual bool Ready(Worker& /*worker*/) { return true; }

  // This worker has no more rows. Every worker calls it once.
  virtual void Finish(Worker& worker) = 0;
};

// Gathers one worker's rows into blocks for a sink.
class RowWriter {
 public:
  RowWriter(const Cluster& cluster, RowSink& sink) : sink_(&sink), block_bytes_(cluster.sizing().block_bytes) {}

  void Add(Worker& worker, std::string_view key, std::string_view value) {
    AppendRow(block_, key, value);
    FlushIfFull(worker);
  }
  // Padding follows `row`.
  void Add(Worker& worker, Row row) {
    CopyPadded(block_.Extend(row.bytes().size()), row.bytes());
    FlushIfFull(worker);
  }

  // For rows that are built in place: append whole ones to block(), then call FlushIfFull.
  Buffer& block() { return block_; }
  bool full() const { return block_.size() >= block_bytes_; }
  void FlushIfFull(Worker& worker) {
    if (full()) Flush(worker);
  }

  void Flush(Worker& worker) {
    if (!block_.empty()) sink_->Consume(worker, block_.view());
    block_.Clear();
    if (block_.capacity() > 16 * block_bytes_) block_ = {};  // It has held a long row.
    worker.Poll();
  }

  bool Ready(Worker& worker) { return sink_->Ready(worker); }

  // Lets the worker's other tasks run, until the sink is ready.
  Task Pause(Worker& worker) {
    co_await Until([&] { return Ready(worker); });
  }

  // Flushes, and finishes the sink.
  void Finish(Worker& worker) {
    Flush(worker);
    block_ = {};
    sink_->Finish(worker);
  }

 private:
  RowSink* sink_;
  size_t block_bytes_;
  Buffer block_;
};

}  // namespace muster

#pragma once

#include <vector>

#include "ops/rows.h"

namespace muster {

// Rows that are kept to be read back in the order they were added. Blocks stay in memory while the budget has some to
// spare, and otherwise go to the spill store: this is the one path by which operators spill.
class RowLog {
 public:
  // Any number of readers, on any of the rank's threads, may read a sealed log at once.
  class Reader {
   public:
    explicit Reader(const RowLog& log) : log_(&log) {}

    // The next block, valid until the next call; empty at the end.
    std::string_view NextBlock(Worker& worker) {
      return next_ < log_->blocks() ? log_->Block(worker, next_++, loaded_) : std::string_view();
    }

   private:
    const RowLog* log_;
    size_t next_ = 0;
    Buffer loaded_;
  };

  explicit RowLog(Runtime runtime) : runtime_(runtime), reservation_(runtime.cluster.budget()) {}
  RowLog(RowLog&&) = default;
  RowLog& operator=(RowLog&&) = delete;
  ~RowLog() { Clear(); }

  // Takes one row or a block of them.
  void Add(Worker& worker, std::string_view rows) {
    if (open_.size() + rows.size() > open_.capacity()) StartBlock(worker, rows.size());
    open_.Append(rows);
    bytes_ += rows.size();
  }

  // Makes all that was added readable.
  void Seal(Worker& worker);
  void Clear();

  // Shows `visit` each block of a sealed log, with a checkpoint after each.
  void ForEachBlock(Worker& worker, FunctionRef<void(std::string_view block)> visit) const;

  // Seals the log and does the same, but frees each block as it goes and leaves the log empty.
  void Drain(Worker& worker, FunctionRef<void(std::string_view block)> visit);

  uint64_t bytes() const { return bytes_; }
  size_t blocks() const { return blocks_.size(); }
  size_t largest_block() const { return largest_block_; }

  // A view of the log's own memory, or of `loaded`.
  std::string_view Block(Worker& worker, size_t index, Buffer& loaded) const;

 private:
  struct Stored {
    Buffer bytes;  // Empty if it is spilled.
    SpillStore::Ticket ticket;
  };

  void StartBlock(Worker& worker, size_t at_least);
  void Free(Stored& block);
  void StoreOpenBlock(Worker& worker);

  Runtime runtime_;
  Reservation reservation_;
  std::vector<Stored> blocks_;
  Buffer open_;
  uint64_t bytes_ = 0;
  size_t largest_block_ = 0;
};

}  // namespace muster

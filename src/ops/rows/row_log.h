#pragma once

#include <vector>

#include "ops/rows/rows.h"

namespace muster {

// Rows that are kept to be read back in the order they were added. Blocks stay in memory while the budget has some to
// spare, and otherwise go to the spill store: this is the one path by which operators spill.
class RowLog {
 public:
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

  // Takes a block of them without copying it.
  void Adopt(Worker& worker, Buffer block);

  // Makes all that was added readable.
  void Seal(Worker& worker);
  void Clear();

  // Shows `visit` each block of a sealed log, with a poll after each. Many threads may do so at once.
  void ForEachBlock(Worker& worker, FunctionRef<void(std::string_view block)> visit) const;

  // Seals the log and does the same, but frees each block as it goes and leaves the log empty.
  void Drain(Worker& worker, FunctionRef<void(std::string_view block)> visit);

  // Removes the first block of a sealed log, whose memory or spill space is then free for others. Empty at the end.
  std::string_view TakeBlock(Worker& worker, Buffer& holder);

  uint64_t bytes() const { return bytes_; }
  size_t blocks() const { return stored_ - taken_; }
  size_t largest_block() const { return largest_block_; }

  // A view of the log's own memory, or of `loaded`.
  std::string_view Block(Worker& worker, size_t index, Buffer& loaded) const;

 private:
  struct Stored {
    Buffer bytes;  // Empty if it is spilled.
    SpillStore::Ticket ticket;
  };

  // The list of blocks is in pages, which are themselves spilled once they hold nothing but tickets.
  static constexpr size_t kPageBlocks = 32;
  struct Page {
    std::vector<Stored> blocks;  // Empty if it is spilled.
    SpillStore::Ticket ticket;
  };

  Stored& AddStored(Worker& worker);
  void LoadPage(Recorder& recorder, Page& page);
  void StartBlock(Worker& worker, size_t at_least);
  void Free(Stored& block);
  void Store(Worker& worker, Buffer& block);

  Runtime runtime_;
  Reservation reservation_;
  std::vector<Page> pages_;
  size_t stored_ = 0;  // Blocks.
  size_t taken_ = 0;
  Buffer open_;
  uint64_t bytes_ = 0;
  size_t largest_block_ = 0;
};

}  // namespace muster

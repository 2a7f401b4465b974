#include "ops/row_log.h"

#include <algorithm>

namespace muster {

void RowLog::StartBlock(Worker& worker, size_t at_least) {
  StoreOpenBlock(worker);
  open_.Reserve(std::max(at_least, runtime_.cluster.sizing().block_bytes));
}

void RowLog::StoreOpenBlock(Worker& worker) {
  if (open_.empty()) return;
  largest_block_ = std::max(largest_block_, open_.size());
  if (reservation_.TryResizeIfSpare(reservation_.bytes() + open_.capacity() + Buffer::kPadding)) {
    blocks_.push_back({.bytes = std::exchange(open_, {})});
  } else {
    blocks_.push_back({.ticket = runtime_.spill.Put(worker.recorder(), open_.view())});
    open_.Clear();
  }
}

void RowLog::Seal(Worker& worker) {
  StoreOpenBlock(worker);
  open_ = {};
}

void RowLog::Free(Stored& block) {
  if (block.ticket.size > 0) runtime_.spill.Drop(block.ticket);
  if (!block.bytes.empty()) reservation_.Resize(reservation_.bytes() - block.bytes.capacity() - Buffer::kPadding);
  block = {};
}

void RowLog::Clear() {
  for (Stored& block : blocks_) Free(block);
  blocks_.clear();
  open_.Clear();
  bytes_ = 0;
}

void RowLog::ForEachBlock(Worker& worker, FunctionRef<void(std::string_view block)> visit) const {
  Buffer loaded;
  for (size_t index = 0; index < blocks(); ++index) {
    visit(Block(worker, index, loaded));
    worker.Checkpoint();
  }
}

void RowLog::Drain(Worker& worker, FunctionRef<void(std::string_view block)> visit) {
  Seal(worker);
  size_t index = 0;
  ForEachBlock(worker, [&](std::string_view block) {
    visit(block);
    Free(blocks_[index++]);
  });
  Clear();
}

std::string_view RowLog::Block(Worker& worker, size_t index, Buffer& loaded) const {
  const Stored& block = blocks_[index];
  if (!block.bytes.empty()) return block.bytes.view();
  runtime_.spill.Get(worker.recorder(), block.ticket, loaded);
  return loaded.view();
}

}  // namespace muster

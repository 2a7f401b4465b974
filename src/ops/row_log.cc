#include "ops/row_log.h"

#include <algorithm>

namespace muster {

void RowLog::StartBlock(Worker& worker, size_t at_least) {
  Store(worker, open_);
  open_.Reserve(std::max(at_least, runtime_.cluster.sizing().block_bytes));
}

// Leaves `block` empty.
void RowLog::Store(Worker& worker, Buffer& block) {
  if (block.empty()) return;
  largest_block_ = std::max(largest_block_, block.size());
  const bool sparse = block.size() < block.capacity() / 2;
  Buffer tight(sparse ? block.view() : std::string_view());
  Buffer& kept = sparse ? tight : block;
  if (reservation_.TryResizeIfSpare(reservation_.bytes() + kept.capacity() + Buffer::kPadding)) {
    blocks_.push_back({.bytes = std::exchange(kept, {})});
  } else {
    blocks_.push_back({.ticket = runtime_.spill.Put(worker.recorder(), block.view())});
  }
  block.Clear();
}

void RowLog::Adopt(Worker& worker, Buffer block) {
  Seal(worker);
  bytes_ += block.size();
  Store(worker, block);
}

void RowLog::Seal(Worker& worker) {
  Store(worker, open_);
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
  taken_ = 0;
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
  for (Buffer holder; blocks() > 0; worker.Checkpoint()) visit(TakeBlock(worker, holder));
}

std::string_view RowLog::TakeBlock(Worker& worker, Buffer& holder) {
  if (blocks() == 0) return {};
  Stored& block = blocks_[taken_];
  if (block.bytes.empty()) {
    runtime_.spill.Get(worker.recorder(), block.ticket, holder);
  } else {
    reservation_.Resize(reservation_.bytes() - block.bytes.capacity() - Buffer::kPadding);
    holder = std::move(block.bytes);
  }
  Free(block);
  bytes_ -= holder.size();
  if (++taken_ == blocks_.size()) {
    blocks_ = std::vector<Stored>();
    taken_ = 0;
  }
  return holder.view();
}

std::string_view RowLog::Block(Worker& worker, size_t index, Buffer& loaded) const {
  const Stored& block = blocks_[taken_ + index];
  if (!block.bytes.empty()) return block.bytes.view();
  runtime_.spill.Get(worker.recorder(), block.ticket, loaded);
  return loaded.view();
}

}  // namespace muster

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

void RowLog::Clear() {
  for (const Stored& block : std::exchange(blocks_, {})) {
    if (block.bytes.empty()) runtime_.spill.Drop(block.ticket);
  }
  open_.Clear();
  bytes_ = 0;
  reservation_.Resize(0);
}

std::string_view RowLog::Block(Worker& worker, size_t index, Buffer& loaded) const {
  const Stored& block = blocks_[index];
  if (!block.bytes.empty()) return block.bytes.view();
  runtime_.spill.Get(worker.recorder(), block.ticket, loaded);
  return loaded.view();
}

}  // namespace muster

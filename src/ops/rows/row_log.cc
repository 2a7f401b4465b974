#include "ops/rows/row_log.h"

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
    AddStored(worker).bytes = std::exchange(kept, {});
  } else {
    Stored& stored = AddStored(worker);
    stored.ticket = runtime_.spill.Put(worker.recorder(), block.view());
  }
  block.Clear();
}

RowLog::Stored& RowLog::AddStored(Worker& worker) {
  if (stored_ % kPageBlocks == 0) {
    const auto is_spilled = [](const Stored& block) { return block.ticket.size > 0; };
    if (!pages_.empty() && std::ranges::all_of(pages_.back().blocks, is_spilled)) {
      Buffer tickets;
      for (const Stored& block : pages_.back().blocks) tickets.Put(block.ticket);
      pages_.back() = {.ticket = runtime_.spill.Put(worker.recorder(), tickets.view())};
    }
    pages_.emplace_back();
  }
  ++stored_;
  return pages_.back().blocks.emplace_back();
}

void RowLog::LoadPage(Recorder& recorder, Page& page) {
  if (page.ticket.size == 0) return;
  Buffer tickets;
  runtime_.spill.Get(recorder, page.ticket, tickets);
  for (ByteReader in(tickets.view()); !in.done();) page.blocks.push_back({.ticket = in.Get<SpillStore::Ticket>()});
  runtime_.spill.Drop(std::exchange(page.ticket, {}));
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
  for (Page& page : pages_) {
    if (page.ticket.size > 0) {
      try {
        Recorder unused;
        LoadPage(unused, page);
      } catch (const Error&) {  // A store that has failed cannot be tidied.
        runtime_.spill.Drop(page.ticket);
      }
    }
    for (Stored& block : page.blocks) Free(block);
    page = {};
  }
  pages_.clear();
  stored_ = taken_ = 0;
  open_.Clear();
  bytes_ = 0;
}

void RowLog::ForEachBlock(Worker& worker, FunctionRef<void(std::string_view block)> visit) const {
  Buffer loaded;
  for (size_t index = 0; index < blocks(); ++index) {
    visit(Block(worker, index, loaded));
    worker.Poll();
  }
}

void RowLog::Drain(Worker& worker, FunctionRef<void(std::string_view block)> visit) {
  Seal(worker);
  for (Buffer holder; blocks() > 0; worker.Poll()) visit(TakeBlock(worker, holder));
}

std::string_view RowLog::TakeBlock(Worker& worker, Buffer& holder) {
  if (blocks() == 0) return {};
  Page& page = pages_[taken_ / kPageBlocks];
  LoadPage(worker.recorder(), page);
  Stored& block = page.blocks[taken_ % kPageBlocks];
  if (block.bytes.empty()) {
    runtime_.spill.Get(worker.recorder(), block.ticket, holder);
  } else {
    reservation_.Resize(reservation_.bytes() - block.bytes.capacity() - Buffer::kPadding);
    holder = std::move(block.bytes);
  }
  Free(block);
  bytes_ -= holder.size();
  if (++taken_ % kPageBlocks == 0) page = {};
  if (taken_ == stored_) {
    pages_.clear();
    stored_ = taken_ = 0;
  }
  return holder.view();
}

std::string_view RowLog::Block(Worker& worker, size_t index, Buffer& loaded) const {
  const Page& page = pages_[(taken_ + index) / kPageBlocks];
  const size_t place = (taken_ + index) % kPageBlocks;
  SpillStore::Ticket ticket;
  if (page.ticket.size > 0) {
    runtime_.spill.Get(worker.recorder(), page.ticket, loaded);
    ticket = Load<SpillStore::Ticket>(loaded.data() + place * sizeof ticket);
  } else if (page.blocks[place].bytes.empty()) {
    ticket = page.blocks[place].ticket;
  } else {
    return page.blocks[place].bytes.view();
  }
  runtime_.spill.Get(worker.recorder(), ticket, loaded);
  return loaded.view();
}

}  // namespace muster

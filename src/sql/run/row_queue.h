// A stack and a queue of rows for one worker, which spill.
#pragma once

#include "ops/rows/row_log.h"

namespace muster::sql {

// It is filled, and then emptied before it is filled again.
class RowStack {
 public:
  explicit RowStack(Runtime runtime) : block_bytes_(runtime.cluster.sizing().block_bytes), lower_(runtime) {}

  bool empty() const { return starts_.empty(); }

  void Push(Worker& worker, std::string_view key, std::string_view value) {
    if (top_.size() >= block_bytes_) {
      lower_.Adopt(worker, std::exchange(top_, {}));
      blocks_ = lower_.blocks();
      starts_.clear();
    }
    starts_.push_back(top_.size());
    AppendRow(top_, key, value);
  }

  // Valid until the next change.
  Row top() const { return Row(top_.data() + starts_.back()); }

  void Pop(Worker& worker) {
    top_.Resize(starts_.back());
    starts_.pop_back();
    if (!starts_.empty() || blocks_ == 0) return;
    Buffer loaded;
    top_.Append(lower_.Block(worker, --blocks_, loaded));
    for (const Row row : Rows(top_.view())) starts_.push_back(row.bytes().data() - top_.data());
    if (blocks_ == 0) lower_.Clear();
  }

 private:
  const size_t block_bytes_;
  RowLog lower_;
  size_t blocks_ = 0;  // Of those, that have not been taken.
  Buffer top_;
  std::vector<size_t> starts_;
};

class RowQueue {
 public:
  explicit RowQueue(Runtime runtime) : block_bytes_(runtime.cluster.sizing().block_bytes), middle_(runtime) {}

  bool empty() const { return unread_.empty(); }

  void Push(Worker& worker, std::string_view key, std::string_view value) {
    AppendRow(back_, key, value);
    if (unread_.empty()) return Refill(worker);
    if (back_.size() >= block_bytes_) middle_.Adopt(worker, std::exchange(back_, {}));
  }

  // Valid until the next Pop.
  Row front() const { return Row(unread_.data()); }

  void Pop(Worker& worker) {
    unread_.remove_prefix(front().bytes().size());
    if (unread_.empty()) Refill(worker);
  }

 private:
  void Refill(Worker& worker) {
    if (middle_.blocks() > 0) {
      unread_ = middle_.TakeBlock(worker, front_);
      return;
    }
    std::swap(front_, back_);
    back_.Clear();
    unread_ = front_.view();
  }

  const size_t block_bytes_;
  Buffer front_;
  std::string_view unread_;
  RowLog middle_;
  Buffer back_;
};

}  // namespace muster::sql

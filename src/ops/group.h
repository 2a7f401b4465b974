#pragma once

#include "ops/operator.h"
#include "ops/partitions.h"
#include "ops/rows/key_sample.h"

namespace muster {

// A grouped key is the group's key, then whatever orders the rows within the group, then the length of the first.
// No group's key may be the beginning of another's.
inline void EndGroupedKey(Buffer& key, size_t group_bytes) { key.Put(static_cast<uint32_t>(group_bytes)); }
inline std::string_view GroupOf(std::string_view key) {
  return key.substr(0, Load<uint32_t>(key.data() + key.size() - sizeof(uint32_t)));
}

inline std::string_view WholeKey(std::string_view key) { return key; }

// The rows of one group after another, streamed from a sorter, so that a group may be larger than memory.
class GroupReader {
 public:
  // `group_of` gives the part of a key that names its group. The sorter must be sorted.
  GroupReader(Worker& worker, Sorter& sorter, std::string_view (*group_of)(std::string_view))
      : worker_(worker), sorter_(sorter), group_of_(group_of), row_(sorter.Next(worker)) {}

  // Passes what is left of the current group. False if there is no other.
  bool NextGroup();

  // Valid until NextGroup.
  std::string_view key() const { return key_.view(); }

  // Of all groups so far.
  uint64_t rows() const { return rows_; }

  // The group's next row, valid until the next call.
  std::optional<Row> Next() {
    if (std::exchange(row_taken_, false)) row_ = sorter_.Next(worker_);
    row_taken_ = row_ && SamePadded(group_of_(row_->key()), key_.view());
    if (row_taken_ && ++rows_ % kRowsPerCheckpoint == 0) worker_.Poll();
    return row_taken_ ? row_ : std::nullopt;
  }

 private:
  static constexpr uint64_t kRowsPerCheckpoint = 4096;

  Worker& worker_;
  Sorter& sorter_;
  std::string_view (*group_of_)(std::string_view);
  std::optional<Row> row_;
  bool row_taken_ = false;
  bool started_ = false;
  uint64_t rows_ = 0;
  Buffer key_;
};

// Brings the rows of each group to one worker, which is shown them in the order of their keys.
class Group final : public Operator {
 public:
  class Consumer {
   public:
    virtual ~Consumer() = default;
    virtual void Take(Worker& worker, GroupReader& group) = 0;
    virtual void Finish(Worker& worker) = 0;
  };

  // Of a worker's groups. Any order is faster.
  enum class Order : bool { kAny, kByKey };

  // Collective. Rows must have grouped keys.
  Group(Runtime runtime, Consumer& consumer, Order order, KeyNames names = {});

  void Consume(Worker& worker, std::string_view block) override;
  Task Run(Worker& worker) override;
  bool Serve(Worker& worker) override { return partitions_.Serve(worker); }

 private:
  Consumer& consumer_;
  const KeyNames names_;
  PerWorker<KeySample> samples_;
  SortedPartitions partitions_;
};

}  // namespace muster

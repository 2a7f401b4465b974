#include "ops/hash/hash_table.h"

#include <algorithm>
#include <array>

#include "base/scratch.h"
#include "columns/vector.h"

namespace muster {

HashTable::HashTable(Cluster& cluster, const Combiner& combiner, size_t most_bytes)
    : combiner_(combiner),
      most_bytes_(most_bytes),
      block_bytes_(cluster.sizing().block_bytes),
      sparse_slots_(std::min(block_bytes_ / sizeof(HashSlot), size_t{8192})),
      hash_mask_(cluster.hash_mask()),
      reservation_(cluster.budget()) {}

inline HashSlots HashTable::view() const {
  return {slots_.data(), slots_.size() - 1, arena_.data(), arena_.size() > HashSlots::kCachedBytes,
          static_cast<uint32_t>(hash_mask_)};
}

inline char* HashTable::Insert(HashSlot& slot, uint32_t hash, size_t row_bytes) {
  slot = {static_cast<uint32_t>(arena_.size() + 1), hash};
  ++count_;
  return arena_.Extend(row_bytes);
}

bool HashTable::FindOrAdd(std::span<const std::string_view> keys, size_t value_bytes, char** values) {
  std::array<uint32_t, kChunkRows> hashes;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  std::array<uint32_t, kChunkRows> rest;    // NOLINT(cppcoreguidelines-pro-type-member-init)
  if (slots_.empty()) MakeRoom(1, 0);
  std::span<uint32_t> missing;
  for (const char* arena = nullptr; arena != arena_.data();) {  // Again if making room has moved the rows.
    arena = arena_.data();
    missing = {rest.data(), view().FindMost(keys, Row::kHeaderBytes + keys[0].size() + value_bytes,
                                            {hashes.data(), const_cast<const char**>(values), rest.data()})};
    size_t bytes = 0;
    for (const uint32_t i : missing) {
      CheckRowSize(keys[i].size() + value_bytes);
      bytes += Row::kHeaderBytes + keys[i].size() + value_bytes;
    }
    if (!missing.empty() && !MakeRoom(missing.size(), bytes)) return false;
  }
  for (const HashSlots table = view(); const uint32_t i : missing) {
    HashSlot& slot = slots_[table.Probe(keys[i], hashes[i])];
    if (slot.place == 0) {
      char* const row = Insert(slot, hashes[i], Row::kHeaderBytes + keys[i].size() + value_bytes);
      std::memset(CopyPadded(Row::PutHeader(row, keys[i].size(), value_bytes), keys[i]), 0, value_bytes);
    }
    values[i] = arena_.data() + slot.place - 1 + Row::kHeaderBytes + keys[i].size();
  }
  return true;
}

std::string_view HashTable::Add(std::string_view block) {
  Pending pending;
  std::array<uint32_t, kRowsAtOnce> unsettled{};
  for (size_t bytes = 0; !block.empty(); block.remove_prefix(bytes)) {
    size_t count = 0;
    for (bytes = 0; count < kRowsAtOnce && bytes < std::min(block.size(), block_bytes_); ++count) {
      const Row row(block.data() + bytes);
      pending.keys[count] = row.key();
      bytes += row.bytes().size();
    }
    pending.count = count;
    if (!MakeRoom(count, bytes)) break;
    std::fill_n(pending.values.begin(), count, nullptr);
    view().FindMost({pending.keys.data(), count}, bytes / count,
                    {pending.hashes.data(), pending.values.data(), unsettled.data()});
    const size_t taken = CombineOneByOne(pending, FoldInPlace(pending));
    if (taken < count) return block.substr(pending.row(taken).bytes().data() - block.data());
  }
  return block;
}

// Stops at the first row that is too wide for it.
size_t HashTable::FoldInPlace(const Pending& pending) {
  std::array<Combiner::Fold, kRowsAtOnce> folds;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const size_t too_wide = combiner_.folds_below();
  const HashSlots table = view();
  size_t count = 0;
  size_t taken = 0;
  for (; taken < pending.count; ++taken) {
    const Row row = pending.row(taken);
    const char* value = pending.values[taken];
    if (value == nullptr) {
      HashSlot& slot = slots_[table.Probe(pending.keys[taken], pending.hashes[taken])];
      if (slot.place == 0) {
        CopyPadded(Insert(slot, pending.hashes[taken], row.bytes().size()), row.bytes());
        continue;
      }
      value = table.RowAt(slot.place).value().data();
    }
    const std::string_view state = Row::Before(value, row.key().size()).value();
    if (std::max(state.size(), row.value().size()) >= too_wide) break;
    folds[count++] = {arena_.data() + (state.data() - arena_.data()), row.value().data()};
  }
  if (count > 0) combiner_.FoldAll({folds.data(), count});
  return taken;
}

// Returns where it stopped.
size_t HashTable::CombineOneByOne(const Pending& pending, size_t first) {
  for (size_t i = first; i < pending.count; ++i) {
    const Row row = pending.row(i);
    if (!MakeRoom(1, row.bytes().size())) return i;
    HashSlot& slot = slots_[view().Probe(row.key(), pending.hashes[i])];
    if (slot.place == 0) {
      CopyPadded(Insert(slot, pending.hashes[i], row.bytes().size()), row.bytes());
      continue;
    }
    const std::string_view state = view().RowAt(slot.place).value();
    combiner_.Combine(state, row.value(), combined_);
    if (combined_.size() == state.size()) {
      CopyBytes(arena_.data() + (state.data() - arena_.data()), combined_.data(), combined_.size());
      continue;
    }
    if (!MakeRoom(0, Row::kHeaderBytes + row.key().size() + combined_.size())) return i;
    slot.place = arena_.size() + 1;
    AppendRow(arena_, row.key(), combined_.view());
    has_dead_rows_ = true;
  }
  return pending.count;
}

bool HashTable::MakeRoom(size_t rows, size_t bytes) {
  // Collisions are hard to predict, so a table that stays in the cache anyway is kept sparse.
  const size_t slots_needed =
      std::max({2 * (count_ + rows), std::min(16 * count_, sparse_slots_), HashSlots::kFewestSlots});
  const size_t bytes_needed = arena_.size() + bytes;
  if (slots_needed <= slots_.size() && bytes_needed <= arena_.capacity()) [[likely]]
    return true;

  const size_t slot_count = std::max(slots_.size(), std::bit_ceil(slots_needed));
  const size_t capacity =
      bytes_needed <= arena_.capacity() ? arena_.capacity() : std::max(bytes_needed, arena_.capacity() / 4 * 5);
  const uint64_t total = uint64_t{capacity} + slot_count * sizeof(HashSlot);
  const uint64_t while_rehashing = slot_count > slots_.size() ? slots_.capacity_bytes() : 0;
  if (!empty() && (total > most_bytes_ || !reservation_.TryResize(total + while_rehashing))) return false;

  arena_.Reserve(capacity);
  if (slot_count > slots_.size()) Rehash(slot_count);
  reservation_.Resize(total);
  return true;
}

void HashTable::Rehash(size_t slot_count) {
  const Array<HashSlot> old = std::exchange(slots_, {});
  slots_.Resize(slot_count);
  std::fill(slots_.begin(), slots_.end(), HashSlot{});
  for (const HashSlot& slot : old) {
    if (slot.place == 0) continue;
    size_t at = slot.hash & (slot_count - 1);
    while (slots_[at].place != 0) at = (at + 1) & (slot_count - 1);
    slots_[at] = slot;
  }
}

void HashTable::Drain(FunctionRef<void(std::string_view block)> take) {
  if (has_dead_rows_) {
    Scratch block;
    for (const HashSlot& slot : slots_) {
      if (slot.place != 0) block->Append(view().RowAt(slot.place).bytes());
      if (block->size() < block_bytes_ && (block->empty() || &slot + 1 != slots_.end())) continue;
      take(block->view());
      block->Clear();
    }
  } else {
    for (std::string_view rest = arena_.view(); !rest.empty();) {
      size_t bytes = 0;
      while (bytes < std::min(rest.size(), block_bytes_)) bytes += Row(rest.data() + bytes).bytes().size();
      take(rest.substr(0, bytes));
      rest.remove_prefix(bytes);
    }
  }
  std::fill(slots_.begin(), slots_.end(), HashSlot{});
  arena_.Clear();
  count_ = 0;
  has_dead_rows_ = false;
}

void HashTable::Release(FunctionRef<void(std::string_view block)> take) {
  constexpr size_t kForgottenAtOnce = size_t{4} << 20;
  if (has_dead_rows_) {
    Drain(take);
  } else {
    slots_ = {};
    size_t next_forgetting = 0;
    Drain([&](std::string_view block) {
      if (const size_t taken = block.data() - arena_.data(); taken >= next_forgetting) {
        reservation_.Resize(arena_.capacity() - arena_.Forget(taken));
        next_forgetting = taken + kForgottenAtOnce;
      }
      take(block);
    });
  }
  slots_ = {};
  arena_ = {};
  reservation_.Resize(0);
}

}  // namespace muster

#include "ops/hash_table.h"

#include <algorithm>
#include <array>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/hash.h"
#include "base/short_bytes.h"

namespace muster {
namespace {

// Rows that take no more than this are in the cache already.
constexpr size_t kCachedBytes = size_t{256} << 10;

// Both keys are followed by readable padding.
[[gnu::always_inline]] inline bool SameKey(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  if (a.size() > kShortBytes) return a == b;
  return AllZeros(a.size(), [&](size_t at) { return Load<uint64_t>(a.data() + at) ^ Load<uint64_t>(b.data() + at); });
}

// Likewise. A short key is hashed as if it had one fixed length.
uint64_t HashKey(std::string_view key) {
  if (key.size() > kShortBytes) return HashBytes(key);
  const auto words = ShortWords(key.size(), [&](size_t at) { return Load<uint64_t>(key.data() + at); });
  return XXH3_64bits(words.data(), kShortBytes) + key.size();
}

}  // namespace

HashTable::HashTable(Cluster& cluster, const Combiner& combiner, size_t most_bytes)
    : combiner_(combiner),
      most_bytes_(most_bytes),
      block_bytes_(cluster.sizing().block_bytes),
      sparse_slots_(std::min(block_bytes_ / sizeof(Slot), size_t{8192})),
      hash_mask_(cluster.hash_mask()),
      reservation_(cluster.budget()) {}

inline void HashTable::PrefetchRow(const Pending& pending) const {
  // Nearly every key is in its own slot or the next.
  const size_t mask = slots_.size() - 1;
  const size_t home = pending.hash & mask;
  const char* const row = arena_.data() + slots_[(home + (slots_[home].hash != pending.hash ? 1 : 0)) & mask].place;
  const size_t reach = std::clamp<size_t>(pending.row.bytes().size(), Row::kHeaderBytes + kShortBytes, 128) - 2;
  Prefetch(row);
  Prefetch(row + reach / 2);
  Prefetch(row + reach);
}

// Rows are taken in chunks, so that the cache misses of a chunk overlap.
inline size_t HashTable::HashChunk(std::string_view block, std::span<Pending, kChunkRows> chunk, size_t& bytes) const {
  const size_t mask = slots_.empty() ? 0 : slots_.size() - 1;
  const char* at = block.data();
  const char* const end = at + std::min(block.size(), block_bytes_);
  size_t rows = 0;
  for (; rows < kChunkRows && at < end; ++rows) {
    const Row row(at);
    const auto hash = static_cast<uint32_t>(HashKey(row.key()) & hash_mask_);
    at += row.bytes().size();
    chunk[rows] = {row, hash};
    Prefetch(slots_.data() + (hash & mask));
  }
  bytes = at - block.data();
  return rows;
}

std::string_view HashTable::Add(std::string_view block) {
  std::array<Pending, kChunkRows> chunk;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (size_t bytes = 0; !block.empty(); block.remove_prefix(bytes)) {
    const std::span<const Pending> rows(chunk.data(), HashChunk(block, chunk, bytes));
    if (!MakeRoom(rows.size(), bytes)) break;
    if (arena_.size() > kCachedBytes) {
      for (const Pending& pending : rows) PrefetchRow(pending);
    }
    size_t taken = FoldInPlace(rows);
    taken += CombineOneByOne(rows.subspan(taken));
    if (taken < rows.size()) return block.substr(rows[taken].row.bytes().data() - block.data());
  }
  return block;
}

[[gnu::always_inline]] inline size_t HashTable::Probe(std::string_view key, uint32_t hash) const {
  const size_t mask = slots_.size() - 1;
  for (size_t at = hash & mask;; at = (at + 1) & mask) {
    const Slot& slot = slots_[at];
    if (slot.place == 0 || (slot.hash == hash && SameKey(RowAt(slot).key(), key))) return at;
  }
}

void HashTable::FindAll(std::string_view block, FunctionRef<void(std::span<const char* const> values)> take) const {
  std::array<Pending, kChunkRows> chunk;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  std::array<const char*, kChunkRows> values{};
  for (size_t bytes = 0; !block.empty(); block.remove_prefix(bytes)) {
    const size_t rows = HashChunk(block, chunk, bytes);
    for (size_t i = 0; i < rows && arena_.size() > kCachedBytes; ++i) PrefetchRow(chunk[i]);
    for (size_t i = 0; i < rows && !empty(); ++i) {
      const Slot& slot = slots_[Probe(chunk[i].row.key(), chunk[i].hash)];
      values[i] = slot.place == 0 ? nullptr : RowAt(slot).value().data();
    }
    take({values.data(), rows});
  }
}

inline void HashTable::Insert(Slot& slot, const Pending& pending) {
  slot = {pending.hash, static_cast<uint32_t>(arena_.size() + 1)};
  arena_.Append(pending.row.bytes());
  ++count_;
}

// Stops at the first row that is too wide for it.
size_t HashTable::FoldInPlace(std::span<const Pending> chunk) {
  std::array<Combiner::Fold, kChunkRows> folds;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const size_t too_wide = combiner_.folds_below();
  size_t count = 0;
  size_t taken = 0;
  for (; taken < chunk.size(); ++taken) {
    const Row row = chunk[taken].row;
    Slot& slot = slots_[Probe(row.key(), chunk[taken].hash)];
    if (slot.place == 0) {
      Insert(slot, chunk[taken]);
      continue;
    }
    const std::string_view state = RowAt(slot).value();
    if (std::max(state.size(), row.value().size()) >= too_wide) break;
    folds[count++] = {arena_.data() + (state.data() - arena_.data()), row.value().data()};
  }
  if (count > 0) combiner_.FoldAll({folds.data(), count});
  return taken;
}

size_t HashTable::CombineOneByOne(std::span<const Pending> chunk) {
  for (size_t i = 0; i < chunk.size(); ++i) {
    const Row row = chunk[i].row;
    if (!MakeRoom(1, row.bytes().size())) return i;
    Slot& slot = slots_[Probe(row.key(), chunk[i].hash)];
    if (slot.place == 0) {
      Insert(slot, chunk[i]);
      continue;
    }
    const std::string_view state = RowAt(slot).value();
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
  return chunk.size();
}

bool HashTable::MakeRoom(size_t rows, size_t bytes) {
  // Collisions are hard to predict, so a table that stays in the cache anyway is kept sparse.
  const size_t slots_needed = std::max(2 * (count_ + rows), std::min(16 * count_, sparse_slots_));
  const size_t bytes_needed = arena_.size() + bytes;
  if (slots_needed <= slots_.size() && bytes_needed <= arena_.capacity()) [[likely]]
    return true;

  const size_t slot_count = std::max(slots_.size(), std::bit_ceil(slots_needed));
  const size_t capacity =
      bytes_needed <= arena_.capacity() ? arena_.capacity() : std::max(bytes_needed, arena_.capacity() / 4 * 5);
  const uint64_t total = uint64_t{capacity} + slot_count * sizeof(Slot);
  const uint64_t while_rehashing = slot_count > slots_.size() ? slots_.capacity_bytes() : 0;
  if (!empty() && (total > most_bytes_ || !reservation_.TryResize(total + while_rehashing))) return false;

  arena_.Reserve(capacity);
  if (slot_count > slots_.size()) Rehash(slot_count);
  reservation_.Resize(total);
  return true;
}

void HashTable::Rehash(size_t slot_count) {
  const Array<Slot> old = std::exchange(slots_, {});
  slots_.Resize(slot_count);
  std::fill(slots_.begin(), slots_.end(), Slot{});
  for (const Slot& slot : old) {
    if (slot.place == 0) continue;
    size_t at = slot.hash & (slot_count - 1);
    while (slots_[at].place != 0) at = (at + 1) & (slot_count - 1);
    slots_[at] = slot;
  }
}

void HashTable::Drain(FunctionRef<void(std::string_view block)> take) {
  if (has_dead_rows_) {
    for (const Slot& slot : slots_) {
      if (slot.place != 0) take(RowAt(slot).bytes());
    }
  } else {
    for (std::string_view rest = arena_.view(); !rest.empty();) {
      size_t bytes = 0;
      while (bytes < std::min(rest.size(), block_bytes_)) bytes += Row(rest.data() + bytes).bytes().size();
      take(rest.substr(0, bytes));
      rest.remove_prefix(bytes);
    }
  }
  std::fill(slots_.begin(), slots_.end(), Slot{});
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

#include "ops/hash/join_index.h"

#include <algorithm>

#include "columns/vector.h"

namespace muster {

bool JoinIndex::TryReserve(Size size) {
  const uint64_t bytes = size.bytes + size.rows * sizeof(Link);
  const uint64_t slots = std::bit_ceil(
      std::max<uint64_t>(2 * size.rows + HashSlots::kFewestSlots, std::min<uint64_t>(8 * size.rows, 4096)));
  if (bytes > UINT32_MAX / 2 || !reservation_.TryResize(bytes + slots * sizeof(HashSlot))) return false;
  rows_.Resize(bytes);
  slots_.Resize(slots);
  std::ranges::fill(slots_, HashSlot{});
  row_bytes_ = size.bytes / std::max<uint64_t>(size.rows, 1);
  return true;
}

void JoinIndex::Add(std::string_view block) {
  constexpr size_t kRowsAtOnce = 64;
  Size size;
  size.Add(block);
  size_t at = used_.fetch_add(size.bytes + size.rows * sizeof(Link));
  const HashSlots table = view();
  std::array<HashSlot, kRowsAtOnce> pending{};
  for (size_t count = 0; !block.empty(); count = 0) {
    for (; count < kRowsAtOnce && !block.empty(); ++count) {
      const Row row(block.data());
      at += sizeof(Link);
      pending[count] = {static_cast<Link>(at + 1), table.Hash(row.key())};
      Prefetch(table.slots + (pending[count].hash & table.mask));
      CopyBytes(rows_.data() + at, block.data(), row.bytes().size());
      at += row.bytes().size();
      block.remove_prefix(row.bytes().size());
    }
    for (const HashSlot slot : std::span(pending.data(), count)) Insert(slot.place, slot.hash);
  }
}

// Keys are compared exactly here: what follows one may be another thread's to write.
void JoinIndex::Insert(Link link, uint32_t hash) {
  const HashSlots table = view();
  for (size_t at = hash & table.mask;; at = (at + 1) & table.mask) {
    const std::atomic_ref<uint64_t> slot(reinterpret_cast<uint64_t&>(slots_[at]));
    for (uint64_t bits = slot.load(std::memory_order_acquire);;) {
      const auto head = std::bit_cast<HashSlot>(bits);
      if (head.place != kNoRow && (head.hash != hash || table.RowAt(head.place).key() != table.RowAt(link).key()))
        break;
      if (head.place != kNoRow && !has_repeated_keys()) has_repeated_keys_ = true;
      Store(rows_.data() + link - 1 - sizeof(Link), head.place);
      if (slot.compare_exchange_weak(bits, std::bit_cast<uint64_t>(HashSlot{link, hash}), std::memory_order_acq_rel))
        return;
    }
  }
}

void JoinIndex::FindAll(std::span<const std::string_view> keys, const char** values) const {
  std::array<uint32_t, kChunkRows> hashes;     // NOLINT(cppcoreguidelines-pro-type-member-init)
  std::array<uint32_t, kChunkRows> unsettled;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const HashSlots table = view();
  const size_t count = table.FindMost(keys, row_bytes_, {hashes.data(), values, unsettled.data()});
  for (const uint32_t i : std::span(unsettled.data(), count)) {
    const Link link = table.slots[table.Probe(keys[i], hashes[i])].place;
    values[i] = link == kNoRow ? nullptr : table.RowAt(link).value().data();
  }
}

}  // namespace muster

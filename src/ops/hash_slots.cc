#include "ops/hash_slots.h"

#include <algorithm>

namespace muster {

void HashSlots::Prepare(std::span<const std::string_view> keys, size_t row_bytes, uint32_t* hashes) const {
  const HashSlots table = *this;
  if (!is_large) {
    for (const std::string_view key : keys) *hashes++ = table.Hash(key);
    return;
  }
  for (size_t i = 0; i < keys.size(); ++i) {
    hashes[i] = table.Hash(keys[i]);
    Prefetch(table.slots + (hashes[i] & table.mask));
  }
  const size_t reach = std::clamp<size_t>(row_bytes, Row::kHeaderBytes + kShortBytes, 128) - 2;
  for (const uint32_t hash : std::span(hashes, keys.size())) {
    // Nearly every key is in its own slot or the next.
    const size_t home = hash & table.mask;
    const char* const row =
        table.rows + table.slots[(home + (table.slots[home].hash != hash ? 1 : 0)) & table.mask].place;
    Prefetch(row);
    Prefetch(row + reach / 2);
    Prefetch(row + reach);
  }
}

}  // namespace muster

#pragma once

#include <cstdint>
#include <string_view>

namespace muster {

// The engine's one hash function (XXH3). It is the same on every machine.
uint64_t HashBytes(std::string_view bytes);

// Which of `parts` owns a hash. It reads the high half, leaving the low half independent for the owner's table.
inline int PartOfHash(uint64_t hash, int parts) {
  return static_cast<int>(((hash >> 32) * static_cast<uint64_t>(parts)) >> 32);
}

}  // namespace muster

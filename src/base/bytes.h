// Unaligned loads and stores. Numbers travel and spill in the machine's own byte order, which must be little-endian.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace muster {

static_assert(std::endian::native == std::endian::little);

template <class T>
concept Plain = std::is_trivially_copyable_v<T>;

template <Plain T>
T Load(const char* from) {
  T value;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <Plain T>
void Store(char* to, const T& value) {
  std::memcpy(to, &value, sizeof value);
}

// Converts to and from the byte order in which memcmp sorts numbers.
inline uint64_t BigEndian(uint64_t value) { return __builtin_bswap64(value); }
inline uint32_t BigEndian(uint32_t value) { return __builtin_bswap32(value); }

[[gnu::always_inline]] inline void Prefetch(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");  // GCC deletes a loop or function that does nothing but prefetch.
}

// memcpy, without the call for the short keys and values that most rows have.
inline void CopyBytes(char* to, const char* from, size_t size) {
  if (size > 16) {
    std::memcpy(to, from, size);
  } else if (size >= 8) {
    Store(to, Load<uint64_t>(from));
    Store(to + size - 8, Load<uint64_t>(from + size - 8));
  } else if (size >= 4) {
    Store(to, Load<uint32_t>(from));
    Store(to + size - 4, Load<uint32_t>(from + size - 4));
  } else if (size > 0) {
    to[0] = from[0];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  }
}

}  // namespace muster

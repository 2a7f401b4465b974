// A view of event data that cannot be read past its end.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string_view>

namespace muster::events {

// Thrown for bytes that cannot be what they claim. From a processor, it rejects the event.
class Unreadable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Bytes in their producer's order. Offsets count bytes and need no alignment; a read past the end throws Unreadable.
class Bytes {
 public:
  Bytes() = default;
  Bytes(std::string_view bytes, bool swapped) : bytes_(bytes), swapped_(swapped) {}

  std::string_view bytes() const { return bytes_; }
  std::size_t size() const { return bytes_.size(); }

  // Whether the producer was big-endian. The functions below make up for that.
  bool swapped() const { return swapped_; }

  [[gnu::always_inline]] std::uint8_t u8(std::size_t at) const { return get<std::uint8_t>(at); }
  [[gnu::always_inline]] std::uint16_t u16(std::size_t at) const { return get<std::uint16_t>(at); }
  [[gnu::always_inline]] std::uint32_t u32(std::size_t at) const { return get<std::uint32_t>(at); }
  [[gnu::always_inline]] std::uint64_t u64(std::size_t at) const { return get<std::uint64_t>(at); }
  double f64(std::size_t at) const { return __builtin_bit_cast(double, u64(at)); }

  [[gnu::always_inline]] Bytes part(std::size_t at, std::uint64_t count) const {
    if (at > size() || count > size() - at) [[unlikely]]
      overrun();
    return {{bytes_.data() + at, static_cast<std::size_t>(count)}, swapped_};
  }
  [[gnu::always_inline]] Bytes from(std::size_t at) const { return part(at, size() - std::min(at, size())); }

 private:
  [[noreturn, gnu::noinline, gnu::cold]] static void overrun() {
    throw Unreadable("a field or count runs past the end of the item");
  }

  template <class Unsigned>
  [[gnu::always_inline]] Unsigned get(std::size_t at) const {
    Unsigned value = 0;
    std::memcpy(&value, part(at, sizeof value).bytes_.data(), sizeof value);
    return swapped_ ? static_cast<Unsigned>(__builtin_bswap64(value) >> (64 - 8 * sizeof value)) : value;
  }

  std::string_view bytes_;
  bool swapped_ = false;
};

}  // namespace muster::events

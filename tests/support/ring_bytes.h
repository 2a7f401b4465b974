// Writes ring items for tests.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

namespace muster::testing {

struct RingBytes {
  std::string Number(uint64_t value, size_t bytes = 4) const {
    std::string text;
    for (; text.size() < bytes; value >>= 8) text += static_cast<char>(value);
    if (big_endian) std::ranges::reverse(text);
    return text;
  }

  std::string Words(std::initializer_list<uint32_t> words) const {
    std::string text;
    for (const uint32_t word : words) text += Number(word);
    return text;
  }

  // With a source, it has a body header.
  std::string Item(uint32_t type, const std::string& body, std::optional<uint32_t> source = {}) const {
    const std::string header = format == 10 ? ""
                               : source     ? Number(20) + Number(77, 8) + Words({*source, 0})
                                            : Number(format == 11 ? 0 : 4);
    return Words({static_cast<uint32_t>(8 + header.size() + body.size()), type}) + header + body;
  }

  std::string FormatItem() const { return format == 10 ? "" : Item(12, Number(format, 2) + Number(0, 2)); }

  std::string StateChange(uint32_t type, uint32_t run, uint32_t elapsed, std::string title) const {
    title.resize(format == 10 ? 84 : 81);
    return Item(type, Words({run, elapsed, 1'700'000'000}) + (format == 10 ? "" : Number(1)) +
                          (format == 12 ? Number(0) : "") + title);
  }

  std::string Scalers(uint32_t end, uint32_t count, bool incremental = true) const {
    if (format == 10)
      return incremental ? Item(20, Words({0, end, 0, 1, count})) : Item(21, Words({0, 0, 0, end, 1, 0, 1, count}));
    return Item(20, Words({0, end, 0, 1, 1, incremental ? 1U : 0U}) + (format == 12 ? Number(0) : "") + Number(count));
  }

  // A physics event with a fragment from each source.
  std::string Built(std::initializer_list<uint32_t> sources, const std::string& data) const {
    std::string fragments;
    for (const uint32_t source : sources) {
      const std::string payload = Item(30, data, source);
      fragments += Number(77, 8) + Words({source, static_cast<uint32_t>(payload.size()), 0}) + payload;
    }
    return Item(30, Number(4 + fragments.size()) + fragments, 9);
  }

  int format = 12;
  bool big_endian = false;
};

}  // namespace muster::testing

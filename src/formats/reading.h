// Types that are guessed. Each value rules some ways of reading its column out, and the column is read in the
// narrowest way that is left. So the guess only ever widens, and does not depend on the order of the values.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/text.h"

namespace muster {

// From narrow to wide. A Column holds text for kHuge, kText and kJson, and a number for the others.
enum class Reading : uint8_t {
  kAbsent,  // No record has the key.
  kNull,
  kBool,
  kInt,
  kHuge,         // Up to 38 digits.
  kDouble,       // But no whole number that a double would round.
  kCommaDouble,  // 1.234,5
  kGroupedInt,   // 1,234,567
  kGroupedDouble,
  kDate,
  kTimestamp,
  kDayFirstDate,
  kDayFirstTimestamp,
  kMonthFirstDate,
  kMonthFirstTimestamp,
  kText,
  kJson,
  kAnythingButObjects,  // Never chosen: it only records that no object has been seen.
};

// The readings that are still possible; at first, all.
class Readings {
 public:
  Readings() = default;
  static Readings Only(Reading reading) { return Readings(BitOf(reading)); }

  // For a value that is not null.
  static Readings OfText(std::string_view text);

  // For a well-formed JSON value. Digits in a string are text.
  static Readings OfJson(std::string_view value);

  bool Has(Reading reading) const { return (bits_ & BitOf(reading)) != 0; }
  void Add(Reading reading) { bits_ |= BitOf(reading); }
  void Remove(Reading reading) { bits_ &= ~BitOf(reading); }
  void Narrow(Readings other) { bits_ &= other.bits_; }
  bool operator==(const Readings&) const = default;

  // Whether the narrowest reading has a rival that gives other values: 1,234 or 01/02/2024.
  bool ambiguous() const;

  // Text, if it is ambiguous.
  Reading Best() const { return ambiguous() ? Reading::kText : Narrowest(); }

 private:
  explicit Readings(uint32_t bits) : bits_(bits) {}
  static uint32_t BitOf(Reading reading) { return uint32_t{1} << static_cast<int>(reading); }
  Reading Narrowest() const { return static_cast<Reading>(std::countr_zero(bits_)); }

  uint32_t bits_ = ~uint32_t{0};
};

inline bool IsKeptAsText(Reading reading) { return reading == Reading::kHuge || reading >= Reading::kText; }

// The bits of the number that `text` stands for, if it fits. A reading that is kept as text gives 0.
std::optional<uint64_t> ReadCell(std::string_view text, Reading reading);

// The fast paths of ReadCell, for plain short numbers. False means only that ReadCell must decide.
[[gnu::always_inline]] inline bool ReadShortInt(std::string_view text, uint64_t& cell) {
  const bool negative = !text.empty() && text[0] == '-';
  text.remove_prefix(negative ? 1 : 0);
  if (text.size() - 1 >= 18 || (text[0] == '0' && text.size() > 1)) return false;
  uint64_t number = 0;
  for (const char c : text) {
    if (!IsDigit(c)) return false;
    number = number * 10 + (c - '0');
  }
  cell = negative ? -number : number;
  return true;
}

// Up to 15 digits and their power of ten are both exact, so one division rounds correctly.
[[gnu::always_inline]] inline bool ReadShortDouble(std::string_view text, uint64_t& cell) {
  static constexpr std::array<double, 15> kPowers = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                                     1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
  const bool negative = !text.empty() && text[0] == '-';
  text.remove_prefix(negative ? 1 : 0);
  if (text.size() - 1 >= 15 || !IsDigit(text[0]) || (text[0] == '0' && text.size() > 1 && text[1] != '.')) return false;
  int64_t digits = 0;
  size_t at = 0;
  for (; at < text.size() && IsDigit(text[at]); ++at) digits = digits * 10 + (text[at] - '0');
  if (at < text.size() && text[at++] != '.') return false;
  const double power = kPowers[text.size() - at];
  for (; at < text.size(); ++at) {
    if (!IsDigit(text[at])) return false;
    digits = digits * 10 + (text[at] - '0');
  }
  cell = std::bit_cast<uint64_t>(static_cast<double>(digits) / power) | uint64_t{negative} << 63;
  return true;
}

}  // namespace muster

// Types that are guessed. Each value rules some ways of reading its column out, and the column is read in the
// narrowest way that is left. So the guess only ever widens, and does not depend on the order of the values.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/bytes.h"
#include "base/text.h"
#include "columns/type.h"

namespace muster {

// From narrow to wide.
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
  kShortYearFirstDate,
  kShortYearFirstTimestamp,
  kText,
  kJson,

  // These are never chosen. They only record something about the values.
  kAnythingButObjects,
  kAnythingButShortYears,
  kAnythingButZones,  // Times with Z, UTC or an offset.
  kAmount,            // A number with a currency or a unit, as $9.50 or 9%, which does not sort as text.
  kLocalTime,         // Nor does a date that is not year first, or a time of day such as 9:05 PM.
};

inline Type TypeOf(Reading reading) {
  using enum Type::Id;
  constexpr std::array kTypes = {kNull,      kNull,   kBool,      kInt,       kHuge, kDouble,    kDouble,
                                 kInt,       kDouble, kDate,      kTimestamp, kDate, kTimestamp, kDate,
                                 kTimestamp, kDate,   kTimestamp, kText,      kJson};
  return kTypes[static_cast<size_t>(reading)];
}

inline bool IsLocalTime(Reading reading) {
  return reading >= Reading::kDayFirstDate && reading <= Reading::kShortYearFirstTimestamp;
}

// The readings that are still possible; at first, all.
class Readings {
 public:
  Readings() = default;
  static Readings Only(Reading reading) { return Readings(BitOf(reading)); }

  // For a value that is not null.
  static Readings OfText(std::string_view text);

  // For empty text that is not null. It is null among numbers or dates, but text by itself.
  static Readings OfEmptyText() { return Readings(~BitOf(Reading::kAbsent) & ~BitOf(Reading::kNull)); }

  // For a well-formed JSON value. Digits in a string are text.
  static Readings OfJson(std::string_view value);

  bool Has(Reading reading) const { return (bits_ & BitOf(reading)) != 0; }
  void Add(Reading reading) { bits_ |= BitOf(reading); }
  void Remove(Reading reading) { bits_ &= ~BitOf(reading); }
  void Narrow(Readings other) { bits_ &= other.bits_; }
  bool operator==(const Readings&) const = default;

  // Whether the narrowest reading has a rival that gives other values: 1,234 or 01/02/2024.
  bool ambiguous() const;

  // Whether it rules nothing out that a value could: there has been none but nulls and empty text.
  bool blank() const { return Has(Reading::kBool) && Has(Reading::kInt); }

  // Whether there are points, and each could as well stand between thousands: 2.155.
  bool points_may_group() const { return Narrowest() == Reading::kDouble && Has(Reading::kCommaDouble); }

  // Text, if it is ambiguous.
  Reading Best() const { return ambiguous() || (blank() && !Has(Reading::kNull)) ? Reading::kText : Narrowest(); }

 private:
  explicit Readings(uint32_t bits) : bits_(bits) {}
  void AddTraitsOf(std::string_view text);  // The readings that are never chosen.
  static uint32_t BitOf(Reading reading) { return uint32_t{1} << static_cast<int>(reading); }
  Reading Narrowest() const { return static_cast<Reading>(std::countr_zero(bits_)); }

  uint32_t bits_ = ~uint32_t{0};
};

inline bool IsKeptAsText(Reading reading) { return reading == Reading::kHuge || reading >= Reading::kText; }

// Whether text that a parser would take for a number, but that is more likely a code (007, 32E0134), is one.
enum class Codes : uint8_t { kAreText, kAreNumbers };

// The bits of the number that `text` stands for, if it fits. A reading that is kept as text gives 0.
std::optional<uint64_t> ReadCell(std::string_view text, Reading reading, Codes codes = Codes::kAreText);

// The digits that some text begins with, up to eight.
struct LeadingDigits {
  static constexpr uint64_t kEachByte = 0x0101010101010101;

  // Each digit's value in its byte.
  static uint64_t WordAt(const char* text) { return Load<uint64_t>(text) ^ (kEachByte * '0'); }
  static size_t CountIn(uint64_t word) {
    return std::countr_zero((word | (word + kEachByte * 0x76)) & (kEachByte * 0x80)) / 8;
  }
  // Of eight digits.
  static int64_t ValueOf(uint64_t word) {
    word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
    word = (word * (1 + (100 << 16)) >> 16) & 0x0000FFFF0000FFFF;
    return static_cast<int64_t>(word * (1 + (uint64_t{10'000} << 32)) >> 32);
  }

  [[gnu::always_inline]] LeadingDigits(const char* text, size_t most)
      : count(std::min(CountIn(WordAt(text)), most)),
        value(ValueOf(WordAt(text) << (32 - 4 * count) << (32 - 4 * count))) {}

  // 10^count.
  int64_t scale() const {
    static constexpr std::array<int64_t, 9> kPowers = {1,       10,        100,        1000,       10'000,
                                                       100'000, 1'000'000, 10'000'000, 100'000'000};
    return kPowers[count];
  }

  size_t count;
  int64_t value;
};

// The fast paths of ReadCell, for plain short numbers; they have no branch that depends on a sign or a length below
// nine. Padding must follow the text. False means only that ReadCell must decide.
[[gnu::always_inline]] inline bool ReadShortInt(std::string_view text, uint64_t& cell) {
  if (text.size() - 1 >= 18) return false;
  const uint64_t negative = text[0] == '-' ? 1 : 0;
  text.remove_prefix(negative);
  LeadingDigits digits(text.data(), text.size());
  uint64_t number = digits.value;
  size_t used = digits.count;
  for (; used < text.size() && digits.count == 8; used += digits.count) {
    digits = {text.data() + used, text.size() - used};
    number = number * digits.scale() + digits.value;
  }
  cell = (number ^ -negative) + negative;
  return (int{used == text.size()} & int{used > 0} & (int{*text.data() != '0'} | int{used == 1})) != 0;
}

// Up to 15 digits and their power of ten are both exact, so one division rounds correctly.
[[gnu::always_inline]] inline bool ReadShortDouble(std::string_view text, uint64_t& cell) {
  if (text.size() - 1 >= 16) return false;
  const uint64_t negative = text[0] == '-' ? 1 : 0;
  text.remove_prefix(negative);
  const LeadingDigits whole(text.data(), text.size());
  const size_t point = int{whole.count < text.size()} & int{text.data()[whole.count] == '.'};
  const size_t rest = text.size() - whole.count - point;
  const LeadingDigits fraction(text.data() + whole.count + point, rest * point);
  const auto digits = static_cast<double>(whole.value * fraction.scale() + fraction.value);
  cell = std::bit_cast<uint64_t>(digits / static_cast<double>(fraction.scale())) | negative << 63;
  return (int{fraction.count == rest} & int{whole.count > 0} & (int{*text.data() != '0'} | int{whole.count == 1})) != 0;
}

}  // namespace muster

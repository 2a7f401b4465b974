#include "columns/number_text.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/compile.h>

#include "base/bytes.h"
#include "base/text.h"

namespace muster {
namespace {

constexpr uint64_t kEightDigits = 100'000'000;
constexpr uint64_t kEightZeros = 0x3030303030303030;

// A digit's value in each byte, the first lowest. Halves, quarters and eighths are divided all at once.
[[gnu::always_inline]] inline uint64_t DigitsOf(uint32_t number) {
  const uint64_t halves = number / 10'000 | uint64_t{number % 10'000} << 32;
  const uint64_t hundreds = (halves * 10'486 >> 20) & 0x0000007F0000007F;
  const uint64_t quarters = hundreds | (halves - 100 * hundreds) << 16;
  const uint64_t tens = (quarters * 103 >> 10) & 0x000F000F000F000F;
  return tens | (quarters - 10 * tens) << 8;
}

// Below kEightDigits.
[[gnu::always_inline]] inline char* WriteShort(char* out, uint32_t number) {
  const uint64_t digits = DigitsOf(number);
  const int zeros = std::countr_zero(digits | uint64_t{1} << 56) / 8;
  Store(out, (digits | kEightZeros) >> 8 * zeros);
  return out + 8 - zeros;
}

char* WriteUnsigned(char* out, uint64_t number) {
  if (number < kEightDigits) return WriteShort(out, number);
  out = WriteUnsigned(out, number / kEightDigits);
  Store(out, DigitsOf(number % kEightDigits) | kEightZeros);
  return out + 8;
}

}  // namespace

char* WriteInt(char* out, Int number) {
  if (static_cast<uint64_t>(number) < kEightDigits) return WriteShort(out, number);
  *out = '-';
  return WriteUnsigned(out + (number < 0 ? 1 : 0), number < 0 ? -static_cast<uint64_t>(number) : number);
}

char* WriteHuge(char* out, Huge number) {
  if (number == static_cast<Int>(number)) return WriteInt(out, static_cast<Int>(number));
  constexpr Int kEighteenDigits = 1'000'000'000'000'000'000;
  const auto low = static_cast<Int>(number % kEighteenDigits);
  return fmt::format_to(WriteHuge(out, number / kEighteenDigits), FMT_COMPILE("{:018}"), std::abs(low));
}

char* WriteDoublePlainly(char* out, double number) {
  char* end = fmt::format_to(out, FMT_COMPILE("{}"), std::isnan(number) ? std::abs(number) : number);
  if (std::all_of(out + 1, end, IsDigit)) end = std::copy_n(".0", 2, end);
  return end;
}

char* WriteFloat(char* out, double number) {
  if (!std::isfinite(number)) return WriteDoublePlainly(out, number);
  char* end = fmt::format_to(out, FMT_COMPILE("{}"), static_cast<float>(number));
  if (std::all_of(out + 1, end, IsDigit)) end = std::copy_n(".0", 2, end);
  return end;
}

char* WriteDecimal(char* out, Huge units, int scale) {
  if (scale == 0) return WriteHuge(out, units);
  if (units < 0) *out++ = '-';
  char* end = WriteHuge(out, units < 0 ? -units : units);
  if (const ptrdiff_t zeros = scale + 1 - (end - out); zeros > 0) {
    std::memmove(out + zeros, out, end - out);
    std::memset(out, '0', zeros);
    end += zeros;
  }
  std::memmove(end - scale + 1, end - scale, scale);
  end[-scale] = '.';
  return end + 1;
}

// Most measured numbers have few decimals. No two decimals of up to 15 digits read as the same double, so one that
// reads back is the shortest.
char* WriteDouble(char* out, double number) {
  const double magnitude = std::abs(number);
  if (!(magnitude >= 1e-4 && magnitude < 1e7)) return WriteDoublePlainly(out, number);
  const auto scaled = static_cast<Int>(magnitude * kEightDigits + 0.5);  // NOLINT(bugprone-incorrect-roundings)
  if (static_cast<double>(scaled) / kEightDigits != magnitude) return WriteDoublePlainly(out, number);
  *out = '-';
  out = WriteShort(out + (number < 0 ? 1 : 0), scaled / kEightDigits);
  const uint64_t decimals = DigitsOf(scaled % kEightDigits);
  *out = '.';
  Store(out + 1, decimals | kEightZeros);
  return out + 9 - std::countl_zero(decimals | 1) / 8;
}

std::optional<Huge> ParseHuge(std::string_view text) {
  text = TrimBlanks(text);
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative || text.starts_with('+') ? 1 : 0);
  const absl::uint128 largest = absl::uint128(absl::Int128Max()) + (negative ? 1 : 0);
  constexpr absl::uint128 kRoomForADigit = absl::MakeUint128(UINT64_MAX / 16, 0);
  absl::uint128 number = 0;
  for (const char c : text) {
    if (!IsDigit(c) || number > kRoomForADigit) return std::nullopt;
    number = number * 10 + (c - '0');
  }
  if (text.empty() || number > largest) return std::nullopt;
  return Huge(negative ? -number : number);
}

Huge PowerOfTen(int exponent) {
  static const auto kPowers = [] {
    std::array<Huge, Type::kMostDigits + 1> powers{1};
    for (size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
    return powers;
  }();
  return kPowers[exponent];
}

std::optional<Huge> ParseDecimal(std::string_view text, Type type, bool exact) {
  text = TrimBlanks(text);
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative || text.starts_with('+') ? 1 : 0);
  const size_t letter = std::min(text.find('e'), text.find('E'));
  const std::optional<Huge> exponent = letter == text.npos ? Huge(0) : ParseHuge(text.substr(letter + 1));
  text = text.substr(0, letter);
  const size_t point = std::min(text.find('.'), text.size());
  if (!exponent || *exponent > 9999 || *exponent < -9999 || text.size() == (point < text.size() ? 1 : 0))
    return std::nullopt;

  const Huge limit = PowerOfTen(type.precision());
  const Huge tenth_of_limit = PowerOfTen(type.precision() - 1);
  Int wanted = static_cast<Int>(point) + static_cast<Int>(*exponent) + type.scale();  // Digits that are still to come.
  Huge units = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (at == point) continue;
    if (!IsDigit(text[at]) || (wanted > 0 ? units >= tenth_of_limit : exact && text[at] != '0')) return std::nullopt;
    if (wanted > 0) units = units * 10 + (text[at] - '0');
    if (wanted-- == 0 && text[at] >= '5') ++units;
  }
  for (; wanted > 0 && units != 0; --wanted, units *= 10) {
    if (units >= tenth_of_limit) return std::nullopt;
  }
  return units < limit ? std::optional(negative ? -units : units) : std::nullopt;
}

std::optional<double> ParseDouble(std::string_view text) {
  text = TrimBlanks(text);
  text.remove_prefix(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace muster

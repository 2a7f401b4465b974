#include "sql/run/wide_sum.h"

#include <array>
#include <cmath>
#include <vector>

namespace muster::sql {
namespace {

// Doubles that add up to `sum` exactly, if it is finite.
std::vector<double> DoublesOf(ExactSum sum) {
  std::vector<double> terms;
  while (sum.value() != 0) {
    sum += ExactSum(-terms.emplace_back(sum.value()));
    if (!std::isfinite(terms.back())) break;
  }
  return terms;
}

void AddProduct(ExactSum& sum, double a, double b) {
  sum += ExactSum(a * b);
  sum += ExactSum(std::fma(a, b, -(a * b)));
}

}  // namespace

bool TryAddDouble(char* sum, double number) {
  const ScaledDouble scaled(number);
  if (scaled.is_outlier()) return false;
  uint64_t carry = 0;
  const auto add = [&](size_t at, uint64_t term) {
    uint64_t word = 0;
    const bool first = __builtin_add_overflow(Load<uint64_t>(sum + at), term, &word);
    carry = uint64_t{first} + uint64_t{__builtin_add_overflow(word, carry, &word)};
    Store(sum + at, word);
  };
  size_t at = scaled.shift / 64 * 8;
  add(at, static_cast<uint64_t>(scaled.digits) << (scaled.shift % 64));
  add(at + 8, scaled.digits >> 1 >> (63 - scaled.shift % 64));
  for (at += 16; at < kWideBytes; at += 8) add(at, scaled.digits >> 63);
  return true;
}

std::optional<Huge> WideAsHuge(const char* sum) {
  const auto low = Load<Huge>(sum);
  return Load<Huge>(sum + 16) == low >> 127 ? std::optional(low) : std::nullopt;
}

double WideAsDouble(const char* sum) {
  auto words = Load<std::array<uint64_t, 4>>(sum);
  const bool negative = words[3] >> 63 != 0;
  for (bool carry = true; uint64_t& word : words) {
    if (negative) word = ~word + (carry ? 1 : 0);
    carry &= word == 0;
  }
  int top = 3;
  while (top >= 0 && words[top] == 0) --top;
  if (top < 0) return 0;
  const int zeros = std::countl_zero(words[top]);
  const absl::uint128 leading = absl::MakeUint128(words[top], top > 0 ? words[top - 1] : 0) << zeros;
  // What is left out must still break a tie.
  const bool more = absl::Uint128Low64(leading) != 0 || (top > 1 && (words[0] | words[top - 2]) != 0);
  const double scale = std::bit_cast<double>(static_cast<uint64_t>(1023 + 64 * top - zeros - 128) << 52);
  return static_cast<double>(absl::Uint128High64(leading) | uint64_t{more}) * (negative ? -scale : scale);
}

ExactSum WideAsExactSum(const char* sum) {
  ExactSum exact(std::ldexp(Load<int32_t>(sum + kWideBytes - 4), 8 * (kWideBytes - 4) - 128));
  for (int at = 0; at < int{kWideBytes} - 4; at += 4)
    exact += ExactSum(std::ldexp(Load<uint32_t>(sum + at), 8 * at - 128));
  return exact;
}

double ScaledDeviations(Int count, const ExactSum& xs, const ExactSum& ys, const ExactSum& products) {
  ExactSum total;
  for (const double term : DoublesOf(products)) AddProduct(total, term, static_cast<double>(count));
  const std::vector<double> terms = DoublesOf(ys);
  for (const double x : DoublesOf(xs)) {
    for (const double y : terms) AddProduct(total, -x, y);
  }
  return total.value();
}

}  // namespace muster::sql

#include "sql/run/double_updates.h"

#include "columns/vector.h"
#include "sql/run/wide_sum.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sql/run/double_updates.cc"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace muster::sql::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using BitsTag = hn::CappedTag<int64_t, 8>;
using Words = std::array<int64_t, kChunkRows>;

HWY_INLINE auto All(int64_t word) { return hn::Set(BitsTag(), word); }
HWY_INLINE auto BitsAt(const double* numbers) {
  return hn::LoadU(BitsTag(), reinterpret_cast<const int64_t*>(numbers));
}

// Adds a signed 128-bit number to the three words at `sum`.
HWY_INLINE void AddTwoWords(char* sum, uint64_t low, int64_t high) {
#if HWY_ARCH_X86_64 && !MUSTER_ADDRESS_SANITIZER  // GCC makes twice the instructions of any other spelling.
  asm("add %3, %0; adc %4, %1; adc %5, %2"
      : "+m"(*reinterpret_cast<char(*)[8]>(sum)), "+m"(*reinterpret_cast<char(*)[8]>(sum + 8)),
        "+m"(*reinterpret_cast<char(*)[8]>(sum + 16))
      : "r"(low), "r"(high), "r"(high >> 63)
      : "cc");
#else
  high += __builtin_add_overflow(Load<uint64_t>(sum), low, &low) ? 1 : 0;
  uint64_t middle = 0;
  const int64_t carry = __builtin_add_overflow(Load<uint64_t>(sum + 8), static_cast<uint64_t>(high), &middle) ? 1 : 0;
  Store(sum, low);
  Store(sum + 8, middle);
  Store(sum + 16, Load<uint64_t>(sum + 16) + (carry + (high >> 63)));
#endif
}

}  // namespace

// Zero, and numbers from 2^-12 to 2^52, are 128-bit counts of 2^-64ths.
bool AddEachDouble(const double* numbers, std::span<char* const> states, size_t at) {
  const BitsTag d;
  alignas(64) Words lows;   // NOLINT(cppcoreguidelines-pro-type-member-init)
  alignas(64) Words highs;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  bool all_added = true;
  for (size_t i = 0; i < states.size(); i += hn::Lanes(d)) {
    const auto bits = BitsAt(numbers + i);
    const auto magnitude = hn::And(bits, All(INT64_MAX));
    const auto exponent = hn::Sub(hn::ShiftRight<52>(magnitude), All(1023 - 12));
    const auto shift = hn::And(exponent, All(63));
    const auto in_range = hn::Eq(shift, exponent);
    const auto mantissa = hn::IfThenElseZero(in_range, hn::Or(hn::And(bits, All((1LL << 52) - 1)), All(1LL << 52)));
    const auto sign = hn::BroadcastSignBit(bits);
    const auto digits = hn::Sub(hn::Xor(mantissa, sign), sign);
    hn::Store(hn::Shl(digits, shift), d, &lows[i]);
    hn::Store(hn::Shr(hn::ShiftRight<1>(digits), hn::Sub(All(63), shift)), d, &highs[i]);
    std::array<uint8_t, 8> others{};
    hn::StoreMaskBits(d, hn::Not(hn::Or(in_range, hn::Eq(magnitude, All(0)))), others.data());
    for (unsigned lanes = others[0]; HWY_UNLIKELY(lanes != 0); lanes &= lanes - 1) {
      const size_t row = i + std::countr_zero(lanes);
      if (row < states.size()) all_added &= TryAddDouble(states[row] + at, numbers[row]);
    }
  }
#pragma GCC unroll 4
  for (size_t i = 0; i < states.size(); ++i) AddTwoWords(states[i] + at + 8, lows[i], highs[i]);
  return all_added;
}

void KeepEachLargestDouble(const double* numbers, uint64_t flip, std::span<char* const> states, size_t at) {
  constexpr auto kInfinity = std::bit_cast<int64_t>(std::numeric_limits<double>::infinity());
  constexpr auto kNan = std::bit_cast<int64_t>(std::numeric_limits<double>::quiet_NaN());
  const BitsTag d;
  alignas(64) Words words;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (size_t i = 0; i < states.size(); i += hn::Lanes(d)) {
    auto bits = BitsAt(numbers + i);
    bits = hn::IfThenElse(hn::Gt(hn::And(bits, All(INT64_MAX)), All(kInfinity)), All(kNan), bits);
    const auto ordered = hn::Xor(bits, hn::Or(hn::BroadcastSignBit(bits), All(INT64_MIN)));
    hn::Store(hn::Xor(ordered, All(static_cast<int64_t>(flip))), d, &words[i]);
  }
#pragma GCC unroll 4
  for (size_t i = 0; i < states.size(); ++i) {
    if (HWY_UNLIKELY(static_cast<uint64_t>(words[i]) > Load<uint64_t>(states[i] + at))) Store(states[i] + at, words[i]);
  }
}

}  // namespace muster::sql::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muster::sql {

HWY_EXPORT(AddEachDouble);
HWY_EXPORT(KeepEachLargestDouble);

bool AddDoubles(const double* numbers, std::span<char* const> states, size_t at) {
  return HWY_DYNAMIC_DISPATCH(AddEachDouble)(numbers, states, at);
}

void KeepLargestDoubles(const double* numbers, uint64_t flip, std::span<char* const> states, size_t at) {
  HWY_DYNAMIC_DISPATCH(KeepEachLargestDouble)(numbers, flip, states, at);
}

}  // namespace muster::sql
#endif

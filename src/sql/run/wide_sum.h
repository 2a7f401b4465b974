// Sums that do not depend on the order of their terms: 256-bit integers, lowest word first, in unaligned bytes.
//
// A double is added as a count of 2^-128ths, which is exact for nearly every one that is measured. The rest, the
// outliers, go to an ExactSum, which is much slower.
#pragma once

#include <bit>
#include <optional>

#include <muster/exact_sum.h>

#include "base/bytes.h"
#include "columns/type.h"

namespace muster::sql {

inline constexpr size_t kWideBytes = 32;

// By words: GCC passes 128-bit sums through the stack.
inline void AddWide(char* sum, const char* term) {
  uint64_t carry = 0;
#pragma GCC unroll 4
  for (size_t at = 0; at < kWideBytes; at += sizeof carry) {
    uint64_t word = 0;
    const bool first = __builtin_add_overflow(Load<uint64_t>(sum + at), Load<uint64_t>(term + at), &word);
    carry = uint64_t{first} + uint64_t{__builtin_add_overflow(word, carry, &word)};
    Store(sum + at, word);
  }
}

inline void StoreWide(char* to, Huge number) {
  Store(to, number);
  Store(to + 16, number >> 127);
}

// A double as digits x 2^(shift - 128).
struct ScaledDouble {
  explicit ScaledDouble(double number) {
    const auto bits = std::bit_cast<uint64_t>(number);
    if (bits << 1 == 0) return;
    const uint64_t mantissa = (bits & ((uint64_t{1} << 52) - 1)) | uint64_t{1} << 52;
    const int zeros = std::countr_zero(mantissa);
    const int exponent = static_cast<int>(bits >> 52 & 0x7FF) - 1023;
    const Int sign = static_cast<Int>(bits) >> 63;
    digits = (static_cast<Int>(mantissa >> zeros) ^ sign) - sign;
    // Below 2^64, no count of rows can overflow the sum.
    shift = exponent < 64 ? exponent - 52 + zeros + 128 : -1;
  }

  bool is_outlier() const { return shift < 0; }

  Int digits = 0;
  int shift = 0;
};

// False, with nothing added, for an outlier.
bool TryAddDouble(char* sum, double number);

// Nothing if it does not fit.
std::optional<Huge> WideAsHuge(const char* sum);

// The nearest double to a sum of doubles.
double WideAsDouble(const char* sum);
ExactSum WideAsExactSum(const char* sum);

// count * products - xs * ys, rounded once: the count squared, times a covariance.
double ScaledDeviations(Int count, const ExactSum& xs, const ExactSum& ys, const ExactSum& products);

}  // namespace muster::sql

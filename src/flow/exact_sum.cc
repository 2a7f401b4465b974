#include <cmath>
#include <limits>

#include <muster/exact_sum.h>

namespace muster {
namespace {

constexpr uint8_t kPlusInfinity = 1;
constexpr uint8_t kMinusInfinity = 2;

bool IsNegative(const std::string& digits) { return !digits.empty() && static_cast<signed char>(digits.back()) < 0; }

// Zeros come before the digits, and the sign after.
unsigned DigitAt(const std::string& digits, int64_t place) {
  if (place < 0) return 0;
  if (place >= std::ssize(digits)) return IsNegative(digits) ? 0xFF : 0;
  return static_cast<uint8_t>(digits[place]);
}

}  // namespace

ExactSum::ExactSum(double value) {
  if (!std::isfinite(value)) {
    not_finite_ = (value < 0 ? 0 : kPlusInfinity) | (value > 0 ? 0 : kMinusInfinity);  // NaN is both.
    return;
  }
  int exponent = 0;
  const auto whole = static_cast<int64_t>(std::ldexp(std::frexp(value, &exponent), 53));
  exponent -= 53;
  scale_ = exponent >> 3;
  const int64_t aligned = whole * (1 << (exponent & 7));
  digits_.assign(reinterpret_cast<const char*>(&aligned), sizeof aligned);
  trim();
}

ExactSum& ExactSum::operator+=(const ExactSum& other) {
  not_finite_ |= other.not_finite_;
  if (other.digits_.empty()) return *this;
  if (digits_.empty()) scale_ = other.scale_;
  const int32_t low = std::min(scale_, other.scale_);
  const int64_t high = std::max(scale_ + std::ssize(digits_), other.scale_ + std::ssize(other.digits_));
  std::string sum(high - low + 1, '\0');
  unsigned carry = 0;
  for (int64_t place = low; place <= high; ++place) {
    carry += DigitAt(digits_, place - scale_) + DigitAt(other.digits_, place - other.scale_);
    sum[place - low] = static_cast<char>(carry);
    carry >>= 8;
  }
  digits_ = std::move(sum);
  scale_ = low;
  trim();
  return *this;
}

// Each number has one form, so that equal sums are equal bytes.
void ExactSum::trim() {
  const size_t zeros = std::min(digits_.find_first_not_of('\0'), digits_.size());
  digits_.erase(0, zeros);
  scale_ = digits_.empty() ? 0 : scale_ + static_cast<int32_t>(zeros);
  while (digits_.size() > 1 &&
         digits_.back() == (static_cast<signed char>(digits_[digits_.size() - 2]) < 0 ? '\xFF' : '\0')) {
    digits_.pop_back();
  }
}

double ExactSum::value() const {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (not_finite_ == kPlusInfinity) return kInfinity;
  if (not_finite_ == kMinusInfinity) return -kInfinity;
  if (not_finite_ != 0) return std::numeric_limits<double>::quiet_NaN();
  if (digits_.empty()) return 0;

  // The lowest digit is never zero, so negating carries no further than it.
  const bool negative = IsNegative(digits_);
  const auto magnitude_at = [&](int64_t place) {
    const unsigned digit = DigitAt(digits_, place);
    return negative ? (~digit + (place == 0 ? 1 : 0)) & 0xFF : digit;
  };
  uint64_t top = 0;
  int64_t place = std::ssize(digits_);
  while (place > 0 && top >> 56 == 0) top = top << 8 | magnitude_at(--place);
  if (place > 0) top |= 1;  // What is left out must still break a tie.
  const double magnitude = std::ldexp(static_cast<double>(top), static_cast<int>(8 * (scale_ + place)));
  return negative ? -magnitude : magnitude;
}

}  // namespace muster

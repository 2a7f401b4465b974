#pragma once

#include <muster/detail/codec.h>

namespace muster {

// A sum of doubles with no rounding until it is read. Unlike double's, its + is associative, so a reduction over it
// gives the same bits on any number of workers.
//
//   values.map([](double x) { return ExactSum(x); }).reduce(ExactSum(), std::plus()).value()
class ExactSum {
 public:
  ExactSum() = default;
  explicit ExactSum(double value);

  ExactSum& operator+=(const ExactSum& other);
  friend ExactSum operator+(ExactSum a, const ExactSum& b) { return a += b; }

  // The nearest double. Infinities and NaN combine as they do in double arithmetic.
  double value() const;

 private:
  friend struct detail::Codec<ExactSum>;

  void trim();

  std::string digits_;      // A two's complement integer in base 256, lowest digit first.
  std::int32_t scale_ = 0;  // The power of 256 that the lowest digit stands for.
  std::uint8_t not_finite_ = 0;
};

template <>
struct detail::Codec<ExactSum> {
  static constexpr bool kFixedWidth = false;

  static void encode(Bytes& out, const ExactSum& sum) {
    detail::encode(out, sum.value());  // So that sums sort by their value.
    detail::encode(out, std::tie(sum.digits_, sum.scale_, sum.not_finite_));
  }
  static void decode(const char*& at, ExactSum& sum) {
    at += sizeof(double);
    auto members = std::tie(sum.digits_, sum.scale_, sum.not_finite_);
    detail::decode(at, members);
  }
};

}  // namespace muster

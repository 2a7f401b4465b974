#pragma once

#include <cstdint>
#include <iterator>

namespace muster {

// Seeded numbers (SplitMix64) that, unlike <random>'s distributions, are the same with every compiler.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t Next() {
    uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  uint64_t Below(uint64_t bound) { return Next() % bound; }
  uint64_t Between(uint64_t low, uint64_t high) { return low + Below(high - low + 1); }
  double Fraction() { return static_cast<double>(Next() >> 11) * 0x1p-53; }
  bool Percent(uint64_t chance) { return Below(100) < chance; }

  template <class Items>
  const auto& Pick(const Items& items) {
    return items[Below(std::size(items))];
  }

 private:
  uint64_t state_;
};

}  // namespace muster

#pragma once

#include <absl/container/flat_hash_map.h>

#include "base/hash.h"
#include "base/short_bytes.h"
#include "base/units.h"
#include "columns/column.h"

namespace muster::parquet {

// Numbers the distinct values of a column chunk, in the order in which they come. Whether that pays depends on the
// values alone, and not on how they are given.
template <class T>
class Dictionary {
 public:
  explicit Dictionary(Type type) : entries_(type) {}

  // False once there are too many; it is then of no more use.
  bool Add(Vector values, size_t count) {
    for (size_t i = 0; i < count; ++i) {
      if (values.present[i] == 0) continue;
      const T value = values.as<T>()[i];
      const auto found = numbers_.find(KeyOf(value));
      const size_t number = found != numbers_.end() ? found->second : entries_.size();
      if (found == numbers_.end() && !Insert(value)) return false;
      if (++added_ <= kMostRemembered) remembered_.Push(number);
    }
    return true;
  }

  bool pays() const { return added_ > 0 && entries_.size() <= added_ - added_ / 3; }
  const Column& entries() const { return entries_; }

  // For the same values again, in order: appends the number of each.
  void AppendNumbers(Vector values, size_t count, Array<uint16_t>& out) {
    const size_t present = std::count(values.present, values.present + count, 1);
    const size_t at = out.size();
    out.Resize(at + present);
    if (told_ + present <= remembered_.size()) {
      std::copy_n(remembered_.data() + told_, present, out.data() + at);
    } else {
      for (size_t i = 0, next = at; i < count; ++i) {
        if (values.present[i] != 0) out[next++] = numbers_.at(KeyOf(values.as<T>()[i]));
      }
    }
    told_ += present;
  }

 private:
  static constexpr size_t kMostEntries = 32'768;
  static constexpr size_t kMostRemembered = kMiB;
  // Where nearly all of the first values differ, there will be too many.
  static constexpr size_t kTrialEntries = 4000;
  static constexpr size_t kTrialValues = 4200;

  // -0 is not 0 here, and every NaN is the same.
  using Key = std::conditional_t<std::is_same_v<T, double>, uint64_t, T>;
  static Key KeyOf(T value) {
    if constexpr (std::is_same_v<T, double>) {
      return std::isnan(value) ? UINT64_MAX : std::bit_cast<uint64_t>(value);
    } else {
      return value;
    }
  }

  struct Hash {
    size_t operator()(Text text) const { return HashBytes(text); }
    size_t operator()(Huge number) const { return HashBytes({reinterpret_cast<const char*>(&number), sizeof number}); }
    template <std::integral Word>
    size_t operator()(Word word) const {
      const absl::uint128 product = absl::uint128(static_cast<uint64_t>(word)) * 0x9E3779B97F4A7C15;
      return absl::Uint128High64(product) ^ absl::Uint128Low64(product);
    }
  };
  struct Equal {
    bool operator()(Text a, Text b) const { return SamePadded(a, b); }
    template <class Number>
    bool operator()(Number a, Number b) const {
      return a == b;
    }
  };

  bool Insert(T value) {
    if (entries_.size() == kMostEntries || (entries_.size() == kTrialEntries && added_ < kTrialValues)) return false;
    if constexpr (std::is_same_v<T, Text>) {
      if (entries_.arena().bytes() + value.size() > kMiB) return false;
      value = entries_.arena().Keep(value);
    }
    numbers_.emplace(KeyOf(value), entries_.size());
    entries_.Add(value);
    return true;
  }

  absl::flat_hash_map<Key, uint16_t, Hash, Equal> numbers_;
  Column entries_;
  uint64_t added_ = 0;
  Array<uint16_t> remembered_;
  uint64_t told_ = 0;
};

}  // namespace muster::parquet

#pragma once

#include <span>

#include "base/buffer.h"

namespace muster {

// How two values of one key become one. It must be associative and commutative, and callable from all threads at once.
class Combiner {
 public:
  struct Fold {
    char* state;
    const char* value;
  };

  virtual ~Combiner() = default;

  // States and values that are shorter than this have one width, and are folded in place, many to a call. Others go
  // through Combine.
  virtual size_t folds_below() const { return SIZE_MAX; }

  // Folds each value into its state, in order. Neither is aligned.
  virtual void FoldAll(std::span<const Fold> folds) const = 0;

  // Replaces the contents of `combined`.
  virtual void Combine(std::string_view state, std::string_view value, Buffer& combined) const {
    combined.Clear();
    combined.Append(state);
    const Fold fold{combined.data(), value.data()};
    FoldAll({&fold, 1});
  }
};

// Values are `counters` 64-bit integers, added one by one. With none, an aggregate keeps the distinct keys.
class SumCombiner final : public Combiner {
 public:
  explicit SumCombiner(size_t counters) : bytes_(counters * sizeof(uint64_t)) {}

  void FoldAll(std::span<const Fold> folds) const override {
    const size_t bytes = bytes_;
    for (const Fold fold : folds) {
      for (size_t at = 0; at < bytes; at += sizeof(uint64_t)) {
        Store(fold.state + at, Load<uint64_t>(fold.state + at) + Load<uint64_t>(fold.value + at));
      }
    }
  }

 private:
  size_t bytes_;
};

}  // namespace muster

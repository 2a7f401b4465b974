#pragma once

#include <string>
#include <vector>

#include "base/random.h"
#include "ops/rows/rows.h"

namespace muster {

// How findings speak of an operator and its keys. Without `of` they do not.
struct KeyNames {
  std::string operation;                                // "the join on author"
  std::function<std::string(std::string_view key)> of;  // Padding follows the key. On any thread.
};

// A uniform sample of the keys that one worker has seen. The samples of all workers together show how the keys are
// distributed, which only ever decides where rows go: never a result.
class KeySample {
 public:
  // Longer keys are cut to this.
  static constexpr size_t kKeyBytes = 256;

  struct Weighted {
    std::string_view key;
    double rows = 0;  // About how many it stands for.
  };

  // It keeps up to `most` keys, if the budget allows.
  explicit KeySample(const Cluster& cluster, size_t most = 1024);

  void Add(std::string_view key) {
    if (++seen_ >= next_taken_) Take(key);
  }

  // `key_at` is asked only for those that are taken.
  template <class KeyAt>
  void AddAll(size_t count, KeyAt key_at) {
    const uint64_t before = seen_;
    while ((seen_ = std::max(seen_ + 1, next_taken_)) <= before + count) Take(key_at(seen_ - before - 1));
    seen_ = before + count;
  }
  void AddAll(std::span<const std::string_view> keys) {
    AddAll(keys.size(), [&](size_t i) { return keys[i]; });
  }

  // Samples may be appended to each other.
  void AppendTo(Buffer& out) const;

  // Gives the heaviest keys to the worker's profile. `spread` is as in KeyLoads.
  void Report(Worker& worker, const KeyNames& names, bool spread) const;

  // The distinct keys of appended samples, in order. They point into `samples`.
  static std::vector<Weighted> Merge(std::string_view samples);

 private:
  void Take(std::string_view key);

  size_t capacity_;
  std::vector<std::string> keys_;
  uint64_t seen_ = 0;
  uint64_t next_taken_ = 0;
  double threshold_ = 1;
  Random random_{0};
};

}  // namespace muster

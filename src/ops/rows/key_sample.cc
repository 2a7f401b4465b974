#include "ops/rows/key_sample.h"

#include <algorithm>
#include <cmath>

namespace muster {

// One worker holds all the samples in the end.
KeySample::KeySample(const Cluster& cluster, size_t most)
    : capacity_(std::max<uint64_t>(
          std::min<uint64_t>(2 * cluster.sizing().open_parcel_bytes / kKeyBytes / cluster.workers(), most), 64)) {}

// Reservoir sampling that draws how many keys to pass over, so that those cost nothing (Li's Algorithm L).
void KeySample::Take(std::string_view key) {
  if (keys_.size() < capacity_) {
    keys_.emplace_back(key.substr(0, kKeyBytes));
    if (keys_.size() < capacity_) return;
  } else {
    keys_[random_.Below(capacity_)] = key.substr(0, kKeyBytes);
  }
  threshold_ *= std::pow(1 - random_.Fraction(), 1.0 / static_cast<double>(capacity_));
  next_taken_ = seen_ + 1 + static_cast<uint64_t>(std::log(1 - random_.Fraction()) / std::log1p(-threshold_));
}

void KeySample::AppendTo(Buffer& out) const {
  for (const std::string& key : keys_) {
    AppendRow(out, key, BytesOf(static_cast<double>(seen_) / static_cast<double>(keys_.size())));
  }
}

void KeySample::Report(Worker& worker, const KeyNames& names, bool spread) const {
  constexpr size_t kNamed = 64;
  if (!names.of || keys_.empty()) return;
  Buffer sample;
  AppendTo(sample);
  std::vector<Weighted> keys = Merge(sample.view());
  KeyLoads loads{names.operation, spread, static_cast<double>(seen_), keys.size()};
  // A key that was cut short may stand for many.
  std::erase_if(keys, [](const Weighted& one) { return one.key.size() == kKeyBytes; });
  std::ranges::stable_sort(keys, std::greater(), &Weighted::rows);
  keys.resize(std::min(keys.size(), kNamed));
  for (const auto& [key, rows] : keys) loads.heaviest.push_back({names.of(key), rows});
  worker.recorder().observations().Add(loads);
}

std::vector<KeySample::Weighted> KeySample::Merge(std::string_view samples) {
  std::vector<Weighted> all;
  for (const Row row : Rows(samples)) all.push_back({row.key(), Load<double>(row.value().data())});
  std::sort(all.begin(), all.end(), [](const Weighted& a, const Weighted& b) { return a.key < b.key; });
  std::vector<Weighted> distinct;
  for (const Weighted& one : all) {
    if (distinct.empty() || distinct.back().key != one.key) distinct.push_back({one.key});
    distinct.back().rows += one.rows;
  }
  return distinct;
}

}  // namespace muster

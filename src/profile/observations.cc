#include "profile/observations.h"

#include <algorithm>

namespace muster {

void Observations::Add(const KeyLoads& more) {
  constexpr size_t kKeysKept = 128;  // Far more than are shown: a key that is light on one worker may be heavy in all.
  constexpr size_t kOperationsKept = 64;
  auto loads = std::ranges::find(keys, more.operation, &KeyLoads::operation);
  if (loads == keys.end()) {
    if (keys.size() == kOperationsKept) return;
    loads = keys.insert(loads, {more.operation, more.spread});
  }
  loads->rows += more.rows;
  loads->distinct = std::max(loads->distinct, more.distinct);
  std::vector<KeyLoads::Key>& heaviest = loads->heaviest;
  for (const KeyLoads::Key& key : more.heaviest) {
    const auto same = std::ranges::find(heaviest, key.name, &KeyLoads::Key::name);
    (same == heaviest.end() ? heaviest.emplace_back(KeyLoads::Key{key.name}) : *same).rows += key.rows;
  }
  std::ranges::stable_sort(heaviest, std::greater(), &KeyLoads::Key::rows);
  heaviest.resize(std::min(heaviest.size(), kKeysKept));
}

void Observations::Add(const Stream& stream) {
  if (stream.seconds > longest_stream.seconds) longest_stream = stream;
}

void Observations::Merge(const Observations& other) {
  for (const KeyLoads& loads : other.keys) Add(loads);
  Add(other.longest_stream);
  for (const Remark& remark : other.remarks) AddRemark(remarks, remark);
  tallies.insert(tallies.end(), other.tallies.begin(), other.tallies.end());
}

}  // namespace muster

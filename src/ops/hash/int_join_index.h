#pragma once

#include <atomic>

#include "columns/vector.h"
#include "ops/hash/join_index.h"

namespace muster {

// The least and the greatest of some whole numbers.
struct IntRange {
  void Add(IntRange other) { *this = {std::min(least, other.least), std::max(most, other.most)}; }
  bool empty() const { return least > most; }

  Int least = INT64_MAX;
  Int most = INT64_MIN;
};

// A JoinIndex for keys that are one packed whole number, and lie close together, as ids do. A bitmap tells which are
// there, and a key's rank among the set bits leads to its rows. So a probe neither packs nor hashes its key, one that
// misses touches only the bitmap, and keys that come in order read memory in order.
class IntJoinIndex {
 public:
  static Int KeyOf(Row row);

  explicit IntJoinIndex(Cluster& cluster) : reservation_(cluster.budget()) {}

  // Once, for all that will be added. False if the keys are too far apart, or the budget has no room.
  [[nodiscard]] bool TryReserve(JoinIndex::Size size, IntRange keys);

  // On one thread, for every block, before any is added.
  void Announce(std::string_view block);
  void EndAnnouncing();

  // Thread-safe.
  void Add(std::string_view block);

  // Lists the rows whose keys are there, and where the value of a row of each is. Returns how many.
  size_t FindAll(Vector keys, size_t count, uint32_t* rows, const char** values) const;

  // The value of the same key's next row, or null.
  const char* Next(const char* value) const {
    const auto link = Load<Link>(value - sizeof(Link));
    return link == kNoRow ? nullptr : values_.data() + link;
  }

  bool has_repeated_keys() const { return has_repeated_keys_; }

 private:
  using Link = uint32_t;  // The place of a value.
  static constexpr Link kNoRow = 0;

  struct Word {
    uint32_t bits;
    uint32_t rank;  // How many bits the words before it have.
  };
  static constexpr uint64_t kWordBits = 32;

  uint32_t RankOf(uint64_t offset) const;

  Reservation reservation_;
  uint64_t least_ = 0;
  uint64_t span_ = 0;  // The bit at that offset is never set, and stands for all beyond it.
  Array<Word> words_;
  Array<Link> heads_;  // By rank.
  Buffer values_;      // Before each, the link to the next.
  std::atomic<size_t> used_ = 0;
  bool has_repeated_keys_ = false;
};

}  // namespace muster

#pragma once

#include "ops/hash_table.h"

namespace muster {

// The right side of a join, in memory: finds the rows that have a key. Once built, any number of threads may read it.
class JoinIndex final : private Combiner {
 public:
  // Leads from one row of a key to the next.
  using Link = uint32_t;
  static constexpr Link kNoRow = 0;

  explicit JoinIndex(Cluster& cluster) : reservation_(cluster.budget()), table_(cluster, *this) {}

  // False if the budget has no room; the index is then of no use.
  [[nodiscard]] bool TryAdd(std::string_view block);

  // The first row of each key of `block`, whose values do not matter.
  void FindAll(std::string_view block, Array<Link>& links) const;

  // `links[i]`. It also prefetches for a later one: a whole block's rows at once would not stay in the cache.
  Link Follow(const Array<Link>& links, size_t i) const {
    if (const Link later = links[std::min(i + 16, links.size() - 1)]; later != kNoRow) {
      const char* const entry = values_.data() + later - kEntryHeaderBytes;
      Prefetch(entry);
      Prefetch(entry + 24);  // Even a short one often lies across two cache lines.
    }
    return links[i];
  }

  std::string_view ValueAt(Link link) const {
    return {values_.data() + link, Load<uint32_t>(values_.data() + link - sizeof(uint32_t))};
  }
  Link Next(Link link) const { return Load<Link>(values_.data() + link - kEntryHeaderBytes); }

 private:
  static constexpr size_t kEntryHeaderBytes = sizeof(Link) + sizeof(uint32_t);

  // Puts a key's new row in front of its others.
  void FoldAll(std::span<const Fold> folds) const override;

  Reservation reservation_;
  mutable Buffer values_;  // For each row: the link to the next, the value's size, and the value, which links point at.
  HashTable table_;        // From a key to its first link.
  Buffer entries_;
};

}  // namespace muster

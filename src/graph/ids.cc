#include "graph/ids.h"

#include <tuple>

#include <hwy/contrib/sort/vqsort.h>

namespace muster::graph {
namespace {

template <class Key, class Id>
void VectorSort(std::span<Id> ids) {
  thread_local const hwy::Sorter kSorter;
  kSorter(reinterpret_cast<Key*>(ids.data()), ids.size_bytes() / sizeof(Key), hwy::SortAscending());
}

}  // namespace

void SortIds(std::span<uint32_t> ids) { VectorSort<uint32_t>(ids); }
void SortIds(std::span<uint64_t> ids) { VectorSort<uint64_t>(ids); }
void SortIds(std::span<std::string_view> ids) { std::sort(ids.begin(), ids.end()); }

// Little-endian, a pair is one number twice as wide.
void SortIdPairs(std::span<uint32_t> ids) { VectorSort<uint64_t>(ids); }
void SortIdPairs(std::span<uint64_t> ids) { VectorSort<hwy::uint128_t>(ids); }

void SortIdPairs(std::span<std::string_view> ids) {
  struct Pair {
    std::string_view second;
    std::string_view first;
  };
  auto* const pairs = reinterpret_cast<Pair*>(ids.data());
  std::sort(pairs, pairs + ids.size() / 2,
            [](const Pair& a, const Pair& b) { return std::tie(a.first, a.second) < std::tie(b.first, b.second); });
}

}  // namespace muster::graph

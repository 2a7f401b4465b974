// Finds what two sorted lists share.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace muster::graph {

// Each writes, in ascending order, the indexes into `a` of the ids that `b` has too, and returns how many there are.
// The lists ascend strictly, and are followed by Buffer::kPadding readable bytes. `out` has room for a.size() + 8.
//
// Numbers are compared eight by eight in vector registers. Where one list is far longer, each id of the shorter is
// looked up in it instead, so the cost follows the shorter.
size_t Intersect(std::span<const uint32_t> a, std::span<const uint32_t> b, uint32_t* out);
size_t Intersect(std::span<const uint64_t> a, std::span<const uint64_t> b, uint32_t* out);
size_t Intersect(std::span<const std::string_view> a, std::span<const std::string_view> b, uint32_t* out);

// std::lower_bound without branches to mispredict.
template <class Id>
size_t LowerBound(std::span<const Id> ids, Id id) {
  if (ids.empty()) return 0;
  size_t first = 0;
  for (size_t count = ids.size(); count > 1; count -= count / 2)
    first += ids[first + count / 2 - 1] < id ? count / 2 : 0;
  return first + (ids[first] < id ? 1 : 0);
}

}  // namespace muster::graph

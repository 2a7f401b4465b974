#include "formats/parquet/read/pruning.h"

#include <cmath>

#include "formats/parquet/fault.h"
#include "formats/parquet/plain.h"
#include "formats/values/casts.h"

namespace muster::parquet {
namespace {

using Range = ScanRequest::Range;

template <class T>
bool IsBelow(T value, const Range::Bound& low) {
  return !low.value.is_null() && (low.excluded ? !IsLess(low.value.as<T>(), value) : IsLess(value, low.value.as<T>()));
}

template <class T>
bool IsAbove(T value, const Range::Bound& high) {
  return !high.value.is_null() &&
         (high.excluded ? !IsLess(value, high.value.as<T>()) : IsLess(high.value.as<T>(), value));
}

bool HasTrustedOrder(const Leaf& leaf, const ColumnChunk::Statistics& statistics) {
  if (leaf.physical == Physical::kInt96 || leaf.type == Type::kInterval || leaf.type == Type::kJson ||
      leaf.type == Type::kNull)
    return false;
  return !statistics.signed_order || (leaf.physical < Physical::kBytes && leaf.logical.is_signed);
}

// Null if it says nothing. A bound that has been cut short is still one, though it may no longer be UTF-8.
Scalar ReadBound(const std::optional<std::string>& bound, const Leaf& leaf, Type type, TextArena& arena) {
  if (!bound) return {};
  if (CellOf(leaf.type) == Cell::kText) return type == leaf.type ? Scalar::Of(Text(*bound)) : Scalar();
  Buffer plain;
  if (leaf.physical == Physical::kBytes) plain.Put(static_cast<uint32_t>(bound->size()));
  plain.Append(*bound);
  std::string_view rest = plain.view();
  Column column(leaf.type, 1);
  try {
    TakePlain(leaf, rest, 1, column);
  } catch (const Fault&) {
    return {};
  }
  column.present()[0] = rest.empty() && !(leaf.type == Type::kDouble && std::isnan(column.Get<double>(0))) ? 1 : 0;
  const Kernel cast = CastKernel(leaf.type, type, false);
  return cast ? Apply(cast, Scalar::At(column.view(), 0, leaf.type), arena) : Scalar();
}

}  // namespace

bool MayHaveRowsIn(const Range& range, const Leaf& leaf, const ColumnChunk& chunk) {
  const ColumnChunk::Statistics& statistics = chunk.statistics;
  if (!HasTrustedOrder(leaf, statistics)) return true;
  if (statistics.nulls == chunk.values && !statistics.least && !statistics.most) return false;
  TextArena arena;
  const Scalar least = ReadBound(statistics.least, leaf, range.type, arena);
  const Scalar most = ReadBound(statistics.most, leaf, range.type, arena);
  if (least.is_null() || most.is_null()) return true;
  // Statistics leave NaN out, which SQL puts above every number.
  if (leaf.type == Type::kDouble && !IsAbove(std::nan(""), range.high)) return true;
  return WithCell(range.type, [&]<class T>(T /*cell*/) {
    return !IsBelow(most.as<T>(), range.low) && !IsAbove(least.as<T>(), range.high);
  });
}

bool MayHaveRowsIn(const Range& range, Type type, Vector values, size_t rows) {
  const bool same_cells = CellOf(type) == CellOf(range.type) && type.scale() == range.type.scale() &&
                          (type == Type::kTimestampNs) == (range.type == Type::kTimestampNs) &&
                          (range.type != Type::Float() || type == Type::Float());
  if (!same_cells) return true;
  return WithCell(type, [&]<class T>(T /*cell*/) {
    const Range::Bound low = range.low;
    const Range::Bound high = range.high;
    if constexpr (std::is_same_v<T, Int>) {  // One comparison for each.
      const Huge least = low.value.is_null() ? INT64_MIN : Huge(low.value.as<Int>()) + int{low.excluded};
      const Huge most = high.value.is_null() ? INT64_MAX : Huge(high.value.as<Int>()) - int{high.excluded};
      const auto base = static_cast<uint64_t>(least);
      const auto width = static_cast<uint64_t>(most - least);
      if (values.is_flat()) {
        return least <= most && std::any_of(values.as<uint64_t>(), values.as<uint64_t>() + rows,
                                            [=](uint64_t cell) { return cell - base <= width; });
      }
    }
    for (size_t row = 0; row < rows; ++row) {
      const size_t cell = values.is_flat() ? row : values.selection[row];
      if (values.present[cell] != 0 && !IsBelow(values.as<T>()[cell], low) && !IsAbove(values.as<T>()[cell], high))
        return true;
    }
    return false;
  });
}

}  // namespace muster::parquet

#include "spectra/analysis/columns.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spectra/analysis/columns.cc"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace muster::spectra::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Vectors stop at 256 bits, since wider ones slow the clock for all the scalar code around these.
void CellsOfAll(const Axis& axis, const double* values, uint32_t* cells) {
#if HWY_HAVE_FLOAT64
  const hn::CappedTag<double, 4> d;
  const hn::Rebind<int32_t, decltype(d)> d32;
  const auto low = hn::Set(d, axis.low);
  const auto high = hn::Set(d, axis.high);
  const auto bins = hn::Set(d, axis.bins);
  // Dividing by a power of two is the same as multiplying by its inverse, which is much faster.
  const double span = axis.high - axis.low;
  const bool invertible = std::bit_cast<uint64_t>(span) << 12 == 0;
  const auto scale = hn::Set(d, invertible ? 1 / span : span);
  for (size_t row = 0; row < EventTable::kRows; row += hn::Lanes(d)) {
    const auto value = hn::LoadU(d, values + row);
    const auto scaled = hn::Mul(bins, hn::Sub(value, low));
    auto channel =
        hn::IfThenElse(hn::Lt(value, high), invertible ? hn::Mul(scaled, scale) : hn::Div(scaled, scale), bins);
    channel = hn::IfThenElse(hn::Lt(value, low), hn::Set(d, -1), channel);
    hn::StoreU(hn::Add(hn::DemoteTo(d32, channel), hn::Set(d32, 1)), d32, reinterpret_cast<int32_t*>(cells + row));
  }
#else
  for (int row = 0; row < EventTable::kRows; ++row) cells[row] = axis.CellOf(values[row]);
#endif
}

RowSet InsideOfAll(const Shape& shape, const double* xs, const double* ys) {
  HWY_ALIGN float x_floats[EventTable::kRows];
  HWY_ALIGN float y_floats[EventTable::kRows];
  for (int row = 0; row < EventTable::kRows; ++row) {
    x_floats[row] = static_cast<float>(xs[row]);
    y_floats[row] = static_cast<float>(ys[row]);
  }
  const hn::CappedTag<float, 8> d;
  RowSet inside = 0;
  for (size_t row = 0; row < EventTable::kRows; row += hn::Lanes(d)) {
    const auto x = hn::Load(d, x_floats + row);
    const auto y = hn::Load(d, y_floats + row);
    auto odd = hn::FirstN(d, 0);
    for (const Shape::Edge& edge : shape.edges()) {
      const auto level = hn::And(hn::Ge(y, hn::Set(d, edge.y_min)), hn::Lt(y, hn::Set(d, edge.y_max)));
      const auto crossing =
          hn::Add(hn::Set(d, edge.start.x), hn::Mul(hn::Set(d, edge.slope), hn::Sub(y, hn::Set(d, edge.start.y))));
      const auto right =
          hn::Or(hn::Ge(x, hn::Set(d, edge.x_max)), hn::And(hn::Ge(x, hn::Set(d, edge.x_min)), hn::Le(crossing, x)));
      odd = hn::Xor(odd, hn::And(level, right));
    }
    uint64_t bits = 0;
    hn::StoreMaskBits(d, odd, reinterpret_cast<uint8_t*>(&bits));
    inside |= bits << row;
  }
  return inside;
}

}  // namespace muster::spectra::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muster::spectra {
namespace {

// Fewer than eight.
bool IsSparse(RowSet rows) {
  if (rows == ~RowSet{0}) return false;
  for (int i = 0; i < 7; ++i) rows &= rows - 1;
  return rows == 0;
}

}  // namespace

HWY_EXPORT(CellsOfAll);
HWY_EXPORT(InsideOfAll);

void CellsOf(const Axis& axis, const double* values, RowSet rows, CellColumn& cells) {
  if (!IsSparse(rows)) return HWY_DYNAMIC_DISPATCH(CellsOfAll)(axis, values, cells.data());
  ForEachRow(rows, [&](int row) { cells[row] = axis.CellOf(values[row]); });
}

RowSet InsideOf(const Shape& shape, const double* xs, const double* ys, RowSet rows) {
  if (!IsSparse(rows)) return rows & HWY_DYNAMIC_DISPATCH(InsideOfAll)(shape, xs, ys);
  RowSet inside = 0;
  ForEachRow(rows, [&](int row) {
    inside |= RowSet{shape.Holds(static_cast<float>(xs[row]), static_cast<float>(ys[row]))} << row;
  });
  return inside;
}

}  // namespace muster::spectra
#endif

#include "spectra/analysis/filler.h"

namespace muster::spectra {

Filler::Filler(const Definitions& definitions, const EventTable& table, GateTester& gates, Tally& tally)
    : spectra_(definitions.spectra),
      table_(table),
      gates_(gates),
      tally_(tally),
      by_slot_(definitions.slot_names.size()),
      filled_in_round_(spectra_.size()) {
  for (uint32_t index = 0; index < spectra_.size(); ++index) {
    if (spectra_[index].type == SpectrumType::kStripChart) continue;
    for (const std::vector<Slot>& slots : spectra_[index].parameters) {
      for (const Slot slot : slots) by_slot_[slot].push_back(index);
    }
  }
}

void Filler::Fill(RowSet accepted) {
  ++round_;
  for (const Slot slot : table_.touched()) {
    for (const uint32_t index : by_slot_[slot]) {
      if (std::exchange(filled_in_round_[index], round_) == round_) continue;
      if (const RowSet rows = accepted & gates_.Passing(spectra_[index].gate); rows != 0) FillOne(index, rows);
    }
  }
}

void Filler::FillOne(uint32_t index, RowSet rows) {
  using enum SpectrumType;
  const Spectrum& spectrum = spectra_[index];
  const std::vector<Slot>& slots = spectrum.parameters[0];
  switch (spectrum.fold ? kGamma2D : spectrum.type) {
    case k1D:
    case kGamma1D:
      for (const Slot slot : slots) FillValues(index, slot, rows);
      break;
    case k2D:
    case kPairs:
      for (size_t i = 0; i < slots.size(); i += 2) FillPair(index, slots[i], slots[i + 1], rows);
      break;
    case kSummary:
      for (uint32_t column = 0; column < slots.size(); ++column) FillColumn(index, column, slots[column], rows);
      break;
    case kGammaSummary:
      for (uint32_t column = 0; column < spectrum.parameters.size(); ++column) {
        for (const Slot slot : spectrum.parameters[column]) FillColumn(index, column, slot, rows);
      }
      break;
    case kProjection:
      for (size_t i = 0; i < slots.size(); i += 2) {
        const RowSet both = rows & table_.rows(slots[i]) & table_.rows(slots[i + 1]);
        if (both != 0)
          FillValues(index, slots[spectrum.along_y ? i + 1 : i], both & gates_.Passing(spectrum.regions[i / 2]));
      }
      break;
    case kBitmask: FillBits(index, slots[0], rows); break;
    case kGamma2D:
    case kDeluxe: FillGamma(index, rows); break;
    case kStripChart: break;
  }
}

void Filler::FillValues(uint32_t index, Slot slot, RowSet rows) {
  rows &= table_.rows(slot);
  if (rows == 0) return;
  CellsOf(spectra_[index].axes[0], table_.column(slot), rows, x_);
  tally_.Add(index, x_, rows);
}

void Filler::FillPair(uint32_t index, Slot x, Slot y, RowSet rows) {
  rows &= table_.rows(x) & table_.rows(y);
  if (rows == 0) return;
  const std::vector<Axis>& axes = spectra_[index].axes;
  CellsOf(axes[0], table_.column(x), rows, x_);
  CellsOf(axes[1], table_.column(y), rows, y_);
  const uint32_t width = axes[0].cells();
  for (size_t row = 0; row < x_.size(); ++row) x_[row] += y_[row] * width;
  tally_.Add(index, x_, rows);
}

void Filler::FillColumn(uint32_t index, uint32_t column, Slot slot, RowSet rows) {
  rows &= table_.rows(slot);
  if (rows == 0) return;
  const std::vector<Axis>& axes = spectra_[index].axes;
  CellsOf(axes[1], table_.column(slot), rows, y_);
  ForEachRow(rows, [&, width = axes[0].cells()](int row) { y_[row] = y_[row] * width + column + 1; });
  tally_.Add(index, y_, rows);
}

void Filler::FillBits(uint32_t index, Slot slot, RowSet rows) {
  const Axis& axis = spectra_[index].axes[0];
  ForEachRow(rows & table_.rows(slot), [&](int row) {
    ForEachRow(LowBitsOf(table_.column(slot)[row]), [&](int bit) { tally_.Add(index, axis.CellOf(bit)); });
  });
}

void Filler::FillGamma(uint32_t index, RowSet rows) {
  const Spectrum& spectrum = spectra_[index];
  const uint32_t width = spectrum.axes[0].cells();
  RowSet hit_rows = 0;
  for (size_t list = 0; list < spectrum.parameters.size(); ++list) {
    const bool on_x = list == 0;
    const bool on_y = list == 1 || spectrum.type == SpectrumType::kGamma2D;
    for (const Slot slot : spectrum.parameters[list]) {
      const RowSet set = rows & table_.rows(slot);
      if (set == 0) continue;
      hit_rows |= set;
      const double* const values = table_.column(slot);
      if (on_x) CellsOf(spectrum.axes[0], values, set, x_);
      if (on_y) CellsOf(spectrum.axes[1], values, set, y_);
      ForEachRow(set, [&](int row) {
        const bool first = !spectrum.fold || std::ranges::count(hits_[row], slot, &Hit::slot) == 0;
        hits_[row].push_back({slot, static_cast<float>(values[row]), on_x ? x_[row] : kOffAxis,
                              on_y ? y_[row] * width : kOffAxis, first});
      });
    }
  }
  ForEachRow(hit_rows, [&](int row) {
    spectrum.fold ? Fold(index, hits_[row]) : FillHits(index, hits_[row], 0, 0);
    hits_[row].clear();
  });
}

void Filler::Fold(uint32_t index, const std::vector<Hit>& hits) {
  const GateId fold = *spectra_[index].fold;
  const Gate& gate = gates_.gate(fold);
  if (!gate.is_gamma()) return;  // It has been deleted or replaced.
  const Shape& shape = gates_.shape(fold);
  for (auto a = hits.begin(); a != hits.end(); ++a) {
    if (!a->first) continue;
    if (gate.type == GateType::kGammaSlice) {
      if (InSlice(gate, a->value)) FillHits(index, hits, a->slot, 0);
      continue;
    }
    for (auto b = a + 1; b != hits.end(); ++b) {
      const bool holds = spectra_[index].type == SpectrumType::kDeluxe
                             ? a->x != kOffAxis && b->y != kOffAxis && shape.Holds(a->value, b->value)
                             : shape.Holds(a->value, b->value) || shape.Holds(b->value, a->value);
      if (b->first && holds) FillHits(index, hits, a->slot, b->slot);
    }
  }
}

void Filler::FillHits(uint32_t index, const std::vector<Hit>& hits, Slot left_out, Slot also_left_out) {
  const bool pairs = spectra_[index].axes.size() == 2;
  const auto remains = [&](const Hit& hit) { return hit.slot != left_out && hit.slot != also_left_out; };
  for (auto a = hits.begin(); a != hits.end() && a->x != kOffAxis; ++a) {
    if (!remains(*a)) continue;
    if (!pairs) tally_.Add(index, a->x);
    for (auto b = a + 1; pairs && b != hits.end(); ++b) {
      if (b->y != kOffAxis && remains(*b)) tally_.Add(index, a->x + b->y);
    }
  }
}

}  // namespace muster::spectra

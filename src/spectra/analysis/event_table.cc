#include "spectra/analysis/event_table.h"

namespace muster::spectra {

void EventTable::Define(const std::vector<std::string>& names) {
  columns_.resize(names.size() * kStride);
  row_sets_.resize(names.size());
  touched_.resize(names.size());
  values_ = columns_.data();
  rows_ = row_sets_.data();
  touched_end_ = touched_.data();
  names_ = names.data();
}

void EventTable::Save(RowSet accepted, Buffer& out) const {
  out.Put(accepted);
  for (const Slot slot : touched()) {
    if (slot == 0) continue;
    out.Put(slot);
    out.Put(rows(slot) & accepted);
    ForEachRow(rows(slot) & accepted, [&](int row) { out.Put(column(slot)[row]); });
  }
  out.Put(Slot{0});
}

RowSet EventTable::Load(ByteReader& in) {
  const auto accepted = in.Get<RowSet>();
  while (const Slot slot = in.Get<Slot>()) {
    ForEachRow(in.Get<RowSet>(), [&](int row) {
      MoveTo(row);
      put(slot, in.Get<double>());
    });
  }
  return accepted;
}

}  // namespace muster::spectra

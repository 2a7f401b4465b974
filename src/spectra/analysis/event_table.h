#pragma once

#include <bit>
#include <span>

#include "base/buffer.h"
#include "formats/ring/ring_item.h"
#include "spectra/model/definitions.h"

namespace muster::spectra {

// A bit for each event of a table.
using RowSet = uint64_t;

template <class Visit>
[[gnu::always_inline]] inline void ForEachRow(RowSet rows, Visit visit) {
  for (; rows != 0; rows &= rows - 1) visit(std::countr_zero(rows));
}

// More code, but faster where all rows are often set.
template <class Visit>
[[gnu::always_inline]] inline void ForEachRowFast(RowSet rows, Visit visit) {
  if (rows != ~RowSet{0}) return ForEachRow(rows, visit);
#pragma GCC unroll 16
  for (int row = 0; row < 64; ++row) visit(row);
}

// The parameters of up to 64 events. Processors write it a row at a time, as their Event; gates and spectra read it a
// column at a time. What is done with it costs in proportion to the parameters that are set, however many are defined.
class EventTable final : public events::Event {
 public:
  static constexpr int kRows = 64;

  // It must be empty. `names` must stay as they are until the next call.
  void Define(const std::vector<std::string>& names);

  void MoveTo(int row) { row_ = static_cast<uint16_t>(row); }
  int row() const { return row_; }
  [[gnu::always_inline]] void Show(const RingItem& item) {
    body_ = item.body();
    header_ = item.body_header_bytes();
    format_ = item.format();
    item_ = item.data();
  }
  RingItem item() const { return {{item_, RingHeader(item_).size}, format_}; }
  const char* item_data() const { return item_; }
  int format() const { return format_; }
  using Event::kStride;
  using Event::put;

  // For code that does what `put` does by itself, but for a slot that no row has set.
  double* values() { return values_; }
  RowSet* row_sets() { return rows_; }

  // Marks `rows` of a column as set, for the caller to write.
  double* Claim(events::Parameter parameter, RowSet rows) {
    const Slot slot = slot_of(parameter);
    if (rows_[slot] == 0 && rows != 0) *touched_end_++ = slot;
    rows_[slot] |= rows;
    return values_ + slot * kStride;
  }

  // What the last processor gave as the cause, if anything.
  std::string_view TakeCause() {
    cause_.swap(taken_cause_);
    cause_.clear();
    return taken_cause_;
  }

  // The slots that any row has set.
  std::span<const Slot> touched() const { return {touched_.data(), static_cast<const Slot*>(touched_end_)}; }
  RowSet rows(Slot slot) const { return rows_[slot]; }

  // All 64 may be read; those that are not set hold anything.
  const double* column(Slot slot) const { return values_ + slot * kStride; }

  void Clear() {
    for (const Slot slot : touched()) rows_[slot] = 0;
    touched_end_ = touched_.data();
  }

  // The `accepted` rows, for Load in another table, which returns `accepted`.
  void Save(RowSet accepted, Buffer& out) const;
  RowSet Load(ByteReader& in);

 private:
  int format_ = 0;
  const char* item_ = nullptr;
  std::string taken_cause_;
  std::vector<double> columns_;
  std::vector<RowSet> row_sets_;
  std::vector<Slot> touched_;
};

}  // namespace muster::spectra

#pragma once

#include "spectra/analysis/event_table.h"

namespace muster::spectra {

// The layout of SpecTcl's skeleton: a count of 16-bit words, then the values.
class SkeletonDecoder final : public events::Processor {
 public:
  explicit SkeletonDecoder(Setup& setup);

  // The reference for DecodeRows.
  bool event(Event& event) override;

  // Decodes a whole table, a column at a time. Returns the rows that it has done; unusual events are left to event().
  RowSet DecodeRows(std::span<const char* const> items, int format, EventTable& table) const;

 private:
  static constexpr size_t kValues = 10;

  const std::vector<Parameter> raw_;
  const Parameter sum_;
  const Variable w1_;
  const Variable w2_;
};

}  // namespace muster::spectra

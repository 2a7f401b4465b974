#pragma once

#include "spectra/analysis/event_table.h"
#include "spectra/analysis/slot_names.h"

namespace muster::spectra {

// Where some items came from.
struct Provenance {
  int format = 0;
  uint32_t input = 0;
  uint64_t offset = 0;
  uint64_t events_before = 0;
};

// The events of one table, which lie among `block`'s bytes.
struct TableEvents {
  uint64_t OffsetOf(int row) const { return from.offset + (items[row] - block); }

  const char* block = nullptr;
  Provenance from;
  std::span<const char* const> items;
};

// A processor of muster's own that needs more than a plugin is told. Its event() must be given an EventTable.
class BuiltInProcessor : public events::Processor {
 public:
  // Before its first event, and whenever they change. `names` are valid until the next call.
  virtual void Define(const Definitions& /*definitions*/, SlotNames& /*names*/) {}

  // Before the calls of event() for them.
  virtual void BeginTable(const TableEvents& /*events*/, EventTable& /*table*/) {}

  // In place of begin, end, pause, resume and other. False keeps the item from later processors.
  virtual bool Hear(const RingItem& /*item*/, uint64_t /*events_before*/) { return true; }

  virtual void EndSource() {}

  // Adds the variables that it has written since the last call.
  virtual void TakeWrites(std::vector<VariableValue>& /*written*/) {}
};

}  // namespace muster::spectra

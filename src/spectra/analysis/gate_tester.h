#pragma once

#include "spectra/analysis/event_table.h"
#include "spectra/model/shape.h"

namespace muster::spectra {

// Tests gates on all the events of a table at once, each only when it is first asked for.
class GateTester {
 public:
  GateTester(const std::vector<Gate>& gates, const EventTable& table);

  // The table has other events now.
  void Forget() { ++round_; }

  // Rows that hold no event may be among them.
  RowSet Passing(GateId id) {
    Result& result = results_[id];
    if (result.round != round_) result = {round_, Test(id)};
    return result.rows;
  }
  RowSet Passing(std::optional<GateId> id) { return id ? Passing(*id) : ~RowSet{0}; }

  const Gate& gate(GateId id) const { return gates_[id]; }
  const Shape& shape(GateId id) const { return shapes_[id]; }

 private:
  struct Result {
    uint64_t round = 0;
    RowSet rows = 0;
  };

  RowSet Test(GateId id);
  RowSet TestValues(const Gate& gate) const;
  RowSet TestPairs(const Gate& gate, const Shape& shape);

  const std::vector<Gate>& gates_;
  const EventTable& table_;
  std::vector<Shape> shapes_;
  std::vector<Result> results_;
  std::vector<Slot> set_slots_;
  uint64_t round_ = 1;
};

inline bool InSlice(const Gate& gate, double value) {
  return static_cast<float>(value) >= gate.low && static_cast<float>(value) < gate.high;
}

}  // namespace muster::spectra

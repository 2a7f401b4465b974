#include "spectra/analysis/gate_tester.h"

#include "spectra/analysis/columns.h"

namespace muster::spectra {

GateTester::GateTester(const std::vector<Gate>& gates, const EventTable& table)
    : gates_(gates), table_(table), shapes_(gates.begin(), gates.end()), results_(gates.size()) {}

RowSet GateTester::Test(GateId id) {
  using enum GateType;
  const Gate& tested = gates_[id];
  RowSet rows = 0;
  switch (tested.type) {
    case kAnd:
      rows = ~RowSet{0};
      for (auto part = tested.gates.begin(); part != tested.gates.end() && rows != 0; ++part) rows &= Passing(*part);
      return rows;
    case kOr:
      for (const GateId part : tested.gates) rows |= Passing(part);
      return rows;
    case kNot: return ~Passing(tested.gates[0]);
    case kTrue: return ~RowSet{0};
    case kFalse: return 0;
    default: return tested.points.empty() ? TestValues(tested) : TestPairs(tested, shapes_[id]);
  }
}

RowSet GateTester::TestValues(const Gate& gate) const {
  RowSet rows = 0;
  const auto test = [&](auto passes) {
    for (const Slot slot : gate.parameters) {
      const double* const values = table_.column(slot);
      ForEachRow(table_.rows(slot) & ~rows, [&](int row) { rows |= RowSet{passes(values[row])} << row; });
    }
    return rows;
  };
  if (gate.type == GateType::kEqualMask) return test([&](double value) { return LowBitsOf(value) == gate.mask; });
  if (gate.type == GateType::kAndMask || gate.type == GateType::kNotMask) {
    const uint32_t wanted = gate.type == GateType::kAndMask ? gate.mask : ~gate.mask;
    return test([&](double value) { return (LowBitsOf(value) & wanted) == wanted; });
  }
  return test([&](double value) { return InSlice(gate, value); });
}

RowSet GateTester::TestPairs(const Gate& gate, const Shape& shape) {
  RowSet rows = 0;
  const auto test = [&](Slot x, Slot y) {
    const RowSet open = table_.rows(x) & table_.rows(y) & ~rows;
    if (open != 0) rows |= InsideOf(shape, table_.column(x), table_.column(y), open);
  };
  if (!gate.is_gamma()) return test(gate.parameters[0], gate.parameters[1]), rows;
  set_slots_.clear();
  for (const Slot slot : gate.parameters) {
    if (table_.rows(slot) == 0) continue;
    for (const Slot earlier : set_slots_) {
      test(earlier, slot);
      test(slot, earlier);
    }
    set_slots_.push_back(slot);
  }
  return rows;
}

}  // namespace muster::spectra

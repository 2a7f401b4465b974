#pragma once

#include "spectra/analysis/gate_tester.h"
#include "spectra/analysis/tally.h"

namespace muster::spectra {

// Fills every kind of spectrum but strip charts. It visits only those that have a parameter set.
class Filler {
 public:
  Filler(const Definitions& definitions, const EventTable& table, GateTester& gates, Tally& tally);

  void Fill(RowSet accepted);

 private:
  // A set parameter of a gamma spectrum, in one event.
  struct Hit {
    Slot slot = 0;
    float value = 0;
    uint32_t x = 0;     // kOffAxis if it does not go on that axis.
    uint32_t y = 0;     // Times the cells of a row.
    bool first = true;  // False where the parameter has come before.
  };
  static constexpr uint32_t kOffAxis = UINT32_MAX;

  void FillOne(uint32_t index, RowSet rows);
  void FillValues(uint32_t index, Slot slot, RowSet rows);
  void FillPair(uint32_t index, Slot x, Slot y, RowSet rows);
  void FillColumn(uint32_t index, uint32_t column, Slot slot, RowSet rows);
  void FillBits(uint32_t index, Slot slot, RowSet rows);
  void FillGamma(uint32_t index, RowSet rows);
  void Fold(uint32_t index, const std::vector<Hit>& hits);

  // Slot 0 leaves nothing out.
  void FillHits(uint32_t index, const std::vector<Hit>& hits, Slot left_out, Slot also_left_out);

  const std::vector<Spectrum>& spectra_;
  const EventTable& table_;
  GateTester& gates_;
  Tally& tally_;
  std::vector<std::vector<uint32_t>> by_slot_;  // The spectra that a set slot may fill.
  std::vector<uint64_t> filled_in_round_;
  uint64_t round_ = 0;
  CellColumn x_{};
  CellColumn y_{};
  std::array<std::vector<Hit>, EventTable::kRows> hits_;
};

}  // namespace muster::spectra

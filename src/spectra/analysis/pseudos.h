#pragma once

#include "spectra/analysis/event_table.h"
#include "spectra/interp/interp.h"

namespace muster::spectra {

// Computes pseudo parameters in an interpreter of its own, which must stay on one thread.
class Pseudos {
 public:
  using OnFault = FunctionRef<void(const std::string& pseudo, int row, const std::string& cause)>;

  explicit Pseudos(Worker& worker);

  // `definitions` must stay as they are until the next call.
  void Define(const Definitions& definitions);

  // A pseudo that fails for an event leaves its parameter unset there.
  void Run(EventTable& table, RowSet rows, OnFault on_fault);

 private:
  Interp interp_;
  std::string state_;
  const std::vector<Pseudo>* pseudos_ = nullptr;
  std::vector<Interp::Procedure> procedures_;
  std::vector<std::optional<double>> inputs_;
};

}  // namespace muster::spectra

#include "spectra/analysis/pseudos.h"

namespace muster::spectra {

Pseudos::Pseudos(Worker& worker) : interp_(worker) {
  interp_.Define("exit", [](Words&) -> std::string { throw Error("a pseudo cannot exit"); });
}

void Pseudos::Define(const Definitions& definitions) {
  // Only when it has changed, so that what pseudos keep in globals of the root's is not reset for nothing.
  if (state_ != definitions.tcl_state) interp_.Eval(state_ = definitions.tcl_state);
  for (const auto& [name, value, writes] : definitions.variables) interp_.Set(name, RealText(value));
  pseudos_ = &definitions.pseudos;
  procedures_.clear();
  for (const Pseudo& pseudo : definitions.pseudos) procedures_.emplace_back(interp_, pseudo.name + "_Procedure");
}

void Pseudos::Run(EventTable& table, RowSet rows, OnFault on_fault) {
  ForEachRow(rows, [&](int row) {
    table.MoveTo(row);
    for (size_t i = 0; i < procedures_.size(); ++i) {
      const Pseudo& pseudo = (*pseudos_)[i];
      inputs_.clear();
      for (const Slot slot : pseudo.inputs) {
        inputs_.push_back((table.rows(slot) >> row & 1) != 0 ? std::optional(table.column(slot)[row]) : std::nullopt);
      }
      std::string fault;
      if (const std::optional<double> value = procedures_[i].Call(inputs_, fault)) table.put(pseudo.output, *value);
      if (!fault.empty()) on_fault(pseudo.name, row, fault);
    }
  });
}

}  // namespace muster::spectra

#pragma once

#include "spectra/model/spectrum_set.h"

namespace muster::spectra {

// Knows which spectra hold counts from before their gate changed. Its clock is the number of events analysed.
class GateHistory {
 public:
  void Follow(const Change& change, uint64_t events);
  void Clear(const std::string& spectrum, uint64_t events) { cleared_[spectrum] = events; }

  std::vector<std::string> SpectraWithEarlierCounts(const SpectrumSet& spectra, const Gates& gates) const;

 private:
  std::map<std::string, uint64_t> redefined_;  // Gates.
  std::map<std::string, uint64_t> regated_;    // Spectra, as below.
  std::map<std::string, uint64_t> cleared_;
};

// Those whose counts depend on the gate, directly or through other gates.
std::vector<std::string> SpectraUsing(GateId gate, const SpectrumSet& spectra, const Gates& gates);

}  // namespace muster::spectra

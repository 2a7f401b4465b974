#pragma once

#include "spectra/model/spectrum_set.h"

namespace muster::spectra {

// Knows which spectra hold counts from before their gate changed. Its clock is the number of events analysed.
class GateHistory {
 public:
  void Follow(const Change& change, const SpectrumSet& spectra, uint64_t events);
  void Clear(const std::string& spectrum, uint64_t events) { cleared_[spectrum] = events; }

  std::vector<std::string> SpectraWithEarlierCounts(const SpectrumSet& spectra, const Gates& gates) const;

 private:
  // A spectrum's latest change of gate or fold. One that is undone before the next event does not count.
  struct Regating {
    uint64_t TimeFor(const Spectrum& now) const { return now.gate == gate && now.fold == fold ? earlier : events; }

    uint64_t events = 0;
    std::optional<GateId> gate;  // These three are from before it.
    std::optional<GateId> fold;
    uint64_t earlier = 0;
  };

  std::map<std::string, uint64_t> redefined_;  // Gates.
  std::map<std::string, Regating> regated_;    // Spectra, as below.
  std::map<std::string, uint64_t> cleared_;
};

// Those whose counts depend on the gate, directly or through other gates.
std::vector<std::string> SpectraUsing(GateId gate, const SpectrumSet& spectra, const Gates& gates);

}  // namespace muster::spectra

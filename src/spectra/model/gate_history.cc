#include "spectra/model/gate_history.h"

namespace muster::spectra {
namespace {

// For each gate, the largest of `own` over itself and all that it is made of.
class LargestOverParts {
 public:
  LargestOverParts(const Gates& gates, std::vector<uint64_t> own) : values_(std::move(own)) {
    std::vector<std::vector<GateId>> wholes(values_.size());
    std::vector<GateId> raised;
    for (GateId id = 0; id < values_.size(); ++id) {
      for (const GateId part : gates.all()[id].gates) wholes[part].push_back(id);
      if (values_[id] > 0) raised.push_back(id);
    }
    std::ranges::sort(raised, {}, [&](GateId id) { return values_[id]; });
    while (!raised.empty()) {
      const GateId part = raised.back();
      raised.pop_back();
      for (const GateId whole : wholes[part]) {
        if (values_[whole] < values_[part]) values_[whole] = values_[part], raised.push_back(whole);
      }
    }
  }

  uint64_t Of(const Spectrum& spectrum) const {
    uint64_t largest =
        std::max(spectrum.gate ? values_[*spectrum.gate] : 0, spectrum.fold ? values_[*spectrum.fold] : 0);
    for (const GateId region : spectrum.regions) largest = std::max(largest, values_[region]);
    return largest;
  }

 private:
  std::vector<uint64_t> values_;
};

uint64_t TimeOf(const std::map<std::string, uint64_t>& times, const std::string& name) {
  const auto found = times.find(name);
  return found == times.end() ? 0 : found->second;
}

}  // namespace

void GateHistory::Follow(const Change& change, const SpectrumSet& spectra, uint64_t events) {
  if (events == 0) return;
  if (change.kind == Change::Kind::kGate) redefined_[change.name] = events;
  if (change.kind == Change::Kind::kOther && !change.name.empty()) {
    const Spectrum& before = spectra.Get(change.name);
    if (Regating& last = regated_[change.name]; last.events != events)
      last = {events, before.gate, before.fold, last.TimeFor(before)};
  }
  if (change.kind != Change::Kind::kSpectrum) return;
  regated_.erase(change.name);
  cleared_.erase(change.name);
  if (change.action == Change::Action::kAdd) Clear(change.name, events);
}

std::vector<std::string> GateHistory::SpectraWithEarlierCounts(const SpectrumSet& spectra, const Gates& gates) const {
  if (redefined_.empty() && regated_.empty()) return {};
  std::vector<uint64_t> own(gates.all().size());
  for (const auto& [name, events] : redefined_) own[gates.IdOf(name)] = events;
  const LargestOverParts redefined(gates, std::move(own));
  std::vector<std::string> names;
  for (const auto& [name, spectrum] : spectra.all()) {
    const uint64_t regated = regated_.contains(name) ? regated_.at(name).TimeFor(spectrum) : 0;
    if (!spectrum.snapshot && std::max(redefined.Of(spectrum), regated) > TimeOf(cleared_, name)) names.push_back(name);
  }
  return names;
}

std::vector<std::string> SpectraUsing(GateId gate, const SpectrumSet& spectra, const Gates& gates) {
  std::vector<uint64_t> own(gates.all().size());
  own[gate] = 1;
  const LargestOverParts uses(gates, std::move(own));
  std::vector<std::string> names;
  for (const auto& [name, spectrum] : spectra.all()) {
    if (uses.Of(spectrum) > 0) names.push_back(name);
  }
  return names;
}

}  // namespace muster::spectra

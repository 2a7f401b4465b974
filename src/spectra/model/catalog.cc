#include "spectra/model/catalog.h"

#include <fmt/core.h>

namespace muster::spectra {

void Catalog::Tell(const Change& change) {
  if (change.kind == Change::Kind::kSpectrum && change.action == Change::Action::kDelete) {
    bindings.Unbind(change.name);
    std::erase_if(fits, [&](const auto& entry) { return entry.second.spectrum == change.name; });
  }
  for (const std::weak_ptr<Announce>& kept : listeners_) {
    if (const std::shared_ptr<Announce> listener = kept.lock()) (*listener)(change);
  }
}

std::shared_ptr<Announce> Catalog::Listen(Announce listener) {
  auto kept = std::make_shared<Announce>(std::move(listener));
  listeners_.emplace_back(kept);
  return kept;
}

void Catalog::AddPseudo(const std::string& name, const std::vector<std::string>& inputs, const std::string& body) {
  Pseudo pseudo{name, parameters.Mention(name), parameters.Mention(inputs), body};
  // Definition files are sourced again, and replace theirs in place.
  const auto old = std::ranges::find(pseudos_, name, &Pseudo::name);
  (old == pseudos_.end() ? pseudos_.emplace_back() : *old) = std::move(pseudo);
  Touch();
}

void Catalog::DeletePseudo(const std::string& name) {
  const auto found = std::ranges::find(pseudos_, name, &Pseudo::name);
  if (found == pseudos_.end()) throw NotFound("pseudo", name);
  pseudos_.erase(found);
  Touch();
}

void Catalog::AddFilter(const std::string& name, const std::string& gate, const std::vector<std::string>& written) {
  if (filters_.contains(name)) throw Error(fmt::format("there is a filter {} already", Excerpt(name)));
  if (name.empty() || written.empty()) throw Error("a filter needs a name and one parameter or more");
  filters_.emplace(name, Filter{name, gates.IdOf(gate), parameters.Mention(written), name + ".par"});
}

Filter& Catalog::EditFilter(const std::string& name) {
  Touch();
  return Named(filters_, name, "filter");
}

Definitions Catalog::Snapshot() {
  Definitions definitions{
      .slot_names = parameters.slot_names(), .gates = gates.all(), .pseudos = pseudos_, .processing = processing};
  for (const auto& [name, parameter] : parameters.all())
    definitions.slots_of_ids.emplace_back(parameter.id, parameter.slot);
  for (const auto& [name, variable] : variables.all())
    definitions.variables.push_back({name, variable.value, variable.writes});
  for (const auto& [name, spectrum] : spectra.all()) {
    if (!spectrum.snapshot) definitions.spectra.push_back(spectrum);
  }
  for (const auto& [name, filter] : filters_) {
    if (filter.file) definitions.filters.push_back(filter);
  }
  return definitions;
}

}  // namespace muster::spectra

#pragma once

#include <memory>

#include "spectra/model/bindings.h"
#include "spectra/model/fits/fit.h"

namespace muster::spectra {

// All that users have defined. It lives in the root, and only the root's thread uses it.
class Catalog {
  // Declared first, because the parts refer to it.
  std::vector<std::weak_ptr<Announce>> listeners_;
  const Announce announce_ = [this](const Change& change) { Tell(change); };

 public:
  explicit Catalog(uint64_t room_for_spectra) : spectra(parameters, gates, room_for_spectra, announce_) {}
  Catalog(const Catalog&) = delete;
  Catalog& operator=(const Catalog&) = delete;

  // It listens for as long as the result is kept.
  [[nodiscard]] std::shared_ptr<Announce> Listen(Announce listener);

  // For a change that the catalog cannot see being made.
  void Touch() { Tell({}); }

  const std::vector<Pseudo>& pseudos() const { return pseudos_; }
  void AddPseudo(const std::string& name, const std::vector<std::string>& inputs, const std::string& body);
  void DeletePseudo(const std::string& name);

  const std::map<std::string, Filter>& filters() const { return filters_; }
  void AddFilter(const std::string& name, const std::string& gate, const std::vector<std::string>& written);
  Filter& EditFilter(const std::string& name);
  void DeleteFilter(const std::string& name) { filters_.erase(name); }

  void DeleteFit(const std::string& name) {
    if (fits.erase(name) == 0) throw NotFound("fit", name);
    Touch();
  }

  // For a change of `processing`.
  Processing& EditProcessing() { return Touch(), processing; }

  // All but the Tcl state and the attachment.
  Definitions Snapshot();

  Parameters parameters{announce_};
  Variables variables{announce_};
  Gates gates{parameters, announce_};
  SpectrumSet spectra;
  Bindings bindings{announce_};
  Processing processing;
  std::map<std::string, Fit> fits;

 private:
  void Tell(const Change& change);

  std::vector<Pseudo> pseudos_;
  std::map<std::string, Filter> filters_;
};

}  // namespace muster::spectra

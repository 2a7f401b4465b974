#pragma once

#include "spectra/rest/rest_server.h"
#include "spectra/spectra.h"

namespace muster::spectra {

// Starts what the options and SpecTclInit.tcl ask for: the REST server, the mirror server and an outside displayer.
class Servers {
 public:
  Servers(Shell& shell, const Options& options);

  bool any() const { return rest_ || mirror_port_; }

 private:
  void StartDisplayer(Shell& shell, const Options& options) const;

  std::optional<RestServer> rest_;
  std::optional<int> mirror_port_;
};

}  // namespace muster::spectra

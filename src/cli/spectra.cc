#include "spectra/spectra.h"

#include "cli/commands.h"

namespace muster::cli {

int Spectra(Arguments arguments) { return spectra::SpectraMain("muster spectra", arguments); }

}  // namespace muster::cli

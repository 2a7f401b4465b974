// An invented run, in format 12 and the skeleton's layout: a particle telescope and eight gamma-ray detectors.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/function_ref.h"

namespace muster::spectra {

struct GenerateOptions {
  uint64_t size = 100 << 20;
  uint64_t seed = 1;
};

// Returns the number of physics events.
uint64_t Generate(const GenerateOptions& options, FunctionRef<void(std::string_view)> write);

// Tcl that defines spectra and a gate for such a run.
std::string GeneratedDefinitions();

}  // namespace muster::spectra

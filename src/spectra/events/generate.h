// An invented run, in format 12 and the skeleton's layout: a particle telescope and eight gamma-ray detectors.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/function_ref.h"
#include "storage/output/output_file.h"

namespace muster::spectra {

struct GenerateOptions {
  uint64_t size = 100 << 20;
  uint64_t seed = 1;
};

// Returns the number of physics events.
uint64_t Generate(const GenerateOptions& options, FunctionRef<void(std::string_view)> write);

// Likewise, but the file is there at once, and grows by that many events a second.
uint64_t GeneratePaced(const GenerateOptions& options, uint64_t events_per_second, Worker& worker, OutputFile& file);

// Tcl that defines spectra and a gate for such a run.
std::string GeneratedDefinitions();

}  // namespace muster::spectra

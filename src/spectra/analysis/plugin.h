#pragma once

#include "base/function_ref.h"
#include "spectra/analysis/built_in_processor.h"

namespace muster::spectra {

// The processors of the shared library at `path`, which stays loaded for good. Throws Error if it is no plugin of this
// interface version.
events::Pipeline LoadPlugin(const std::string& path);

// Gives a processor that is linked into a tailored program, which sets this.
inline BuiltInProcessor& (*find_linked_processor)(const Processing& processing, uint32_t entry) = nullptr;

// For a call into a processor that is not about an event, and so cannot just be rejected: what it throws becomes an
// Error.
void InProcessor(const std::string& name, FunctionRef<void()> call);

}  // namespace muster::spectra

#pragma once

#include <muster/event_processor.h>

namespace muster::spectra {

// The processors of the shared library at `path`, which stays loaded for good. Throws Error if it is no plugin of this
// interface version.
events::Pipeline LoadPlugin(const std::string& path);

}  // namespace muster::spectra

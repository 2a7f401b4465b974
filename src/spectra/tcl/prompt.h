#pragma once

#include "job/job.h"
#include "spectra/interp/interp.h"

namespace muster::spectra {

// Evaluates the commands of standard input from the event loop, until it ends. On a terminal it prompts and shows
// results, as tclsh does.
void RunPrompt(Interp& interp, Job& job);

}  // namespace muster::spectra

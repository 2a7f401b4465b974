#pragma once

#include "formats/ring/ring_reader.h"
#include "job/job.h"

namespace muster::spectra {

struct EventInputs {
  std::vector<Input> inputs;
  RingOptions options;
};

// Puts the segments of each run in the order of their numbers, warns of a gap, and leaves out digests.
void OrderSegments(Job& job, std::vector<Input>& inputs);

// Collective, with the segments in order. A `ring_format` of 0 is judged from the data.
EventInputs ListEventInputs(Job& job, const std::vector<std::string>& patterns, int ring_format);

}  // namespace muster::spectra

#pragma once

#include "formats/record_reader.h"
#include "spectra/model/definitions.h"

namespace muster::spectra {

// Reads ring items through the processors of `definitions`, into a DOUBLE column for each of `slots`. A batch's
// unknown_keys are the parameters that the data has and the definitions lack.
Format DecodedEventFormat(std::shared_ptr<const Definitions> definitions, std::vector<Slot> slots, OnError on_error);

}  // namespace muster::spectra

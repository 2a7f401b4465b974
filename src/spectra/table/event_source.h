#pragma once

#include "formats/table/table_format.h"

namespace muster::spectra {

// read_events: a row for each event that the processors accept, and a column for each of their parameters.
TableFormat EventTableFormat();

}  // namespace muster::spectra

// The reader of event files. docs/spectra/events.md gives its rules.
#pragma once

#include "formats/record_reader.h"
#include "formats/ring/ring_framing.h"

namespace muster {

// A batch has a row for each item. A null item marks an input that ends inside one.
inline constexpr size_t kItemColumn = 0;

// That of the input's start. A RING_FORMAT item may change it from 11 to 12 or back.
inline constexpr size_t kFormatColumn = 1;

// Checks the sizes of items, and of the body headers of those whose type it knows.
Format RingFormat(RingOptions options);

}  // namespace muster

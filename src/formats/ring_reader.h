// The reader of event files. docs/events.md gives its rules.
#pragma once

#include "formats/record_reader.h"
#include "formats/ring_item.h"

namespace muster {

struct RingOptions {
  int format = 0;           // If the user has said. Otherwise each input is judged by its first items.
  int format_of_first = 0;  // For an input whose items do not prove one, such as a later segment of a run.
};

// The format that the first items of an input prove or, failing that, suggest.
int JudgeRingFormat(std::string_view head, const RingOptions& options);

// A batch has a row for each item. A null item marks an input that ends inside one.
inline constexpr size_t kItemColumn = 0;
inline constexpr size_t kFormatColumn =
    1;  // That of the input's start. A RING_FORMAT item may change it from 11 to 12 or back.

// Checks the sizes of items, and of the body headers of those whose type it knows.
Format RingFormat(RingOptions options);

}  // namespace muster

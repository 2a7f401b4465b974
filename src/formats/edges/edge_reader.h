#pragma once

#include <optional>

#include "formats/edges/edge_dialect.h"
#include "formats/record_reader.h"

namespace muster {

struct EdgeOptions {
  EdgeHints hints;
  // Whether a file that declares itself symmetric (Matrix Market, KONECT) gives each row in both directions.
  bool mirror_symmetric = false;
  OnError on_error = OnError::kFail;
  bool requires_utf8 = false;  // Otherwise an id is any bytes.
  // A file that has no heading, and rows like this one's, is read as its continuation.
  std::optional<EdgeHeading> first_piece;
};

// Reads edge lists as two text columns, source and target, that are never null.
Format EdgeFormat(EdgeOptions options);

// From the start of an input.
EdgeHeading ReadEdgeHeading(Window& window, const EdgeOptions& options);

}  // namespace muster

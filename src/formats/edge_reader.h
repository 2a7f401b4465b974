#pragma once

#include <optional>

#include "formats/record_reader.h"

namespace muster {

struct EdgeOptions {
  std::optional<bool> header;  // Unset, each file is judged by its first rows.
  // Whether a file that declares itself symmetric (Matrix Market, KONECT) gives each row in both directions.
  bool mirror_symmetric = false;
  OnError on_error = OnError::kFail;
};

// Reads edge lists as two text columns, source and target, that are never null.
Format EdgeFormat(EdgeOptions options);

}  // namespace muster

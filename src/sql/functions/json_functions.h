// JSON paths as DuckDB's functions spell them: $.a[0].b, $.a[*], $.a[#-1], /a/0, or a bare key. Indexes count from 0.
#pragma once

#include <string>
#include <vector>

#include "columns/type.h"

namespace muster::sql {

struct JsonSelector {
  std::optional<std::string> key;
  std::optional<Int> index;  // From -1 at the end. A step of a pointer may have both.

  bool is_wildcard() const { return !key && !index; }
};

// Throws BadValue.
std::vector<JsonSelector> ParseJsonSelectors(Text path);

}  // namespace muster::sql

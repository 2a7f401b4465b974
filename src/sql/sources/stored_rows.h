#pragma once

#include "exec/kept_rows.h"

namespace muster::sql {

// Rows that one pass has made for later ones, which may read them many times. Each is a value of packed columns.
struct StoredRows {
  std::unique_ptr<KeptRows> kept;  // Null until they are made.
  uint64_t count = 0;              // On all ranks.
};

}  // namespace muster::sql

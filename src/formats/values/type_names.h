#pragma once

#include "columns/type.h"

namespace muster {

// A type as SQL spells it: DECIMAL(9, 2), BIGINT[], STRUCT(a TEXT, "b c" DATE), MAP(TEXT, FLOAT). Whole numbers of up
// to 64 bits are all BIGINT. Throws a UsageError that says what is wrong.
Type ParseType(std::string_view text);

// With what the name of a TIMESTAMP says besides.
struct TypeName {
  Type type;
  bool has_zone = false;
  uint64_t decimals = 6;
};
TypeName ParseTypeName(std::string_view text);

}  // namespace muster

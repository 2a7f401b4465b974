// read_csv and its kin: their paths and options.
#pragma once

#include "sql/source.h"
#include "sql/syntax.h"

namespace muster::sql {

SourceSpec ReadSpec(const Term& call);

}  // namespace muster::sql

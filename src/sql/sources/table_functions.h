// read_csv and its kin: their paths and options.
#pragma once

#include "sql/parse/syntax.h"
#include "sql/sources/source.h"

namespace muster::sql {

SourceSpec ReadSpec(const Term& call);

}  // namespace muster::sql

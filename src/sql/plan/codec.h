// A plan's columns as the fields of packed rows.
#pragma once

#include "columns/row_codec.h"
#include "ops/rows/key_sample.h"
#include "sql/plan/plan.h"

namespace muster::sql {

PackedFields FieldsOf(const SortKeys& keys);
inline PackedFields KeyFields(const Exprs& columns) { return FieldsOf(Ascending(columns)); }
// For columns that only travel.
PackedFields CarriedFields(const Exprs& columns);

// For rows that are keyed by `keys`, ascending. `operation` is followed by their names: "the join on".
KeyNames NamesOfKeys(std::string_view operation, const Exprs& keys);

// Packs its arguments into text.
Kernel PackingKernel(const SortKeys& keys);

}  // namespace muster::sql

#pragma once

#include "sql/bind/binder.h"

namespace muster::sql {

// Collective. The table that a call such as read_csv(...) gives. Throws Refusal.
Table BindSource(Plan& plan, Catalog& catalog, const Term& call);

}  // namespace muster::sql

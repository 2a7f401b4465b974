// muster sql.
#pragma once

#include "job/job.h"
#include "sql/parse/syntax.h"
#include "sql/run/destination.h"

namespace muster::sql {

struct Options {
  std::string script;
  Destination out = Destination::Of("-");  // For the statements that are not COPY; but spreadsheet_safe holds for all.
  Parameters parameters;
};

// Collective. Statements run together, and share their scans, until one reads what an earlier one writes.
void RunScript(Job& job, const Options& options);

}  // namespace muster::sql

// muster sql.
#pragma once

#include "formats/arrow/arrow_source.h"
#include "job/job.h"
#include "sql/parse/syntax.h"
#include "sql/run/destination.h"

namespace muster::sql {

struct Options {
  std::string script;
  Destination out = Destination::Of("-");  // For the statements that are not COPY; but spreadsheet_safe holds for all.
  Parameters parameters;
  std::vector<arrow::GivenTable> tables;
};

// Collective. Statements run together, and share their scans, until one reads what an earlier one writes. With
// Destination::OfHost, the job is left with one table: the result of the last query.
void RunScript(Job& job, const Options& options);

}  // namespace muster::sql

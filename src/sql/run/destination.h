// Where a result goes, and in what form.
#pragma once

#include <string>
#include <vector>

#include "formats/table/table_format.h"
#include "formats/table/table_sink.h"

namespace muster::sql {

struct Term;

struct Destination {
  // By the extension of `path`, unless a format is named. These two throw Refusal.
  static Destination Of(const std::string& path, std::string_view format_name = "");
  static Destination OfCopy(const std::string& path, const std::vector<Term>& options);

  // A table for the job's host, on rank 0 or in parts.
  static Destination OfHost(bool in_parts);
  bool is_of_host() const { return format->name == "arrow"; }

  // With its options set, but not opened.
  std::unique_ptr<TableSink> MakeSink() const;
  bool is_aligned() const { return format->name == "table"; }

  std::string path;
  const TableFormat* format = nullptr;
  TableOptions options;
  bool spreadsheet_safe = false;
  std::vector<TableOption> partition_by;  // The names of the columns, as texts.
  bool overwrite = false;
};

}  // namespace muster::sql

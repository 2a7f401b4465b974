#pragma once

#include "formats/table/table_format.h"
#include "formats/table/table_source.h"
#include "job/job.h"

namespace muster {

struct TableSpec {
  bool operator==(const TableSpec&) const = default;

  // A format's name. If it is empty, the first input decides by its extension or its start, and may be CSV.
  std::string format;
  std::vector<std::string> paths;
  // The format's own; and for any, union_by_name, ignore_errors and encoding.
  TableOptions options;
  // Whether a file that declares its types is read as what it is, whatever `format` says.
  bool may_be_declared = false;
  bool by_place = false;  // See TableSource::Context.
};

struct OpenedTable {
  const TableFormat* format = nullptr;
  std::unique_ptr<TableSource> source;
};

// Collective. Throws OptionError. `more_options` are those that the caller has dealt with, for its message.
OpenedTable OpenTable(Job& job, const TableSpec& spec, std::string_view more_options = "");

}  // namespace muster

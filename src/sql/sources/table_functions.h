// read_csv and its kin: their paths and options.
#pragma once

#include "job/open_table.h"
#include "sql/parse/syntax.h"

namespace muster::sql {

struct SourceSpec {
  bool operator==(const SourceSpec&) const = default;

  const std::string& path() const { return table.paths.front(); }  // The one that messages name.

  TableSpec table;
  std::optional<bool> hive_partitioning;
  std::optional<std::string> filename;  // The name of that column, if * is to show it.
};

// The options that change a table's columns once they have been read.
struct ColumnOptions {
  std::optional<TableOption> columns;
  std::optional<TableOption> names;
  std::optional<TableOption> types;
};

// For messages: the options that any format takes in SQL.
inline constexpr std::string_view kOptionsOfAnyTable = "types, columns, names, filename, hive_partitioning, ";

// These throw Refusal or OptionError.
SourceSpec ReadSpec(const Term& call, ColumnOptions& column_options);
TableOption ReadOption(const Term& option);

}  // namespace muster::sql

#include "sql/run/destination.h"

#include <fmt/core.h>

#include "formats/arrow/arrow_table.h"
#include "formats/registry/formats.h"
#include "formats/text/text_sink.h"
#include "sql/parse/refusal.h"
#include "sql/sources/table_functions.h"

namespace muster::sql {

Destination Destination::Of(const std::string& path, std::string_view format_name) {
  const std::string name = LowerCase(path);
  for (const char* other : {".xlsx", ".xls", ".zip", ".bz2", ".xz"}) {
    if (!name.ends_with(other)) continue;
    throw Refusal{fmt::format(
        "writing {} is not supported; there are .csv, .tsv and .ndjson, each also with .gz or .zst, and .parquet",
        other)};
  }
  const std::string_view codec = CompressionOfPath(path);
  const std::string plain_name = codec.empty() ? name : name.substr(0, name.rfind('.'));
  Destination destination{path, format_name.empty() ? FormatOfPath(path) : FormatNamed(format_name)};
  if (format_name.empty() && plain_name.ends_with("json") && !plain_name.ends_with(".json") &&
      !plain_name.ends_with(".ndjson"))
    destination.format = nullptr;  // Such as .geojson, which is not lines of JSON.
  if (destination.format == nullptr) destination.format = FormatNamed("csv");
  if (destination.is_aligned() && path.ends_with('/')) throw Refusal{"a table cannot be written in parts"};
  if (!destination.format->make_sink()->is_text()) {
    if (!codec.empty())
      throw Refusal{fmt::format("{} is compressed inside; see COPY's option COMPRESSION", destination.format->title)};
    return destination;
  }
  if (plain_name.ends_with(".tsv")) destination.options.push_back({"delimiter", "\t"});
  if (!codec.empty()) destination.options.push_back({"compression", std::string(codec)});
  return destination;
}

Destination Destination::OfCopy(const std::string& path, const std::vector<Term>& options) {
  std::string format;
  for (const Term& term : options) {
    if (term.text != "format") continue;
    format = LowerCase(term.args[0].text);
    const TableFormat* const named = FormatNamed(format);
    if (named == nullptr || named->make_sink == nullptr || named->extensions.empty())
      throw Refusal{"FORMAT " + term.args[0].text + " is not supported; there are csv, json and parquet", term.at};
  }
  Destination destination = Of(path, format);
  try {
    for (const Term& term : options) {
      TableOption option = ReadOption(term);
      if (option.name == "partition_by") {
        destination.partition_by = option.is_text() ? std::vector{option} : option.items;
      } else if (option.name == "overwrite") {
        destination.overwrite = option.truth();
      } else if (option.name == "compression" && !CompressionOfPath(path).empty() &&
                 LowerCase(option.text) != CompressionOfPath(path)) {
        throw OptionError(fmt::format("the name {} stands for {}", path, CompressionOfPath(path)), option.at);
      } else if (option.name != "format") {
        destination.options.push_back(std::move(option));
      }
    }
    destination.MakeSink();
  } catch (const OptionError& error) {
    throw Refusal{error.what(), error.at()};
  }
  if (!destination.partition_by.empty() && path == "-") throw Refusal{"PARTITION_BY needs a folder to write to"};
  return destination;
}

Destination Destination::OfHost(bool in_parts) { return {in_parts ? "/" : "", &arrow::PieceFormat()}; }

std::unique_ptr<TableSink> Destination::MakeSink() const {
  std::unique_ptr<TableSink> sink = format->make_sink();
  sink->SetOption(TableOption::Truth(kSpreadsheetSafe, spreadsheet_safe));
  for (const TableOption& option : options) {
    if (sink->SetOption(option)) continue;
    throw OptionError(fmt::format("{} is not supported; for {}, COPY takes FORMAT, {}, PARTITION_BY and OVERWRITE",
                                  UpperCase(option.name), format->title, format->sink_options),
                      option.name_at);
  }
  return sink;
}

}  // namespace muster::sql

#include "formats/registry/formats.h"

#include "formats/csv/csv_source.h"
#include "formats/edges/edge_source.h"
#include "formats/json/json_source.h"
#include "formats/lines/line_source.h"
#include "formats/parquet/parquet.h"
#include "formats/text/text_sink.h"

namespace muster {
namespace {

const TableFormat* FindFormat(FunctionRef<bool(const TableFormat&)> is_it) {
  const auto found = std::ranges::find_if(AllFormats(), is_it);
  return found == AllFormats().end() ? nullptr : &*found;
}

std::vector<TableFormat>& Formats() {
  constexpr std::string_view kCsvOptions =
      "header, delim, quote, escape, skip, comment, keep_empty_rows, null_padding, nullstr, decimal_separator, "
      "dateformat, all_varchar, encoding";
  // The first that a file begins like is taken.
  static std::vector<TableFormat> formats = {
      {"parquet",
       "Parquet",
       {".parquet", ".pq"},
       BeginsParquet,
       MakeParquetSource,
       "",
       MakeParquetSink,
       "COMPRESSION, ROW_GROUP_SIZE"},
      {"json",
       "JSON",
       {"json", ".jsonl"},
       BeginsJson,
       MakeJsonSource,
       "records => 'key', encoding",
       MakeNdjsonSink,
       "COMPRESSION"},
      {"csv",
       "CSV",
       {".csv", ".tsv"},
       nullptr,
       MakeCsvSource,
       kCsvOptions,
       MakeCsvSink,
       "HEADER, DELIMITER, COMPRESSION"},
      {"edges", "edges", {}, nullptr, MakeEdgeSource, "header, delim, comment, encoding"},
      {"lines", "lines", {}, nullptr, MakeLineSource, "encoding"},
      {"table", "a table", {}, nullptr, nullptr, "", MakeCellSink, "COMPRESSION"},
  };
  return formats;
}

}  // namespace

std::span<const TableFormat> AllFormats() { return Formats(); }

void RegisterFormat(TableFormat format) { Formats().push_back(std::move(format)); }

const TableFormat* FormatNamed(std::string_view name) {
  return FindFormat([&](const TableFormat& format) { return format.name == (name == "ndjson" ? "json" : name); });
}

const TableFormat* FormatOfPath(std::string_view path) {
  const std::string name = LowerCase(CompressionOfPath(path).empty() ? path : path.substr(0, path.rfind('.')));
  return FindFormat([&](const TableFormat& format) {
    return std::ranges::any_of(format.extensions, [&](std::string_view ending) { return name.ends_with(ending); });
  });
}

const TableFormat* FormatThatBegins(std::string_view head) {
  return FindFormat([&](const TableFormat& format) { return format.begins != nullptr && format.begins(head); });
}

std::string_view CompressionOfPath(std::string_view path) {
  for (const auto& [extension, codec] :
       {std::pair(".gz", "gzip"), {".bgz", "gzip"}, {".zst", "zstd"}, {".bz2", "bzip2"}, {".xz", "xz"}}) {
    if (LowerCase(path).ends_with(extension)) return codec;
  }
  return {};
}

}  // namespace muster

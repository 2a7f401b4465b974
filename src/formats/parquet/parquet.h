// Apache Parquet. docs/parquet.md says what is read and written, and parquet.thrift of apache/parquet-format defines
// it.
#pragma once

#include "formats/table/table_sink.h"
#include "formats/table/table_source.h"

namespace muster {

inline bool BeginsParquet(std::string_view head) {
  const auto is_binary = [](unsigned char c) { return c < '\t' || (c > '\r' && c < ' ') || c == 0xFF; };
  return (head.starts_with("PAR1") || head.starts_with("PARE")) && std::ranges::any_of(head.substr(0, 64), is_binary);
}

std::unique_ptr<TableSource> MakeParquetSource();
std::unique_ptr<TableSink> MakeParquetSink();

}  // namespace muster

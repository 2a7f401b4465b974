// What a reader needs to start in the middle of a CSV file.
#pragma once

#include "formats/csv/csv_reader.h"

namespace muster {

struct CsvLayout {
  static constexpr uint32_t kNoColumn = UINT32_MAX;

  // Judges the file at the start of `window`, and matches it to the first of the request.
  static RecordReader::Preamble Judge(Window& window, const CsvRequest& request);

  // Also gives the file's column for each wanted field.
  static CsvLayout From(std::string_view layout, std::vector<uint32_t>& columns);

  // As in CsvHeading.
  CsvDialect dialect;
  bool quotes_all = false;
  bool quoted_breaks = false;
  bool quotes_are_real = false;
  bool mostly_misfits = false;
  uint32_t columns = 0;
  uint64_t next_table = 0;
  uint64_t lines_above_next_table = 0;

  // To know the header where files have been joined. The size is 0 if it cannot be told from data.
  uint32_t header_size = 0;
  char header_start = 0;
  uint64_t header_hash = 0;
};

}  // namespace muster

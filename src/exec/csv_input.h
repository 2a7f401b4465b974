#pragma once

#include "formats/csv/csv_reader.h"
#include "storage/input_list.h"

namespace muster {

struct CsvColumn {
  std::string name;
  Type type;  // kText, kInt64 or kDouble.
};

// Collective. Reads columns whose types are given. How their numbers are spelt is judged from the first rows.
Format CsvFormatOfColumns(Cluster& cluster, std::vector<Input>& inputs, const std::vector<CsvColumn>& columns,
                          const CsvHints& hints, OnError on_error);

}  // namespace muster

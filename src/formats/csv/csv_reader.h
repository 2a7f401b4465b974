// The CSV reader.
#pragma once

#include "formats/csv/csv_heading.h"
#include "formats/record_reader.h"

namespace muster {

struct CsvRequest {
  struct Field {
    size_t column =
        0;  // In `first`, and then in `more_names`. Other files are matched by name or, without a header, by place.
    Reading reading = Reading::kText;
    // A value that does not fit is null, and among the batch's misfits. Otherwise it is a bad one.
    bool guessed = true;
    // That of the column itself. Where it is read as text only for its spelling, its nulls stay null.
    Reading own_reading = Reading::kText;
  };

  std::vector<Field> fields;
  CsvHints hints;
  CsvHeading first;           // Of the first input that has rows.
  bool by_place = false;      // Even if they have headers.
  bool every_column = false;  // So a file may not have one that the first lacks.
  // If set, files may differ in their columns: these are the names that the first lacks.
  std::optional<std::vector<std::string>> more_names;
  OnError on_error = OnError::kFail;
};

// Checks every row's quotes and number of fields, and decodes the wanted ones.
Format CsvFormat(CsvRequest options);

}  // namespace muster

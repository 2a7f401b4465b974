// Formats that change what the reader of another does.
#pragma once

#include <atomic>

#include "formats/record_reader.h"

namespace muster {

// Reads as `format` does, but takes each input to end with the last record that starts before `*end`. That may be
// lowered during the scan of a pipe, which has one reader.
Format PrefixFormat(Format format, std::shared_ptr<const std::atomic<uint64_t>> end);

// For a format whose columns are all text: each of `fields` is one of those, read as was guessed.
struct GuessedField {
  size_t column = 0;
  Reading reading = Reading::kText;
};
Format GuessedFormat(Format format, std::vector<GuessedField> fields);

}  // namespace muster

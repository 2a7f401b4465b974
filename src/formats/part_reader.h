#pragma once

#include <variant>

#include "formats/record_reader.h"
#include "storage/input/input_file.h"

namespace muster {

// For a format whose files say themselves where their parts are. An offset is the number of a row. One for each worker.
// Faults in the input throw Error.
class PartReader {
 public:
  struct Index {
    std::vector<InputPart> parts;  // None is empty.
    uint64_t rows = 0;
    std::string layout;  // What any reader must know to read one of them. Opaque to others.
  };

  virtual ~PartReader() = default;

  virtual Index ReadIndex(InputFile& file) = 0;

  // Returns how many bytes of the file it needed.
  virtual uint64_t Read(InputFile& file, std::string_view layout, const InputPart& part, RecordReader::Emit emit) = 0;
};

using PartFormat = std::function<std::unique_ptr<PartReader>(Worker&)>;

// What a scan is given to read its inputs with.
using Readers = std::variant<Format, PartFormat>;

}  // namespace muster

#pragma once

#include <variant>

#include "formats/record_reader.h"
#include "storage/input/input_file.h"
#include "storage/input/input_list.h"

namespace muster {

// For a format whose inputs say themselves where their parts are. An offset is the number of a row. One for each
// worker. Faults in the input throw Error.
class PartReader {
 public:
  struct Index {
    std::vector<InputPart> parts;  // None is empty.
    uint64_t rows = 0;
    std::string layout;  // What any reader must know to read one of them. Opaque to others.
  };

  virtual ~PartReader() = default;

  virtual Index ReadIndex(const Input& input) = 0;

  // Returns how many bytes of the input it needed.
  virtual uint64_t Read(const Input& input, std::string_view layout, const InputPart& part,
                        RecordReader::Emit emit) = 0;

 protected:
  // How many rows stand for ScanRequest::end, which is in bytes of text.
  static uint64_t RowsWithin(const std::shared_ptr<const std::atomic<uint64_t>>& end) {
    constexpr uint64_t kBytesOfUsualRow = 128;
    return end && *end != kEndOfInput ? *end / kBytesOfUsualRow : UINT64_MAX;
  }
};

using PartFormat = std::function<std::unique_ptr<PartReader>(Worker&)>;

// What a scan is given to read its inputs with.
using Readers = std::variant<Format, PartFormat>;

}  // namespace muster

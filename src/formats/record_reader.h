#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/function_ref.h"
#include "cluster/deal.h"
#include "formats/batch.h"
#include "storage/input/window.h"

namespace muster {

enum class OnError : uint8_t { kFail, kSkip };

// Turns the bytes of one format into batches, for one worker. Faults in the input throw Error. Each call needs a
// window that begins at or before the offset given, and may slide it.
class RecordReader {
 public:
  struct Preamble {
    uint64_t first_record = kEndOfInput;
    std::string layout;  // What any reader must know to start in the middle of this input. Opaque to others.
    std::vector<Remark> remarks;
  };

  // The records that start in [start, end). `start` is where one does.
  struct Range {
    std::string_view layout;
    uint64_t start = 0;
    uint64_t end = 0;
  };

  // The batch is valid only during the call.
  using Emit = FunctionRef<void(Batch&)>;

  virtual ~RecordReader() = default;

  // About how many bytes of batches a byte of input gives, rounded up. Splits are sized so that a few can be held.
  virtual uint64_t expansion() const { return 1; }

  // Whether people find their place in this format by its lines, so that a message should give the line.
  virtual bool has_lines() const { return false; }

  virtual OnError on_error() const { return OnError::kFail; }

  // Reads from the start of an input up to its first record, which it leaves in the window.
  virtual Preamble ReadPreamble(Window& window) = 0;

  // Where the first record at or after window.begin() probably starts, or kUnknownOffset. It may be wrong, but that
  // costs a second reading. It leaves the place in the window.
  virtual uint64_t GuessRecordStart(Window& window, std::string_view layout) = 0;

  // Whether the guesses for the input that was last guessed at are as good as certain.
  virtual bool guesses_well() const { return false; }

  // Returns where the next record starts, or kEndOfInput after checking all that follows the last one.
  virtual uint64_t Read(Window& window, const Range& range, Emit emit) = 0;

  // Like Read, but copies the records into `block` instead of decoding them, and may stop sooner. A record's offset
  // in the block is its distance from range.start.
  virtual uint64_t Cut(Window& window, const Range& range, Buffer& block) = 0;

  // Reads a window that holds what Cut made.
  virtual void ReadBlock(Window& window, std::string_view layout, Emit emit) = 0;
};

// Makes a reader for each worker.
using Format = std::function<std::unique_ptr<RecordReader>()>;

}  // namespace muster

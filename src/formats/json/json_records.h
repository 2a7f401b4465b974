#pragma once

#include "formats/json/json_framing.h"
#include "formats/json/json_index.h"

namespace muster {

// Steps through the records of an input, keeping each whole in the window and indexed. Faults in quotes, brackets or
// the text between records throw a located Error.
class JsonRecords {
 public:
  // A record starts at `start`.
  JsonRecords(Window& window, JsonIndex& index, const JsonFraming& framing, uint64_t start)
      : window_(window), index_(index), framing_(framing), start_(start) {}

  // Where the current record starts, or kEndOfInput.
  uint64_t start() const { return start_; }

  // The current record's text, valid until Advance.
  std::string_view Load();

  // The index's number for the first bracket of the loaded record, if that is an object or array.
  uint32_t bracket() const { return bracket_; }

  // Requires Load.
  void Advance();

  // Explains what is wrong with the current record.
  [[noreturn]] void Diagnose();

 private:
  void LoadScalar();
  void LoadBeyondIndex();
  void StartIndex();
  bool TryPair();
  void CheckStartOfLongRecord(uint64_t known_length);

  Window& window_;
  JsonIndex& index_;
  const JsonFraming& framing_;
  uint64_t start_;
  uint64_t end_ = 0;
  uint64_t index_begin_ = 0;
  uint64_t checked_start_ = kEndOfInput;
  bool indexed_ = false;  // Whether the index still describes the window, and bracket_ is the next at or after start_.
  uint32_t bracket_ = 0;
  uint32_t next_bracket_ = 0;
};

// Where a record probably starts, judging by about `lookahead` bytes from window.begin(); or kUnknownOffset.
uint64_t GuessJsonRecordStart(Window& window, JsonIndex& index, const JsonFraming& framing, size_t lookahead);

}  // namespace muster

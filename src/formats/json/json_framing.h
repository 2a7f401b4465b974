// Where the records of a JSON input are: at the top level, in a top-level array, or in an array inside a wrapper.
#pragma once

#include "formats/json/json_cursor.h"
#include "formats/json/json_reader.h"

namespace muster {

class JsonFraming {
 public:
  // Records are top-level values, as in NDJSON.
  JsonFraming() = default;

  // Works out the framing from the start of an input.
  static RecordReader::Preamble Detect(Window& window, const JsonOptions& options);

  static JsonFraming FromLayout(std::string_view layout);
  std::string ToLayout() const;

  bool in_array() const { return in_array_; }

  // How many brackets are open around a record.
  int depth() const { return in_array_ ? static_cast<int>(keys_.size()) + 1 : 0; }

  // From the end of a record, checks the way to the next. Returns its offset, or kEndOfInput.
  uint64_t NextRecord(JsonCursor& cursor) const;

 private:
  uint64_t SeekFromTopLevel(JsonCursor& cursor) const;
  int PeekAtTopLevel(JsonCursor& cursor) const;
  bool EnterArray(JsonCursor& cursor) const;
  void LeaveWrappers(JsonCursor& cursor) const;

  bool in_array_ = false;
  bool guessed_ = false;           // The user did not name the wrapper's key, so the rest must bear the choice out.
  bool assigned_ = false;          // To a variable of a script, so a semicolon may follow.
  std::vector<std::string> keys_;  // From the top level to the array.
};

}  // namespace muster

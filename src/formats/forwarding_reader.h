// Formats that change what the reader of another does.
#pragma once

#include <atomic>

#include "formats/record_reader.h"

namespace muster {

// Finds records as `reader` does.
class ForwardingReader : public RecordReader {
 public:
  explicit ForwardingReader(std::unique_ptr<RecordReader> reader) : reader_(std::move(reader)) {}

  uint64_t expansion() const override { return reader_->expansion(); }
  bool has_lines() const final { return reader_->has_lines(); }
  OnError on_error() const override { return reader_->on_error(); }
  Preamble ReadPreamble(Window& window) override { return reader_->ReadPreamble(window); }
  uint64_t GuessRecordStart(Window& window, std::string_view layout) override {
    return reader_->GuessRecordStart(window, layout);
  }
  uint64_t Cut(Window& window, const Range& range, Buffer& block) override {
    return reader_->Cut(window, range, block);
  }

 protected:
  const std::unique_ptr<RecordReader> reader_;
};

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

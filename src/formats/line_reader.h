#pragma once

#include "formats/record_reader.h"

namespace muster {

// The framing of any format with one record on a line. A line ends in LF, CRLF or CR, or with the input.
//
// The offsets that splits pass on are not where lines start, but the last byte of the line break before: a reader can
// recognise that without seeing the byte before its split, so its guess is always right.
class LineReader : public RecordReader {
 public:
  uint64_t expansion() const final { return 8; }
  bool has_lines() const final { return true; }
  Preamble ReadPreamble(Window& window) final;
  uint64_t GuessRecordStart(Window& window, std::string_view layout) final;
  uint64_t Read(Window& window, const Range& range, Emit emit) final;
  uint64_t Cut(Window& window, const Range& range, Buffer& block) final;
  void ReadBlock(Window& window, std::string_view layout, Emit emit) final;

 protected:
  struct Line {
    std::string_view text;  // Without its line break. Buffer::kPadding bytes after it may be read.
    uint64_t offset = 0;
    uint64_t next = 0;  // Where the next line starts.
  };

  explicit LineReader(size_t columns) {
    while (batch_.columns.size() < columns) batch_.columns.emplace_back(Type::kText);
  }

  // The line that starts at `offset`, unless the input ends there. Bytes from `keep_from` on stay in the window.
  static std::optional<Line> LineAt(Window& window, uint64_t offset, uint64_t keep_from);

  // From `offset`, which is past any byte order mark, finds the first line of data and leaves it in the window.
  // The preamble's layout comes back through SetDialect before any line of this input is parsed.
  virtual Preamble FindFirstLine(Window& /*window*/, uint64_t offset) { return {offset}; }
  virtual void SetDialect(std::string_view /*dialect*/) {}

  // Adds the line's rows, if it has any.
  virtual void Parse(const Window& window, const Line& line, Batch& batch) = 0;

 private:
  uint64_t ForEachLine(Window& window, const Range& range, FunctionRef<void(const Line&)> visit);

  Batch batch_;
};

// Each line as one text column. With `unless_utf8`, a line of other bytes is a bad record; without, any will do.
Format LinesFormat(std::optional<OnError> unless_utf8 = std::nullopt);

}  // namespace muster

#include "formats/line_reader.h"

#include <algorithm>

#include "storage/input/transcode.h"

namespace muster {
namespace {

// The first LF or CR in `text`, or its size. Padding must follow it.
size_t FindBreak(std::string_view text) {
  constexpr uint64_t kEachByte = 0x0101010101010101;
  for (size_t at = 0; at < text.size(); at += 8) {
    const auto word = Load<uint64_t>(text.data() + at);
    const auto zeros = [](uint64_t bytes) { return (bytes - kEachByte) & ~bytes & (kEachByte * 0x80); };
    const uint64_t breaks = zeros(word ^ (kEachByte * '\n')) | zeros(word ^ (kEachByte * '\r'));
    if (breaks != 0) return std::min(at + __builtin_ctzll(breaks) / 8, text.size());
  }
  return text.size();
}

[[noreturn]] void RefuseLongLine(Window& window, uint64_t offset, uint64_t keep_from) {
  uint64_t end = window.end();
  while (end - offset < Window::kLargestLimit && end == window.end() && window.Slide(end) == Window::Slid::kMore) {
    end += FindBreak(window.From(end));
  }
  window.FailTooLarge(offset, end - offset, end - keep_from + 2);
}

class PlainLines final : public LineReader {
 public:
  explicit PlainLines(std::optional<OnError> unless_utf8) : LineReader(1), unless_utf8_(unless_utf8) {}

  OnError on_error() const override { return unless_utf8_.value_or(OnError::kFail); }

 private:
  void Parse(const Window& window, const Line& line, Batch& batch) override {
    if (unless_utf8_ && ValidUtf8Bytes(line.text) < line.text.size()) {
      if (unless_utf8_ == OnError::kFail)
        window.Fail(line.offset, "the text is not UTF-8; " + std::string(kAdviceOnEncoding));
      ++batch.skipped;
      return;
    }
    batch.columns[0].AddText(line.text);
    batch.offsets.Push(line.offset);
  }

  const std::optional<OnError> unless_utf8_;
};

}  // namespace

std::optional<LineReader::Line> LineReader::LineAt(Window& window, uint64_t offset, uint64_t keep_from) {
  while (true) {
    const std::string_view rest = window.From(offset);
    const size_t size = FindBreak(rest);
    // The byte after a CR is needed too.
    if (size + 1 < rest.size() || window.reaches_end_of_input()) [[likely]] {
      if (rest.empty()) return std::nullopt;
      const bool crlf = size + 1 < rest.size() && rest[size] == '\r' && rest[size + 1] == '\n';
      return Line{rest.substr(0, size), offset, offset + std::min(size + (crlf ? 2 : 1), rest.size())};
    }
    if (window.Slide(keep_from) == Window::Slid::kFull) RefuseLongLine(window, offset, keep_from);
  }
}

RecordReader::Preamble LineReader::ReadPreamble(Window& window) {
  Preamble preamble = FindFirstLine(window, window.SkipByteOrderMark());
  if (!LineAt(window, preamble.first_record, preamble.first_record)) return {.remarks = std::move(preamble.remarks)};
  preamble.layout.append(reinterpret_cast<const char*>(&preamble.first_record), sizeof(uint64_t));
  return preamble;
}

uint64_t LineReader::GuessRecordStart(Window& window, std::string_view /*layout*/) {
  const std::optional<Line> rest = LineAt(window, window.begin(), window.begin());
  return rest && rest->next > rest->offset + rest->text.size() ? rest->next - 1 : kUnknownOffset;
}

inline uint64_t LineReader::ForEachLine(Window& window, const Range& range, FunctionRef<void(const Line&)> visit) {
  ByteReader layout(range.layout);
  SetDialect(layout.Take(range.layout.size() - sizeof(uint64_t)));
  // No line break comes before the first line.
  uint64_t offset = range.start == layout.Get<uint64_t>() ? range.start : range.start + 1;
  while (const std::optional<Line> line = LineAt(window, offset, std::max(offset, range.start + 1) - 1)) {
    visit(*line);
    offset = line->next;
    if (offset == line->offset + line->text.size()) break;
    if (offset > range.end) return offset - 1;
  }
  return kEndOfInput;
}

uint64_t LineReader::Read(Window& window, const Range& range, Emit emit) {
  batch_.Clear();
  const uint64_t next = ForEachLine(window, range, [&](const Line& line) {
    Parse(window, line, batch_);
    if (!batch_.full()) return;
    emit(batch_);
    batch_.Clear();
  });
  if (!batch_.empty()) emit(batch_);
  return next;
}

uint64_t LineReader::Cut(Window& window, const Range& range, Buffer& block) {
  return ForEachLine(window, range, [&](const Line& line) {
    const uint64_t copied_to = range.start + block.size();
    block.Append(window.From(copied_to).substr(0, line.next - copied_to));
  });
}

void LineReader::ReadBlock(Window& window, std::string_view layout, Emit emit) {
  if (window.end() > window.begin()) Read(window, {layout, window.begin(), kEndOfInput}, emit);
}

Format LinesFormat(std::optional<OnError> unless_utf8) {
  return [unless_utf8] { return std::make_unique<PlainLines>(unless_utf8); };
}

}  // namespace muster

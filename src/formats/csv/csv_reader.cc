#include "formats/csv/csv_reader.h"

#include "base/units.h"
#include "formats/csv/csv_piece.h"

namespace muster {
namespace {

// Indexed at once; its marks and columns stay in the cache.
constexpr size_t kCsvPieceBytes = 32 * kKiB;

// As in LineReader, the offsets that splits pass on are those of line breaks.
class CsvReader final : public RecordReader {
 public:
  explicit CsvReader(CsvRequest options) : options_(std::move(options)) {}

  uint64_t expansion() const override { return 8; }
  bool has_lines() const override { return true; }
  OnError on_error() const override { return options_.on_error; }
  Preamble ReadPreamble(Window& window) override { return CsvLayout::Judge(window, options_); }

  uint64_t GuessRecordStart(Window& window, std::string_view layout) override {
    layout_ = CsvLayout::From(layout, columns_);
    do {
      const std::string_view text = window.From(window.begin());
      bool inside = layout_.quoted_breaks && SeemsToStartInQuotes(text.substr(0, kCsvPieceBytes));
      for (size_t at = 0; at < text.size(); ++at) {
        if (layout_.quoted_breaks && text[at] == layout_.dialect.quote) inside = !inside;
        if (!inside && IsLineBreak(text[at])) return window.begin() + at;
      }
    } while (window.Slide(window.begin()) == Window::Slid::kMore);
    return kUnknownOffset;
  }

  // Only a line break in quotes can mislead a guess.
  bool guesses_well() const override { return !layout_.quoted_breaks && !has_seen_quoted_breaks_; }

  uint64_t Read(Window& window, const Range& range, Emit emit) override {
    char byte_before = 0;
    return ForEachPiece(window, range, [&](uint64_t offset) {
      has_seen_quoted_breaks_ |= index_.has_quoted_breaks;
      decoder_.Decode({window, offset, index_, byte_before}, emit);
      byte_before = *window.At(offset + index_.row_ends.end()[-1]);
    });
  }

  uint64_t Cut(Window& window, const Range& range, Buffer& block) override {
    return ForEachPiece(window, range, [&](uint64_t offset) {
      block.Append(window.From(offset).substr(0, index_.row_ends.end()[-1] + 1));
    });
  }

  void ReadBlock(Window& window, std::string_view layout, Emit emit) override {
    Read(window, {layout, window.begin(), kEndOfInput}, emit);
  }

 private:
  // Judges by the first quote that has a field's edge on just one side.
  bool SeemsToStartInQuotes(std::string_view text) const {
    const char quote = layout_.dialect.quote;
    const auto is_edge = [&](char c) { return c == layout_.dialect.separator || IsLineBreak(c); };
    bool odd = false;
    for (size_t at = text.find(quote); at < text.size() - 1; at = text.find(quote, at + 1), odd = !odd) {
      if (at == 0 || text[at - 1] == quote || text[at + 1] == quote) continue;
      if (is_edge(text[at - 1]) != is_edge(text[at + 1])) return is_edge(text[at + 1]) != odd;
    }
    return false;
  }

  // Indexes the range a piece at a time. `visit` gets each piece's offset; its rows are those of index_.row_ends.
  uint64_t ForEachPiece(Window& window, const Range& range, FunctionRef<void(uint64_t offset)> visit) {
    layout_ = CsvLayout::From(range.layout, columns_);
    // A padded row of two bytes fills every column.
    const size_t piece_bytes = kCsvPieceBytes / (options_.hints.null_padding ? 1 + layout_.columns / 16 : 1);
    for (uint64_t offset = range.start;;) {
      const uint64_t left = range.end - std::min(offset, range.end);
      const bool last = IndexRows(window, offset, std::min<uint64_t>(left, piece_bytes) + 256);
      Array<uint32_t>& ends = index_.row_ends;
      // The rows before a bad quote come first: they may have an earlier fault.
      if (index_.fault < ends[0]) FailAtQuote(window, offset);
      ends.Resize(std::lower_bound(ends.begin(), ends.end(), index_.fault) - ends.begin());
      const uint32_t* const beyond = std::lower_bound(ends.begin(), ends.end(), left);
      const bool done = beyond != ends.end();
      if (done) ends.Resize(beyond - ends.begin() + 1);
      const uint64_t end = offset + ends.end()[-1];
      visit(offset);
      if (last) return kEndOfInput;
      if (done) return end;
      offset = end + 1;
    }
  }

  // Indexes at least one whole row. True if that is the input's last, with no line break.
  bool IndexRows(Window& window, uint64_t offset, size_t bytes) {
    while (true) {
      const std::string_view rest = window.From(offset);
      index_.Build(rest.substr(0, bytes), layout_.dialect);
      if (!index_.row_ends.empty()) return false;
      if (index_.fault != CsvIndex::kNoFault) FailAtQuote(window, offset);
      if (rest.size() > bytes) {
        bytes *= 2;
      } else if (window.reaches_end_of_input()) {
        if (index_.ends_in_quotes) window.Fail(offset, NeverClosed(rest));
        index_.field_ends.Push(rest.size());
        index_.row_ends.Push(rest.size());
        return true;
      } else if (window.Slide(offset) == Window::Slid::kFull) {
        RefuseLongRow(window, offset);
      }
    }
  }

  [[noreturn]] void FailAtQuote(const Window& window, uint64_t offset) const {
    window.Fail(offset + index_.fault,
                "more follows the quote that closes this field, and a quote inside quotes must be doubled; " +
                    AdviceOnQuotes(window.From(offset).substr(0, index_.fault + 1), layout_.dialect));
  }

  std::string NeverClosed(std::string_view row) const {
    return "a quote in this row is never closed; " +
           AdviceOnQuotes(row.substr(0, row.find_first_of("\r\n")), layout_.dialect);
  }

  [[noreturn]] void RefuseLongRow(Window& window, uint64_t offset) const {
    const std::string never_closed = NeverClosed(window.From(offset));
    bool inside = index_.ends_in_quotes;
    uint64_t end = window.end();
    while (end == window.end() && end - offset < Window::kLargestLimit && window.Slide(end) == Window::Slid::kMore) {
      for (; end < window.end() && (inside || !IsLineBreak(*window.At(end))); ++end) {
        if (*window.At(end) == layout_.dialect.quote) inside = !inside;
      }
    }
    if (inside && window.reaches_end_of_input()) window.Fail(offset, never_closed);
    window.FailTooLarge(offset, end - offset, end - offset + 2);
  }

  const CsvRequest options_;
  CsvLayout layout_;
  std::vector<uint32_t> columns_;  // For each field.
  CsvIndex index_;
  bool has_seen_quoted_breaks_ = false;
  CsvPieceDecoder decoder_{options_, layout_, columns_};
};

}  // namespace

Format CsvFormat(CsvRequest options) {
  return [options = std::move(options)] { return std::make_unique<CsvReader>(options); };
}

}  // namespace muster

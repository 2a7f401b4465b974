#include "formats/csv_reader.h"

#include <fmt/core.h>

#include "base/units.h"
#include "formats/csv_index.h"

namespace muster {
namespace {

// Indexed at once; its marks and columns stay in the cache.
constexpr size_t kCsvPieceBytes = 32 * kKiB;

// What a reader needs to start in the middle of a file. The file's column for each wanted field follows it.
struct CsvLayout {
  CsvDialect dialect;
  bool quotes_all = false;
  bool quoted_breaks = false;
  uint32_t columns = 0;
};

// The texts lie end to end and are checked at once, so no character may begin in one and end in the next.
bool IsUtf8(Column& column) {
  const std::string_view all = column.text().view();
  const auto ends_a_character = [&](uint64_t end) { return end == all.size() || BeginsCharacter(all[end]); };
  return ValidUtf8Bytes(all) == all.size() &&
         std::all_of(column.cells(), column.cells() + column.size(), ends_a_character);
}

// As in LineReader, the offsets that splits pass on are those of line breaks.
class CsvReader final : public RecordReader {
 public:
  explicit CsvReader(CsvRequest options) : options_(std::move(options)) {}

  uint64_t expansion() const override { return 8; }

  Preamble ReadPreamble(Window& window) override {
    const CsvHeading& first = options_.first;
    const CsvHeading heading = ReadCsvHeading(window, options_.hints, first.names.empty() ? nullptr : &first);
    if (heading.names.empty() || heading.first_record >= window.end()) return {};
    if (!heading.has_header && heading.names.size() != first.names.size()) {
      window.Fail(heading.first_record, fmt::format("this file has {}, but the first has {}",
                                                    FormatCountOf(heading.names.size(), "column"), first.names.size()));
    }
    for (const std::string& name : heading.names) {
      if (!options_.every_column || !heading.has_header || heading.names == first.names) break;
      if (first.Find(name)) continue;
      window.Fail(0, fmt::format("this file has a column {}, which the first lacks; name the columns instead of *",
                                 Excerpt(name)));
    }
    Buffer layout;
    layout.Put(CsvLayout{heading.dialect, heading.quotes_all, heading.quoted_breaks,
                         static_cast<uint32_t>(heading.names.size())});
    for (const CsvRequest::Field& field : options_.fields) {
      const std::string& name = first.names[field.column];
      const std::optional<size_t> column = heading.has_header ? heading.Find(name) : field.column;
      if (!column) {
        window.Fail(0, fmt::format("this file has no column {}, which the first has; if it has no header, give the "
                                   "first one none either",
                                   Excerpt(name)));
      }
      CheckSpelling(window, heading, *column, field.reading);
      layout.Put(static_cast<uint32_t>(*column));
    }
    return {heading.first_record, std::string(layout.view())};
  }

  uint64_t GuessRecordStart(Window& window, std::string_view layout) override {
    SetLayout(layout);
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

  uint64_t Read(Window& window, const Range& range, Emit emit) override {
    return ForEachPiece(window, range, [&](uint64_t offset) {
      batch_.Reset(options_.fields.size());
      FindRows(window, offset);
      while (!Decode(window, offset)) continue;
      if (batch_.rows() > 0 || batch_.skipped > 0) emit(batch_);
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
  struct RowPlace {
    uint32_t begin;
    uint32_t first_field;  // In the index.
  };

  // What other rows prove about commas or dates must not change what this file's first rows say by themselves.
  void CheckSpelling(const Window& window, const CsvHeading& heading, size_t column, Reading reading) const {
    const bool of_numbers = reading >= Reading::kCommaDouble && reading <= Reading::kGroupedDouble;
    if (!of_numbers && (reading < Reading::kDayFirstDate || reading > Reading::kMonthFirstTimestamp)) return;
    Readings own = options_.hints.spellings;
    std::string witness;
    ForEachTopRow(window, heading.first_record, heading.dialect, [&](const CsvRow& row) {
      if (column >= row.cells.size() || !ReadCell(row.cells[column], reading)) return true;
      const Readings before = own;
      own.Narrow(Readings::OfText(row.cells[column]));
      if (own != before) witness = row.cells[column];
      return own.Best() != reading;
    });
    const bool saved_otherwise = heading.dialect.separator != options_.first.dialect.separator;
    if (own.ambiguous() ? !saved_otherwise : reading != Reading::kCommaDouble || own.Best() != Reading::kDouble) return;
    window.Fail(
        heading.first_record,
        fmt::format("{} in the column {} may not be spelt as the values elsewhere are; give the option {}, or "
                    "read files that differ one by one",
                    Excerpt(witness), Excerpt(heading.names[column]), of_numbers ? "decimal_separator" : "dateformat"));
  }

  void SetLayout(std::string_view layout) {
    ByteReader in(layout);
    layout_ = in.Get<CsvLayout>();
    for (columns_.clear(); !in.done();) columns_.push_back(in.Get<uint32_t>());
  }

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
    SetLayout(range.layout);
    for (uint64_t offset = range.start;;) {
      const uint64_t left = range.end - std::min(offset, range.end);
      const bool last = IndexRows(window, offset, std::min<uint64_t>(left, kCsvPieceBytes) + 256);
      Array<uint32_t>& ends = index_.row_ends;
      const uint32_t* const beyond = std::lower_bound(ends.begin(), ends.end(), left);
      const bool done = beyond != ends.end();
      if (done) ends.Resize(beyond - ends.begin() + 1);
      const uint64_t end = offset + ends.end()[-1];
      if (index_.fault < ends.end()[-1]) FailAtQuote(window, offset);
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
        if (index_.ends_in_quotes) window.Fail(offset, "a quote in this row is never closed");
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
                "more follows the quote that closes this field; a quote inside quotes must be doubled, and if "
                "quotes are plain text here, give the option quote as ''");
  }

  [[noreturn]] void RefuseLongRow(Window& window, uint64_t offset) const {
    bool inside = index_.ends_in_quotes;
    uint64_t end = window.end();
    while (end == window.end() && end - offset < Window::kLargestLimit && window.Slide(end) == Window::Slid::kMore) {
      for (; end < window.end() && (inside || !IsLineBreak(*window.At(end))); ++end) {
        if (*window.At(end) == layout_.dialect.quote) inside = !inside;
      }
    }
    if (inside && window.reaches_end_of_input()) window.Fail(offset, "a quote in this row is never closed");
    window.FailTooLarge(offset, end - offset, end - offset + 2);
  }

  [[gnu::noinline]] void FindRows(const Window& window, uint64_t offset) {
    const char* const text = window.At(offset);
    const uint32_t* const ends = index_.field_ends.data();
    const size_t all_fields = index_.field_ends.size();
    const size_t columns = layout_.columns;
    const char separator = layout_.dialect.separator;
    const char quote = layout_.dialect.quote;
    rows_.Resize(index_.row_ends.size());
    RowPlace* row = rows_.data();
    uint32_t begin = 0;
    uint32_t field = 0;
    for (const uint32_t end : index_.row_ends) {
      uint32_t last = field + columns - 1;
      const char first = text[begin];
      if (begin == end) {
        last = field;
      } else if (last < all_fields && ends[last] == end && first != separator && first != ' ' && first != '\t' &&
                 (first != quote || text[begin + 1] != quote)) [[likely]] {
        *row++ = {begin, field};
      } else {
        for (last = field; ends[last] != end;) ++last;
        if (KeepsOddRow(window, offset, {begin, field}, last - field + 1)) *row++ = {begin, field};
      }
      begin = end + 1;
      field = last + 1;
    }
    rows_.Resize(row - rows_.data());
  }

  // For a row that may be empty, or has another number of fields. Empty fields beyond the last column are no fault.
  bool KeepsOddRow(const Window& window, uint64_t offset, RowPlace row, size_t fields) {
    const char* const text = window.At(offset);
    size_t filled = fields;
    while (filled > 0 && TrimBlanks(Unquote(FieldsOf(text, filled - 1)[row])).empty()) --filled;
    if (filled == 0) return false;
    if (fields >= layout_.columns && filled <= layout_.columns) return true;
    const std::string_view whole(text + row.begin, text + index_.field_ends[row.first_field + fields - 1]);
    Reject(window, offset + row.begin,
           fmt::format("the row {} has {}, but the table has {}", Excerpt(whole), FormatCountOf(fields, "field"),
                       layout_.columns));
    return false;
  }

  void Reject(const Window& window, uint64_t offset, const std::string& cause) {
    if (options_.on_error == OnError::kFail) window.Fail(offset, cause + "; --on-error skip leaves such rows out");
    ++batch_.skipped;
  }

  // One column of the rows, as a value that loops can keep in registers.
  struct Fields {
    std::string_view operator[](RowPlace row) const {
      const uint32_t* const end = ends + row.first_field;
      return {text + (is_first ? row.begin : end[-1] + 1), text + *end};
    }

    const char* text;
    const uint32_t* ends;
    bool is_first;
  };

  Fields FieldsOf(const char* text, uint32_t column) const {
    return {text, index_.field_ends.data() + column, column == 0};
  }

  std::string_view Unquote(std::string_view field) { return UnquoteCsvField(field, layout_.dialect, unquoted_); }

  // False if it has left rows out instead, and must start again.
  bool Decode(const Window& window, uint64_t offset) {
    const char* const text = window.At(offset);
    batch_.misfits.clear();
    for (size_t field = 0; field < columns_.size(); ++field) {
      Column& column = batch_.columns[field];
      column.Truncate(0);
      const Reading reading = options_.fields[field].reading;
      if (IsKeptAsText(reading)) {
        DecodeText(text, field);
        if (IsUtf8(column)) continue;
        RejectRows(window, offset, [&](size_t row) {
          const bool valid = ValidUtf8Bytes(column.GetText(row)) == column.GetText(row).size();
          return valid ? "" : "the text is not UTF-8; convert the file, as with iconv -f WINDOWS-1252 -t UTF-8";
        });
        return false;
      }
      if (reading == Reading::kInt) {
        DecodeNumbers(text, offset, field,
                      [](std::string_view value, uint64_t& cell) { return ReadShortInt(value, cell); });
      } else if (reading == Reading::kDouble) {
        DecodeNumbers(text, offset, field,
                      [](std::string_view value, uint64_t& cell) { return ReadShortDouble(value, cell); });
      } else {
        DecodeNumbers(text, offset, field, [](std::string_view, uint64_t&) { return false; });
      }
      if (options_.fields[field].guessed || batch_.misfits.empty() || batch_.misfits.back().column != field) continue;
      RejectRows(window, offset, [&](size_t row) {
        const std::string_view value = Unquote(FieldsOf(text, columns_[field])[rows_[row]]);
        if (!column.IsNull(row) || IsNull(value)) return std::string();
        return fmt::format("{} is not a number of the type that the program reads", Excerpt(value));
      });
      return false;
    }
    batch_.offsets.Resize(rows_.size());
    std::transform(rows_.begin(), rows_.end(), batch_.offsets.begin(),
                   [&](RowPlace row) { return offset + row.begin; });
    return true;
  }

  // `fault_of` gives the cause, or nothing for a good row.
  void RejectRows(const Window& window, uint64_t offset, FunctionRef<std::string(size_t row)> fault_of) {
    size_t kept = 0;
    for (size_t row = 0; row < rows_.size(); ++row) {
      if (const std::string cause = fault_of(row); cause.empty()) {
        rows_[kept++] = rows_[row];
      } else {
        Reject(window, offset + rows_[row].begin, cause);
      }
    }
    rows_.Resize(kept);
  }

  // In a column that is not text.
  bool IsNull(std::string_view value) const { return TrimBlanks(value).empty() || value == options_.hints.null_text; }

  template <class ReadShort>
  [[gnu::noinline]] void DecodeNumbers(const char* text, uint64_t offset, size_t field, ReadShort read_short) {
    const auto [cells, present] = batch_.columns[field].Extend(rows_.size());
    const Fields fields = FieldsOf(text, columns_[field]);
    const RowPlace* const rows = rows_.data();
    std::fill_n(present, rows_.size(), 1);
    for (size_t row = 0, count = rows_.size(); row < count; ++row) {
      const std::string_view raw = fields[rows[row]];
      if (read_short(raw, cells[row])) [[likely]]
        continue;
      const std::string_view value = Unquote(raw);
      const bool null = IsNull(value);
      const std::optional<uint64_t> cell = null ? std::nullopt : ReadCell(value, options_.fields[field].reading);
      cells[row] = cell.value_or(0);
      present[row] = cell ? 1 : 0;
      if (!null && !cell) batch_.AddMisfit(field, Readings::OfText(value), offset + (raw.data() - text), value);
    }
    if (!options_.hints.null_text.empty() && Readings::OfText(options_.hints.null_text).Has(Reading::kDouble)) {
      for (size_t row = 0; row < rows_.size(); ++row) {
        if (fields[rows[row]] == options_.hints.null_text) present[row] = 0;
      }
    }
  }

  [[gnu::noinline]] void DecodeText(const char* text, size_t field) {
    Column& out = batch_.columns[field];
    const auto [cells, present] = out.Extend(rows_.size());
    const Fields fields = FieldsOf(text, columns_[field]);
    const RowPlace* const rows = rows_.data();
    const size_t count = rows_.size();
    size_t most_bytes = 0;
    for (size_t row = 0; row < count; ++row) most_bytes += fields[rows[row]].size();
    out.text().Resize(most_bytes + 1);
    char* const copied = out.text().data();
    const char quote = layout_.dialect.quote;
    const bool plain = !layout_.dialect.padded && options_.hints.null_text.empty();
    size_t size = 0;
    for (size_t row = 0; row < count; ++row) {
      std::string_view value = fields[rows[row]];
      bool null = value.empty();
      if (!plain || *value.data() == quote) [[unlikely]] {
        const bool quoted = TrimBlanks(value).starts_with(quote) && !layout_.quotes_all;
        value = Unquote(value);
        null = !quoted && (value.empty() || value == options_.hints.null_text);
        if (null) value = value.substr(0, 0);
      }
      // Both have padding, and a copy of a fixed size has no branch to mispredict.
      std::memcpy(copied + size, value.data(), 32);
      if (value.size() > 32) std::memcpy(copied + size, value.data(), value.size());
      cells[row] = size += value.size();
      present[row] = null ? 0 : 1;
    }
    out.text().Resize(size);
  }

  const CsvRequest options_;
  CsvLayout layout_;
  std::vector<uint32_t> columns_;  // For each field.
  CsvIndex index_;
  Array<RowPlace> rows_;
  Buffer unquoted_;
  Batch batch_;
};

}  // namespace

Format CsvFormat(CsvRequest options) {
  return [options = std::move(options)] { return std::make_unique<CsvReader>(options); };
}

}  // namespace muster

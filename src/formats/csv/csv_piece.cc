#include "formats/csv/csv_piece.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "base/units.h"
#include "columns/number_text.h"
#include "formats/csv/csv_sample.h"
#include "storage/input/transcode.h"

namespace muster {
namespace {

constexpr std::string_view kAdviceToSkip = "--on-error skip leaves such rows out";

template <bool kIsFirst>
void PointAtFields(CsvFields fields, std::span<const CsvRowPlace> rows, Text* cells, uint8_t* present) {
  fields.is_first = kIsFirst;
#pragma GCC unroll 4
  for (const CsvRowPlace row : rows) {
    const Text text = fields[row];
    *cells++ = text;
    *present++ = text.empty() ? 0 : 1;
  }
}

// Finds the rows that need no closer look, in a loop that calls nothing.
struct PlainRows {
  // Of the rows from `end` on, the first of which is at `next`. Stops at one that is not plain.
  [[gnu::noinline]] CsvRowPlace* Take(const uint32_t*& end, CsvRowPlace& next, CsvRowPlace* out) const {
    const PlainRows is = *this;
    const uint32_t* at = end;
    size_t begin = next.begin;
    size_t field = next.first_field;
    for (; at != is.last_end && field < is.fields_limit; ++at) {
      const size_t row_end = *at;
      const size_t first = static_cast<uint8_t>(is.text[begin]);
      if (is.last_field_ends[field] != row_end || row_end == begin || row_end - begin == is.odd_size[first])
          [[unlikely]]
        break;
      if (is.odd_start[first] && (is.text[begin] != is.quote || is.text[begin + 1] == is.quote)) [[unlikely]]
        break;
      *out++ = {static_cast<uint32_t>(begin), static_cast<uint32_t>(field)};
      begin = row_end + 1;
      field += is.columns;
      if (begin == at[1]) [[unlikely]] {
        if (is.text[row_end] != '\r' || is.text[begin] != '\n' || at + 1 == is.last_end) continue;
        ++at, ++begin, ++field;
      }
    }
    end = at;
    next = {static_cast<uint32_t>(begin), static_cast<uint32_t>(field)};
    return out;
  }

  const char* text;
  const uint32_t* last_end;
  const uint32_t* last_field_ends;  // The index's, from the last column's place in the first row.
  size_t fields_limit;
  size_t columns;
  char quote;
  const bool* odd_start;     // By a row's first byte: whether it may be empty or a comment.
  const uint32_t* odd_size;  // Likewise: the size of the header, which files that were joined repeat, or 0.
};

}  // namespace

std::string AdviceOnQuotes(std::string_view row, const CsvDialect& dialect) {
  if (dialect.escape == CsvDialect::kNoQuote && row.find(std::string{'\\', dialect.quote}) != std::string_view::npos) {
    return "if a backslash escapes quotes here, give the option escape => '\\'";
  }
  return "if quotes are plain text here, give the option quote => ''";
}

void CsvPieceDecoder::Decode(const Piece& piece, RecordReader::Emit emit) {
  piece_ = &piece;
  text_ = piece.window.At(piece.offset);
  const std::string_view all(text_, piece.index.row_ends.end()[-1]);
  is_utf8_ = piece.index.is_ascii || ValidUtf8Bytes(all) == all.size();
  batch_.Clear();
  empty_rows_.Clear();
  fault_.reset();
  short_rows_.clear();
  FindRows();
  if (!short_rows_.empty()) PadShortRows();
  if (piece.index.has_quoted_breaks && !layout_.quotes_are_real) LookForSwallowedRows();
  while (!DecodeFields()) continue;
  if (!empty_rows_.empty() && !request_.hints.keep_empty_rows) {
    // In a table of one column, that is also how NULL is written.
    batch_.remarks.push_back({.level = layout_.columns == 1 ? Remark::Level::kWarning : Remark::Level::kNote,
                              .what = "an empty row is left out",
                              .advice = "read_csv's option keep_empty_rows => true reads it as NULL",
                              .unit = "row",
                              .offset = piece.offset + empty_rows_[0],
                              .count = empty_rows_.size()});
  }
  if (!batch_.empty()) emit(batch_);
  if (fault_) throw InputError(*fault_);
  if (!request_.hints.keep_empty_rows) return;
  for (size_t next = 0; next < empty_rows_.size(); emit(batch_)) {
    for (batch_.Clear(); next < empty_rows_.size() && !batch_.full(); ++next) {
      for (Column& column : batch_.columns) column.AddNull();
      batch_.offsets.Push(piece.offset + empty_rows_[next]);
    }
  }
}

std::string_view CsvPieceDecoder::TextOf(RowPlace row, size_t fields) const {
  return {text_ + row.begin, text_ + piece_->index.field_ends[row.first_field + fields - 1]};
}

bool CsvPieceDecoder::IsQuotedText(std::string_view field) const {
  return TrimBlanks(field).starts_with(layout_.dialect.quote) && !layout_.quotes_all;
}

void CsvPieceDecoder::FindRows() {
  const CsvIndex& index = piece_->index;
  const uint32_t* const ends = index.field_ends.data();
  const size_t columns = layout_.columns;
  const CsvDialect& dialect = layout_.dialect;
  std::array<bool, 256> odd_start{};
  for (const char c :
       {dialect.separator, dialect.quote, ' ', '\t', kByteOrderMark[0], request_.hints.comment.value_or(' ')})
    odd_start[static_cast<uint8_t>(c)] = true;
  std::array<uint32_t, 256> odd_size{};
  odd_size[static_cast<uint8_t>(layout_.header_start)] = layout_.header_size;
  const size_t fields_limit = std::max(index.field_ends.size() + 1, columns) - columns;
  const PlainRows plain{text_,
                        index.row_ends.end(),
                        ends + std::min(columns - 1, index.field_ends.size()),
                        fields_limit,
                        columns,
                        dialect.quote,
                        odd_start.data(),
                        odd_size.data()};

  rows_.Resize(index.row_ends.size());
  RowPlace* row = rows_.data();
  RowPlace next{};
  for (const uint32_t* end = index.row_ends.begin(); !fault_; ++end) {
    row = plain.Take(end, next, row);
    if (end == index.row_ends.end()) break;
    uint32_t last = next.first_field;
    while (ends[last] != *end) ++last;
    if (next.begin != *end) {
      if (KeepsOddRow(next, last - next.first_field + 1)) *row++ = next;
    } else if (IsEmptyLine(next.begin)) {
      empty_rows_.Push(next.begin);
    }
    next = {*end + 1, last + 1};
  }
  rows_.Resize(row - rows_.data());
}

// The index also has a row of no bytes inside each CRLF, and at the end of the input.
bool CsvPieceDecoder::IsEmptyLine(uint32_t at) const {
  const char before = at == 0 ? piece_->byte_before : text_[at - 1];
  return before != 0 && !(before == '\r' && text_[at] == '\n') && piece_->offset + at < piece_->window.end();
}

// Empty fields beyond the last column are no fault.
bool CsvPieceDecoder::KeepsOddRow(RowPlace row, size_t fields) {
  const std::string_view text = TextOf(row, fields);
  if (text.front() == request_.hints.comment) return false;
  if (const std::string_view bare = WithoutByteOrderMark(text);
      bare.size() == layout_.header_size && !bare.empty() && HashBytes(bare) == layout_.header_hash) {
    AddRemark(batch_.remarks, {.what = "a row that repeats the header is left out",
                               .advice = "if it is data, use read_csv(..., header => false)",
                               .unit = "row",
                               .offset = piece_->offset + row.begin});
    return false;
  }
  size_t filled = fields;
  bool has_empty_text = false;
  for (; filled > 0 && TrimBlanks(Unquote(FieldsOf(filled - 1)[row])).empty(); --filled) {
    has_empty_text |= IsQuotedText(FieldsOf(filled - 1)[row]);
  }
  const bool fits = fields >= layout_.columns && filled <= layout_.columns;
  if (filled == 0 && !(has_empty_text && fits)) {
    empty_rows_.Push(row.begin);
    return false;
  }
  if (fits) return true;
  if (fields < layout_.columns && request_.hints.null_padding) {
    short_rows_.emplace_back(row.begin, fields);
    return true;
  }
  Reject(row, request_.on_error == OnError::kSkip
                  ? ""
                  : fmt::format("the row {} has {}, but the table has {}; {}", Excerpt(text),
                                FormatCountOf(fields, "field"), layout_.columns, AdviceOnMisfit(row, fields)));
  return false;
}

// Skipping is advised only where it would not lose the table.
std::string CsvPieceDecoder::AdviceOnMisfit(RowPlace row, size_t fields) const {
  const std::string_view text = TextOf(row, fields);
  if (text.starts_with(kCommentMark)) return "if it is a comment, give the option comment => '#'";
  if (std::ranges::any_of(text, IsLineBreak))
    return "it runs over several lines, so " + AdviceOnQuotes(text, layout_.dialect);
  if (piece_->offset + row.begin == layout_.next_table && layout_.next_table > 0) {
    return fmt::format("another table seems to follow, which the option skip => {} reads",
                       layout_.lines_above_next_table);
  }
  const std::string padding = "the option null_padding => true reads what it lacks as NULL";
  if (!layout_.mostly_misfits)
    return fmt::format("{}{}", kAdviceToSkip, fields < layout_.columns ? ", and " + padding : "");
  return fmt::format(
      "most of the first rows differ too, so {}name the lines above the table with the option skip, or its "
      "separator with delim",
      fields < layout_.columns ? padding + "; or else " : "");
}

// Gives each short row a run of its own in the index, with fields of no bytes at its end. They need text to point into.
void CsvPieceDecoder::PadShortRows() {
  Array<uint32_t>& ends = piece_->index.field_ends;
  padded_text_.Clear();
  padded_text_.Append({text_, piece_->index.row_ends.end()[-1]});
  std::fill_n(padded_text_.Extend(layout_.columns), layout_.columns, '\n');
  text_ = padded_text_.data();
  for (const auto& [begin, fields] : short_rows_) {
    RowPlace& row = *std::ranges::lower_bound(rows_, begin, {}, &RowPlace::begin);
    const uint32_t own = std::exchange(row.first_field, ends.size());
    for (size_t field = 0; field < layout_.columns; ++field) {
      ends.Push(uint32_t{field < fields ? ends[own + field] : ends.end()[-1] + 1});
    }
  }
}

void CsvPieceDecoder::LookForSwallowedRows() {
  for (const RowPlace row : rows_) {
    const std::string_view text = TextOf(row, layout_.columns);
    if (!LinesCouldBeRows(text, layout_.dialect.separator, layout_.columns)) continue;
    AddRemark(batch_.remarks,
              {.what = fmt::format("the row {} at byte {} has line breaks in quotes, but each line could be a row",
                                   Excerpt(text), piece_->offset + row.begin),
               .advice = "give read_csv the option quote => '' if they are rows, or quote => '\"' if not",
               .unit = "row",
               .offset = piece_->offset + row.begin});
  }
}

void CsvPieceDecoder::Reject(RowPlace row, const std::string& cause) {
  if (request_.on_error == OnError::kSkip) {
    ++batch_.skipped;
  } else {
    fault_.emplace(piece_->window.name(), piece_->offset + row.begin, cause);
  }
}

// `fault_of` gives the cause, or nothing for a good row.
void CsvPieceDecoder::RejectRows(FunctionRef<std::string(size_t row)> fault_of) {
  size_t kept = 0;
  for (size_t row = 0; row < rows_.size(); ++row) {
    if (const std::string cause = fault_of(row); cause.empty()) {
      rows_[kept++] = rows_[row];
    } else {
      Reject(rows_[row], cause);
      if (request_.on_error == OnError::kFail) break;
    }
  }
  rows_.Resize(kept);
}

// False if it has left rows out instead, and must start again.
bool CsvPieceDecoder::DecodeFields() {
  batch_.misfits.clear();
  for (size_t field = 0; field < columns_.size(); ++field) {
    Column& column = batch_.columns[field];
    column.Clear();
    const Reading reading = request_.fields[field].reading;
    if (columns_[field] == CsvLayout::kNoColumn) {
      while (column.size() < rows_.size()) column.AddNull();
      continue;
    }
    if (IsKeptAsText(reading)) {
      Column& texts = reading == Reading::kHuge ? digits_ : column;
      DecodeText(field, texts);
      if (!is_utf8_ && RejectsRowsThatAreNotUtf8(texts)) return false;
      if (reading == Reading::kHuge) DecodeHuge(field);
      continue;
    }
    DecodeNumbers(field);
    if (request_.fields[field].guessed || batch_.misfits.empty() || batch_.misfits.back().column != field) continue;
    RejectRows([&](size_t row) {
      const std::string_view value = Unquote(FieldsOf(columns_[field])[rows_[row]]);
      if (!column.IsNull(row) || TrimBlanks(value).empty() || request_.hints.IsNullText(value)) return std::string();
      return fmt::format("{} is not a number of the type that the program reads; {}", Excerpt(value), kAdviceToSkip);
    });
    return false;
  }
  batch_.offsets.Resize(rows_.size());
  std::transform(rows_.begin(), rows_.end(), batch_.offsets.begin(),
                 [offset = piece_->offset](RowPlace row) { return offset + row.begin; });
  return true;
}

void CsvPieceDecoder::DecodeNumbers(size_t field) {
  const CsvRequest::Field& wanted = request_.fields[field];
  Column& column = batch_.columns[field];
  column.Resize(rows_.size());
  auto* const cells = column.cells<uint64_t>();
  uint8_t* const present = column.present();
  const CsvFields fields = FieldsOf(columns_[field]);
  std::fill_n(present, rows_.size(), 1);
  unread_rows_.Resize(rows_.size());
  unread_rows_.Resize(fields.ReadShortNumbers(rows_, wanted.reading, cells, unread_rows_.data()));
  for (const uint32_t row : unread_rows_) {
    const std::string_view raw = fields[rows_[row]];
    if (wanted.reading == Reading::kInt && ReadShortInt(raw, cells[row])) continue;  // It takes two digits more.
    const std::string_view value = Unquote(raw);
    const bool null = TrimBlanks(value).empty() || request_.hints.IsNullText(value);
    const std::optional<uint64_t> cell =
        null ? std::nullopt : ReadCell(value, wanted.reading, wanted.guessed ? Codes::kAreText : Codes::kAreNumbers);
    cells[row] = cell.value_or(0);
    present[row] = cell ? 1 : 0;
    if (cell || (null && (wanted.reading != Reading::kNull || !IsQuotedText(raw) || !TrimBlanks(value).empty())))
      continue;
    batch_.AddMisfit(field, null ? Readings::OfEmptyText() : Readings::OfText(value),
                     piece_->offset + (raw.data() - text_), value);
  }
  for (const std::string& null_text : request_.hints.null_texts) {
    if (!Readings::OfText(null_text).Has(Reading::kDouble)) continue;
    for (size_t row = 0; row < rows_.size(); ++row) {
      if (fields[rows_[row]] == null_text) present[row] = 0;
    }
  }
}

// The cells point into the piece, unless unquoting changes them.
[[gnu::noinline]] void CsvPieceDecoder::DecodeText(size_t field, Column& out) {
  const size_t count = rows_.size();
  out.Clear();
  out.Resize(count);
  Text* const cells = out.cells<Text>();
  uint8_t* const present = out.present();
  const CsvFields fields = FieldsOf(columns_[field]);
  const char quote = layout_.dialect.quote;
  const Reading own = request_.fields[field].own_reading;
  const bool plain = !layout_.dialect.padded && request_.hints.null_texts.empty() && own == Reading::kText;
  fields.is_first ? PointAtFields<true>(fields, rows_, cells, present)
                  : PointAtFields<false>(fields, rows_, cells, present);
  if (plain && !piece_->index.has_quotes) return;
  for (size_t row = 0; row < count; ++row) {
    if (plain && *cells[row].data() != quote) continue;
    const bool quoted = IsQuotedText(cells[row]) && (own == Reading::kText || own == Reading::kNull);
    const std::string_view value = Unquote(cells[row]);
    const bool null = (own == Reading::kText ? value : TrimBlanks(value)).empty() || request_.hints.IsNullText(value);
    cells[row] = value.data() == unquoted_.data() ? out.arena().Keep(value) : value;
    present[row] = quoted || !null ? 1 : 0;
  }
}

void CsvPieceDecoder::DecodeHuge(size_t field) {
  Column& out = batch_.columns[field];
  for (size_t row = 0; row < rows_.size(); ++row) {
    const Text text = digits_.GetText(row);
    if (!digits_.IsNull(row) && ReadCell(text, Reading::kHuge)) {
      out.Add(ParseHuge(text).value_or(0));
      continue;
    }
    out.AddNull();
    if (digits_.IsNull(row)) continue;
    const uint64_t offset = piece_->offset + (FieldsOf(columns_[field])[rows_[row]].data() - text_);
    batch_.AddMisfit(field, Readings::OfText(text), offset, text);
  }
}

bool CsvPieceDecoder::RejectsRowsThatAreNotUtf8(const Column& column) {
  const size_t before = rows_.size();
  RejectRows([&](size_t row) {
    const bool valid = ValidUtf8Bytes(column.GetText(row)) == column.GetText(row).size();
    return valid ? "" : fmt::format("the text is not UTF-8; {}", kAdviceOnEncoding);
  });
  return rows_.size() < before;
}

}  // namespace muster

#pragma once

#include "formats/csv/csv_fields.h"
#include "formats/csv/csv_index.h"
#include "formats/csv/csv_layout.h"

namespace muster {

// Turns whole rows of CSV, which have been indexed, into a batch.
class CsvPieceDecoder {
 public:
  // The text is at `offset` of `window`. Its rows are those of index.row_ends.
  struct Piece {
    const Window& window;
    uint64_t offset;
    CsvIndex& index;
    char byte_before;  // 0 if the piece begins with the line break of a row that is not its own.
  };

  // All three must outlive it. `columns` has the file's column for each wanted field.
  CsvPieceDecoder(const CsvRequest& request, const CsvLayout& layout, const std::vector<uint32_t>& columns)
      : request_(request), layout_(layout), columns_(columns) {
    for (const CsvRequest::Field& field : request.fields) batch_.columns.emplace_back(TypeOf(field.reading));
  }

  // A bad row that may not be skipped throws, after the rows before it have been emitted.
  void Decode(const Piece& piece, RecordReader::Emit emit);

 private:
  using RowPlace = CsvRowPlace;

  CsvFields FieldsOf(uint32_t column) const { return {text_, piece_->index.field_ends.data() + column, column == 0}; }
  std::string_view TextOf(RowPlace row, size_t fields) const;
  std::string_view Unquote(std::string_view field) { return UnquoteCsvField(field, layout_.dialect, unquoted_); }
  bool IsQuotedText(std::string_view field) const;

  void FindRows();
  bool IsEmptyLine(uint32_t at) const;
  bool KeepsOddRow(RowPlace row, size_t fields);
  std::string AdviceOnMisfit(RowPlace row, size_t fields) const;
  void PadShortRows();
  void LookForSwallowedRows();
  void Reject(RowPlace row, const std::string& cause);
  void RejectRows(FunctionRef<std::string(size_t row)> fault_of);

  bool DecodeFields();
  void DecodeNumbers(size_t field);
  void DecodeText(size_t field, Column& out);
  void DecodeHuge(size_t field);
  bool RejectsRowsThatAreNotUtf8(const Column& column);

  const CsvRequest& request_;
  const CsvLayout& layout_;
  const std::vector<uint32_t>& columns_;

  const Piece* piece_ = nullptr;
  const char* text_ = nullptr;
  Array<RowPlace> rows_;
  Array<uint32_t> empty_rows_;
  Array<uint32_t> unread_rows_;
  std::vector<std::pair<uint32_t, size_t>> short_rows_;  // Where each begins, and its fields.
  Buffer padded_text_;
  std::optional<InputError> fault_;  // The first. rows_ ends before it.
  bool is_utf8_ = false;             // The whole piece.
  Buffer unquoted_;
  Column digits_{Type::kText};
  Batch batch_;
};

// For a row in which a quote does not close where it should.
std::string AdviceOnQuotes(std::string_view row, const CsvDialect& dialect);

}  // namespace muster

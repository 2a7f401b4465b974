#pragma once

#include "formats/csv/csv_writer.h"
#include "formats/table/table_sink.h"

namespace muster {

struct TextStyle {
  enum class Format : uint8_t { kTable, kCsv, kNdjson };

  // In a table, it ends each cell; no cell holds a control character.
  static constexpr char kEndOfCell = '\t';

  Format format = Format::kCsv;
  char separator = ',';
  bool header = true;
  bool spreadsheet_safe = false;
};

// Rows as lines of text. Those of a table are yet to be aligned.
class TextWriter final : public TableSink::Stager {
 public:
  // `columns` must outlive it.
  TextWriter(const std::vector<TableSink::Column>& columns, const TextStyle& style);

  // The line of the columns' names; empty if the style has none.
  std::string Heading();

  void AppendPiece(Chunk& chunk, Buffer& out) override;

 private:
  // What is written straight into a line. Anything else is spelt first, a column at a time, and copied as kSpelt.
  enum class Form : uint8_t { kInt, kHuge, kDouble, kCsvText, kSpelt };

  struct Field {
    const TableSink::Column* column;
    Buffer prefix;
    Form form;
    Vector values;
    Column spelt{Type::kText};
  };

  Form FormOf(Type type) const;
  size_t Prepare(Field& field, Chunk& chunk);
  void Spell(Buffer& out, Type type, Vector values, size_t row);
  std::string_view TextOf(Type type, Vector values, size_t row);

  const TextStyle style_;
  const CsvWriter csv_;
  const Buffer null_;
  const Buffer line_end_;
  std::vector<Field> fields_;
  Buffer scratch_;
};

}  // namespace muster

#pragma once

#include "columns/chunk.h"
#include "formats/csv/csv_writer.h"
#include "sql/bind/binder.h"
#include "sql/run/style.h"

namespace muster::sql {

// The rows of a result as lines of text, for one worker. Those of Style::kTable are for an AlignedTable.
class LineWriter {
 public:
  LineWriter(const Table& table, const Style& style);

  // The line of the columns' names; empty if the style has none.
  std::string Heading();

  void Append(Chunk& chunk, Buffer& out);

 private:
  // What is written straight into a line. Anything else is spelt first, a column at a time, and copied as kSpelt.
  enum class Form : uint8_t { kInt, kHuge, kDouble, kCsvText, kSpelt };

  struct Field {
    const NamedExpr* column;
    Buffer prefix;
    Form form;
    Vector values;
    Column spelt{Type::kText};
  };

  Form FormOf(Type type) const;
  size_t Prepare(Field& field, Chunk& chunk);
  void Spell(Buffer& out, Type type, Vector values, size_t row);
  void SpellJson(Buffer& out, Type type, Vector values, size_t row);
  std::string_view TextOf(Type type, Vector values, size_t row);

  const Style style_;
  const CsvWriter csv_;
  const Buffer null_;
  const Buffer line_end_;
  std::vector<Field> fields_;
  Buffer scratch_;
};

}  // namespace muster::sql

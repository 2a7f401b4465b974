#include "sql/run/line_writer.h"

#include <cmath>
#include <set>

#include <fmt/format.h>

#include "formats/json/json_writer.h"
#include "sql/run/aligned_table.h"
#include "sql/values/list.h"
#include "sql/values/value_text.h"

namespace muster::sql {
namespace {

// Nothing in the data may move a terminal's cursor.
void AppendPrintable(Buffer& out, std::string_view text) {
  for (size_t at = 0; at < text.size(); ++at) {
    const auto byte = [&](size_t place) { return static_cast<uint8_t>(text[place]); };
    const bool two_byte_control = byte(at) == 0xC2 && at + 1 < text.size() && byte(at + 1) < 0xA0;
    if (const size_t letter = std::string_view("\n\r\t").find(text[at]); letter != std::string_view::npos) {
      out.Put(std::array{'\\', "nrt"[letter]});
    } else if (byte(at) < ' ' || byte(at) == 0x7F || two_byte_control) {
      out.Append(fmt::format("\\x{:02x}", byte(two_byte_control ? ++at : at)));
    } else {
      out.Put(text[at]);
    }
  }
}

}  // namespace

LineWriter::LineWriter(const Table& table, const Style& style)
    : style_(style),
      csv_{style.separator, style.spreadsheet_safe ? CsvWriter::Guard::kNumbersToo : CsvWriter::Guard::kNothing},
      null_(style.format == Style::Format::kCsv     ? ""
            : style.format == Style::Format::kTable ? "NULL"
                                                    : "null"),
      line_end_(style.format == Style::Format::kCsv     ? "\n"
                : style.format == Style::Format::kTable ? "\t\n"
                                                        : "}\n") {
  std::set<std::string> names;
  for (const NamedExpr& column : table.columns) {
    Buffer prefix;
    if (style.format == Style::Format::kNdjson) {
      std::string name = column.name;
      for (int copy = 1; !names.insert(name).second; ++copy) name = fmt::format("{}_{}", column.name, copy);
      prefix.Put(fields_.empty() ? '{' : ',');
      AppendJsonString(prefix, name);
      prefix.Put(':');
    } else if (!fields_.empty()) {
      prefix.Put(style.format == Style::Format::kCsv ? style.separator : AlignedTable::kEndOfCell);
    }
    fields_.push_back({&column, std::move(prefix), FormOf(column.expr->type)});
  }
}

LineWriter::Form LineWriter::FormOf(Type type) const {
  const bool is_csv = style_.format == Style::Format::kCsv;
  if (type == Type::kText && is_csv) return Form::kCsvText;
  const bool may_be_in_number = std::isalnum(static_cast<uint8_t>(style_.separator)) != 0 ||
                                std::string_view("+-.").find(style_.separator) != std::string_view::npos;
  if (!IsNumber(type) || (is_csv && (style_.spreadsheet_safe || may_be_in_number))) return Form::kSpelt;
  if (type != Type::kDouble) return type == Type::kHuge ? Form::kHuge : Form::kInt;
  return style_.format == Style::Format::kNdjson ? Form::kSpelt : Form::kDouble;
}

std::string LineWriter::Heading() {
  if (style_.format == Style::Format::kNdjson || !style_.header) return "";
  Buffer line;
  for (const Field& field : fields_) {
    const Text name = field.column->name;
    line.Append(field.prefix.view());
    Spell(line, Type::kText, {&name}, 0);
  }
  line.Append(line_end_.view());
  return std::string(line.view());
}

// Returns the most bytes that the field takes in all the lines.
size_t LineWriter::Prepare(Field& field, Chunk& chunk) {
  const Type type = field.column->expr->type;
  field.values = chunk.Flat(field.column->expr->slot, type);
  size_t bytes = chunk.rows * (field.prefix.size() + null_.size());
  if (field.form < Form::kCsvText) return bytes + chunk.rows * kLongestNumber;
  if (field.form == Form::kSpelt) {
    field.spelt.Clear();
    for (size_t row = 0; row < chunk.rows; ++row) {
      Buffer& text = field.spelt.arena().Begin();
      if (field.values.present[row] != 0) Spell(text, type, field.values, row);
      field.spelt.Add(field.spelt.arena().End());
    }
    field.values.cells = field.spelt.view().cells;
  }
  for (size_t row = 0; row < chunk.rows; ++row)
    bytes += CsvWriter::MostBytes(field.values.as<Text>()[row].size()) * field.values.present[row];
  return bytes;
}

void LineWriter::Append(Chunk& chunk, Buffer& out) {
  size_t most_bytes = chunk.rows * line_end_.size();
  for (Field& field : fields_) most_bytes += Prepare(field, chunk);
  char* to = out.Extend(most_bytes);
  const CsvWriter csv = csv_;
  const std::span<const Field> fields = fields_;
  for (size_t row = 0, rows = chunk.rows; row < rows; ++row) {
    for (const Field& field : fields) {
      const Vector values = field.values;
      const Form form = field.form;
      to = CopyPadded(to, field.prefix.view());
      if (values.present[row] == 0) [[unlikely]] {
        to = CopyPadded(to, null_.view());
      } else if (form == Form::kCsvText) {
        to = csv.Write(to, values.as<Text>()[row]);
      } else if (form == Form::kInt) {
        to = WriteInt(to, values.as<Int>()[row]);
      } else if (form == Form::kDouble) {
        to = WriteDouble(to, values.as<double>()[row]);
      } else {
        to = form == Form::kHuge ? WriteHuge(to, values.as<Huge>()[row]) : CopyPadded(to, values.as<Text>()[row]);
      }
    }
    to = CopyPadded(to, line_end_.view());
  }
  out.Resize(to - out.data());
}

std::string_view LineWriter::TextOf(Type type, Vector values, size_t row) {
  if (type == Type::kText) return values.as<Text>()[row];
  scratch_.Clear();
  AppendValue(scratch_, type, values, row);
  return scratch_.view();
}

void LineWriter::Spell(Buffer& out, Type type, Vector values, size_t row) {
  switch (style_.format) {
    case Style::Format::kCsv: return csv_.Append(out, TextOf(type, values, row), IsNumber(type));
    case Style::Format::kNdjson: return SpellJson(out, type, values, row);
    case Style::Format::kTable: return AppendPrintable(out, TextOf(type, values, row));
  }
}

void LineWriter::SpellJson(Buffer& out, Type type, Vector values, size_t row) {
  if (type == Type::kJson) return out.Append(values.as<Text>()[row]);
  if (type == Type::kList) {
    out.Put('[');
    Items items(type, values.as<Text>()[row]);
    for (bool first = true; const std::optional<Text> item = items.Next(); first = false) {
      if (!first) out.Put(',');
      item == kNullItem ? out.Append("null") : AppendJsonString(out, *item);
    }
    return out.Put(']');
  }
  const bool bare = type < Type::kDouble || (type == Type::kDouble && std::isfinite(values.as<double>()[row]));
  bare ? AppendValue(out, type, values, row) : AppendJsonString(out, TextOf(type, values, row));
}

}  // namespace muster::sql

#include "formats/text/text_writer.h"

#include <fmt/format.h>

#include "formats/json/json_writer.h"
#include "formats/values/value_text.h"

namespace muster {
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

TextWriter::TextWriter(const std::vector<TableSink::Column>& columns, const TextStyle& style)
    : style_(style),
      csv_{style.separator, style.spreadsheet_safe ? CsvWriter::Guard::kNumbersToo : CsvWriter::Guard::kNothing},
      null_(style.format == TextStyle::Format::kCsv     ? ""
            : style.format == TextStyle::Format::kTable ? "NULL"
                                                        : "null"),
      line_end_(style.format == TextStyle::Format::kCsv     ? "\n"
                : style.format == TextStyle::Format::kTable ? "\t\n"
                                                            : "}\n") {
  for (const TableSink::Column& column : columns) {
    Buffer prefix;
    if (style.format == TextStyle::Format::kNdjson) {
      prefix.Put(fields_.empty() ? '{' : ',');
      AppendJsonString(prefix, column.name);
      prefix.Put(':');
    } else if (!fields_.empty()) {
      prefix.Put(style.format == TextStyle::Format::kCsv ? style.separator : TextStyle::kEndOfCell);
    }
    fields_.push_back({&column, std::move(prefix), FormOf(column.type)});
  }
}

TextWriter::Form TextWriter::FormOf(Type type) const {
  const bool is_csv = style_.format == TextStyle::Format::kCsv;
  if (type == Type::kText && is_csv) return Form::kCsvText;
  const bool may_be_in_number = std::isalnum(static_cast<uint8_t>(style_.separator)) != 0 ||
                                std::string_view("+-.").find(style_.separator) != std::string_view::npos;
  if (!IsNumber(type) || (is_csv && (style_.spreadsheet_safe || may_be_in_number))) return Form::kSpelt;
  if (type == Type::kDecimal || type == Type::Float()) return Form::kSpelt;
  if (type != Type::kDouble) return type == Type::kHuge ? Form::kHuge : Form::kInt;
  return style_.format == TextStyle::Format::kNdjson ? Form::kSpelt : Form::kDouble;
}

std::string TextWriter::Heading() {
  if (style_.format == TextStyle::Format::kNdjson || !style_.header) return "";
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
size_t TextWriter::Prepare(Field& field, Chunk& chunk) {
  const Type type = field.column->type;
  field.values = chunk.Flat(field.column->slot, type);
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

void TextWriter::AppendPiece(Chunk& chunk, Buffer& out) {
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

std::string_view TextWriter::TextOf(Type type, Vector values, size_t row) {
  if (type == Type::kText) return values.as<Text>()[row];
  scratch_.Clear();
  AppendValue(scratch_, type, values, row);
  return scratch_.view();
}

void TextWriter::Spell(Buffer& out, Type type, Vector values, size_t row) {
  switch (style_.format) {
    case TextStyle::Format::kCsv: return csv_.Append(out, TextOf(type, values, row), IsNumber(type));
    case TextStyle::Format::kNdjson: return AppendAsJson(out, type, Scalar::At(values, row, type));
    case TextStyle::Format::kTable: return AppendPrintable(out, TextOf(type, values, row));
  }
}

}  // namespace muster

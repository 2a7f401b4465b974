#include "sql/run/row_text.h"

#include <fmt/format.h>

#include "base/text.h"
#include "base/units.h"
#include "job/text_output.h"
#include "sql/parse/script.h"
#include "sql/values/list.h"
#include "sql/values/value_text.h"

namespace muster::sql {
namespace {

// Ends each cell of a line for AlignedTable; no cell holds a control character.
constexpr char kEndOfCell = '\t';

// A spreadsheet rounds a number to 15 digits, and drops its leading zeros.
bool SpreadsheetAlters(std::string_view text) {
  text.remove_prefix(text.starts_with('-') ? 1 : 0);
  return text.size() > 1 && std::ranges::all_of(text, IsDigit) && (text.size() > 15 || text[0] == '0');
}

// Writes the cells of one line after another.
class LineWriter {
 public:
  LineWriter(const Table& table, const Style& style) : style_(style) {
    for (const char c : {style.separator, '"', '\n', '\r'}) needs_quotes_[static_cast<uint8_t>(c)] = 1;
    std::set<std::string> names;
    for (const NamedExpr& column : table.columns) {
      std::string name = column.name;
      for (int copy = 1; !names.insert(name).second; ++copy) name = fmt::format("{}_{}", column.name, copy);
      AppendJsonString(json_keys_.emplace_back(json_keys_.empty() ? "{" : ","), name);
      json_keys_.back().Put(':');
    }
  }

  void AppendCell(Buffer& out, size_t column, Type type, Vector values, size_t row) {
    switch (style_.format) {
      case Style::Format::kCsv:
        if (column > 0) out.Put(style_.separator);
        if (values.present[row] != 0) AppendCsv(out, type, values, row);
        break;
      case Style::Format::kNdjson:
        out.Append(json_keys_[column].view());
        values.present[row] != 0 ? AppendJson(out, type, values, row) : out.Append("null");
        break;
      case Style::Format::kTable:
        values.present[row] != 0 ? AppendPrintable(out, TextOf(type, values, row)) : out.Append("NULL");
        out.Put(kEndOfCell);
    }
  }

  void EndLine(Buffer& out) const {
    if (style_.format != Style::Format::kTable) out.Append(style_.format == Style::Format::kCsv ? "\n" : "}\n");
  }

 private:
  std::string_view TextOf(Type type, Vector values, size_t row) {
    if (type == Type::kText) return values.as<Text>()[row];
    scratch_.Clear();
    AppendValue(scratch_, type, values, row);
    return scratch_.view();
  }

  void AppendCsv(Buffer& out, Type type, Vector values, size_t row) {
    if (IsNumber(type) && style_.separator == ',' && !style_.spreadsheet_safe)
      return AppendValue(out, type, values, row);
    const std::string_view text = TextOf(type, values, row);
    // Empty text is quoted, which tells it from a null.
    uint8_t quoted = text.empty() ? 1 : 0;
    for (const char c : text) quoted |= needs_quotes_[static_cast<uint8_t>(c)];
    if (quoted != 0) out.Put('"');
    if (style_.spreadsheet_safe && (SpreadsheetAlters(text) || (!IsNumber(type) && LooksLikeFormula(text))))
      out.Put('\'');
    if (quoted == 0) return out.Append(text);
    for (const char c : text) out.Append(c == '"' ? std::string_view("\"\"") : std::string_view(&c, 1));
    out.Put('"');
  }

  void AppendJson(Buffer& out, Type type, Vector values, size_t row) {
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

  // Nothing in the data may move a terminal's cursor.
  static void AppendPrintable(Buffer& out, std::string_view text) {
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

  const Style style_;
  std::array<uint8_t, 256> needs_quotes_{};
  std::vector<Buffer> json_keys_;
  Buffer scratch_;
};

class RowTextLane {
 public:
  RowTextLane(const Wiring& wiring, const Table* table, const Style& style, RowSink* next)
      : columns_(table->columns), order_(table->node->order), writer_(*table, style), out_(wiring.cluster(), *next) {}

  void Consume(Worker& worker, const Chunk& chunk) {
    order_.Look(chunk);
    Buffer& block = out_.block();
    for (size_t row = 0; row < chunk.rows; ++row) {
      const size_t start = BeginRow(block);
      order_.Append(row, block);
      const size_t key_end = block.size();
      for (size_t i = 0; i < columns_.size(); ++i) {
        writer_.AppendCell(block, i, columns_[i].expr->type, chunk.columns[columns_[i].expr->slot], row);
      }
      writer_.EndLine(block);
      EndRow(block, start, key_end);
      out_.FlushIfFull(worker);
    }
  }
  void Finish(Worker& worker) { out_.Finish(worker); }

 private:
  const std::vector<NamedExpr>& columns_;
  Packer order_;
  LineWriter writer_;
  RowWriter out_;
};

template <class Visit>
void ForEachCell(std::string_view line, Visit visit) {
  for (size_t column = 0; !line.empty(); ++column) {
    const std::string_view cell = line.substr(0, line.find(kEndOfCell));
    visit(column, cell);
    line.remove_prefix(cell.size() + 1);
  }
}

}  // namespace

ChunkSink& AddRowText(const Wiring& wiring, const Table& table, const Style& style, RowSink& next) {
  return wiring.AddChunkSink<RowTextLane>(&table, style, &next);
}

std::string HeadingText(const Table& table, const Style& style) {
  if (style.format == Style::Format::kNdjson || !style.header) return "";
  LineWriter writer(table, style);
  Buffer line;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const Text name = table.columns[i].name;
    const uint8_t present = 1;
    writer.AppendCell(line, i, Type::kText, {&name, &present}, 0);
  }
  writer.EndLine(line);
  return std::string(line.view());
}

AlignedTable::AlignedTable(const Table& table) : widths_(table.columns.size()) {
  for (const NamedExpr& column : table.columns) right_aligned_.push_back(IsNumber(column.expr->type));
}

std::string_view AlignedTable::Add(std::string_view line) {
  constexpr size_t kMeasuredLines = 1000;
  ready_.clear();
  if (measured_) {
    Align(line);
    return ready_;
  }
  held_bytes_ += held_.emplace_back(line).size();
  return held_.size() > kMeasuredLines || held_bytes_ > kMiB ? Finish() : ready_;
}

std::string_view AlignedTable::Finish() {
  // One long value does not push every line apart.
  constexpr size_t kWidestPadding = 200;
  ready_.clear();
  if (std::exchange(measured_, true)) return ready_;
  for (const std::string& line : held_) {
    ForEachCell(line, [&](size_t column, std::string_view cell) {
      widths_[column] = std::max(widths_[column], std::min(DisplayWidth(cell), kWidestPadding));
    });
  }
  std::string rule;
  for (const size_t width : widths_) rule += std::string(width, '-') + kEndOfCell;
  held_.insert(held_.begin() + 1, rule);
  for (const std::string& line : std::exchange(held_, {})) Align(line);
  return ready_;
}

void AlignedTable::Align(std::string_view line) {
  ForEachCell(line, [&](size_t column, std::string_view cell) {
    const size_t padding = widths_[column] - std::min(widths_[column], DisplayWidth(cell));
    const bool last = column + 1 == widths_.size();
    ready_.append(right_aligned_[column] ? padding : 0, ' ').append(cell);
    ready_.append(last ? 0 : right_aligned_[column] ? 2 : padding + 2, ' ');
  });
  ready_ += '\n';
}

}  // namespace muster::sql

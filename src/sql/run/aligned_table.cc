#include "sql/run/aligned_table.h"

#include "base/units.h"
#include "formats/text/text_writer.h"
#include "sql/parse/refusal.h"

namespace muster::sql {
namespace {

template <class Visit>
void ForEachCell(std::string_view line, Visit visit) {
  for (size_t column = 0; !line.empty(); ++column) {
    const std::string_view cell = line.substr(0, line.find(TextStyle::kEndOfCell));
    visit(column, cell);
    line.remove_prefix(cell.size() + 1);
  }
}

}  // namespace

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
  for (const size_t width : widths_) rule += std::string(width, '-') + TextStyle::kEndOfCell;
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

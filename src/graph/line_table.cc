#include "graph/line_table.h"

#include "columns/nested.h"

namespace muster::graph {
namespace {

arrow::Fields ColumnsFor(const Options& options, const Census& census) {
  if (options.count) {
    return {{"nodes", Type::kInt},
            {"edges", Type::kInt},
            {"pairs", Type::kInt},
            {"mutual", Type::kInt},
            {"triangles", Type::kInt}};
  }
  const bool may_be_large = census.id_type == Census::IdType::kWide && census.bias == 0;
  const Type id = census.id_type == Census::IdType::kText ? Type::kText : Type::Integer(64, !may_be_large);
  if (options.suggest > 0) return {{"user", id}, {"candidate", id}, {"count", Type::kInt}};
  return {{"a", id}, {"b", id}, {"count", Type::kInt}, {"mutual", Type::ListOf(id)}};
}

}  // namespace

LineTable::LineTable(Job& job, const Options& options, const Census& census)
    : columns_(ColumnsFor(options, census)), table_(job.tables().emplace_back(job.MakeTable(columns_))) {}

void LineTable::Write(Worker& worker, std::string_view text) {
  for (const char c : text) {
    const bool is_plain = is_escaped_ || (c != ',' && c != ' ' && c != '\n' && c != LineStyle::kEscape);
    is_escaped_ = !is_plain && c == LineStyle::kEscape;
    if (is_plain) word_.Put(c);
    if (is_plain || is_escaped_) continue;
    EndWord();
    if (c != '\n') continue;
    if (row_.size() < columns_.size()) row_.push_back(Scalar::Of(list_.view()));
    table_.AddRow(worker, row_);
    row_.clear();
    list_.Clear();
    arena_.Clear();
  }
}

// No id is empty, so an empty word is a null, or no item.
void LineTable::EndWord() {
  const Type column = columns_[row_.size()].type;
  const Type type = column == Type::kList ? column.item() : column;
  Scalar value;
  if (type == Type::kText && !word_.empty()) {
    value = Scalar::Of(arena_.Keep(word_.view()));
  } else if (const std::optional<Integer> number = word_.empty() ? std::nullopt : ParseInteger(word_.view())) {
    value = type == Type::kHuge ? Scalar::Of(Huge(number->bits)) : Scalar::Of(number->bits);
  }
  word_.Clear();
  if (column != Type::kList) return row_.push_back(value);
  if (!value.is_null()) AppendItem(list_, type, value);
}

}  // namespace muster::graph

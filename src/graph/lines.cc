#include "graph/lines.h"

#include <charconv>

#include "formats/csv/csv_writer.h"

namespace muster::graph {
namespace {

template <class Number>
void AppendNumber(Buffer& out, Number number) {
  constexpr size_t kLongest = 20;
  char* const first = out.Extend(kLongest);
  out.Resize(std::to_chars(first, first + kLongest, number).ptr - out.data());
}

}  // namespace

void LineStyle::AppendName(Buffer& out, uint64_t id, bool /*in_list*/) const {
  if (bias_ != 0) return AppendNumber(out, static_cast<int64_t>(id - bias_));
  if (id <= UINT32_MAX) return AppendNumber(out, static_cast<uint32_t>(id));
  AppendNumber(out, id);
}

void LineStyle::AppendName(Buffer& out, std::string_view id, bool in_list) const {
  if (!csv_ || ParseInteger(id)) return out.Append(id);
  if (form_ == Form::kEscaped) {
    for (const char c : id) {
      if (c == ',' || c == ' ' || c == '\n' || c == kEscape) out.Put(kEscape);
      out.Put(c);
    }
    return;
  }
  const std::string field = CsvWriter{.guard = CsvWriter::Guard::kFormulas}.Field(id);
  const size_t quote = in_list && field.front() == '"' ? 1 : 0;  // The whole list has one pair around it.
  out.Append(std::string_view(field).substr(quote, field.size() - 2 * quote));
}

size_t LineStyle::BeginNames(Buffer& out, uint64_t count) const {
  if (!csv_) return 0;
  AppendNumber(out, count);
  out.Append(quoted_lists_ && count > 0 ? ",\"" : ",");
  return 1;
}

void LineWriter::Take(Worker& worker, Row row) {
  ByteReader in(row.value());
  const auto piece = in.Get<Piece>();
  if (!open_key_.empty() && GroupOf(row.key()) != open_key_) EndOpenLine(worker);
  if (piece == Piece::kLines) return write_(worker, in.rest());
  if (piece == Piece::kCount) {
    count_ += in.Get<uint64_t>();
    if (open_key_.empty()) unwritten_.Append(in.rest());
    open_key_ = GroupOf(row.key());
    return;
  }
  if (!std::exchange(names_begun_, true)) {
    in.Take(style_.BeginNames(unwritten_, count_));
    write_(worker, unwritten_.view());
    unwritten_.Clear();
  }
  write_(worker, in.rest());
}

void LineWriter::EndOpenLine(Worker& worker) {
  if (open_key_.empty()) return;
  if (!std::exchange(names_begun_, false)) style_.BeginNames(unwritten_, count_);
  style_.EndLine(unwritten_, std::exchange(count_, 0));
  write_(worker, unwritten_.view());
  unwritten_.Clear();
  open_key_.clear();
}

}  // namespace muster::graph

// The lines of the output, and how they travel to the rank that writes them.
//
// A row holds whole lines if one worker can make them. The line of a pair whose lists are in several parts comes in
// pieces instead: counts and stretches of names, under keys that sort them into place.
#pragma once

#include <string>

#include "graph/edge_store.h"
#include "ops/group.h"

namespace muster::graph {

enum class Piece : uint8_t {
  kLines,
  kCount,  // A number of mutual friends, then the line's head.
  kNames,  // Each with a space before it.
};

// How ids and lines are spelt.
class LineStyle {
 public:
  // kEscaped is CSV without quotes, for LineTable: a name has kEscape before each byte that would end it.
  enum class Form : uint8_t { kText, kCsv, kEscaped };
  static constexpr char kEscape = '\\';

  LineStyle(const Census& census, Form form)
      : bias_(census.bias),
        form_(form),
        csv_(form != Form::kText),
        quoted_lists_(form == Form::kCsv && census.ids_need_quotes) {}

  // `in_list` says that the name is one of a field's several.
  void AppendName(Buffer& out, uint64_t id, bool in_list = false) const;
  void AppendName(Buffer& out, std::string_view id, bool in_list = false) const;

  // "[a, b]:" or "a,b,".
  template <class Id>
  void AppendHead(Buffer& out, Id a, Id b) const {
    if (!csv_) out.Put('[');
    AppendName(out, a);
    out.Append(csv_ ? "," : ", ");
    AppendName(out, b);
    out.Append(csv_ ? "," : "]:");
  }

  // What follows the head. Returns how many bytes of the first name, with its space, are to be left out.
  size_t BeginNames(Buffer& out, uint64_t count) const;
  void EndLine(Buffer& out, uint64_t count) const {
    if (quoted_lists_ && count > 0) out.Put('"');
    out.Put('\n');
  }

 private:
  uint64_t bias_;
  Form form_;
  bool csv_;
  bool quoted_lists_;
};

// The grouped key of a line, or of the first of several; with `name`, of the stretch of names that begins with it.
template <class Id>
void SetLineKey(Buffer& key, Id a, Id b, std::optional<Id> name = std::nullopt) {
  key.Clear();
  PutIdKey(key, a);
  PutIdKey(key, b);
  const size_t group_bytes = key.size();
  key.Put(name.has_value());
  if (name) PutIdKey(key, *name);
  EndGroupedKey(key, group_bytes);
}

// Writes rows of pieces that come in order.
class LineWriter {
 public:
  using Write = std::function<void(Worker&, std::string_view text)>;

  LineWriter(const LineStyle& style, Write write) : style_(style), write_(std::move(write)) {}

  void Take(Worker& worker, Row row);
  void EndOpenLine(Worker& worker);

 private:
  const LineStyle& style_;
  const Write write_;
  std::string open_key_;  // Empty between lines.
  Buffer unwritten_;
  uint64_t count_ = 0;
  bool names_begun_ = false;
};

}  // namespace muster::graph

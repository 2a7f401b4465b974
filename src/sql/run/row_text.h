// The rows of a result as text.
#pragma once

#include "sql/bind/binder.h"
#include "sql/run/style.h"
#include "sql/run/wiring.h"

namespace muster::sql {

// Adds the step that gives `next` the line of each row of `table`, keyed by its order. The lines of Style::kTable are
// for an AlignedTable.
ChunkSink& AddRowText(const Wiring& wiring, const Table& table, const Style& style, RowSink& next);

// The line of the columns' names; empty if the style has none.
std::string HeadingText(const Table& table, const Style& style);

// Lines up cells by the widths of the first rows, so that a table of any length streams.
class AlignedTable {
 public:
  explicit AlignedTable(const Table& table);

  // Both return what is ready to be written, valid until the next call. The first line is the heading.
  std::string_view Add(std::string_view line);
  std::string_view Finish();

 private:
  void Align(std::string_view line);

  std::vector<bool> right_aligned_;
  std::vector<size_t> widths_;
  std::vector<std::string> held_;
  size_t held_bytes_ = 0;
  bool measured_ = false;
  std::string ready_;
};

}  // namespace muster::sql

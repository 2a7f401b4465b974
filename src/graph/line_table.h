#pragma once

#include "graph/friends.h"
#include "graph/lines.h"

namespace muster::graph {

// Turns lines of the form kEscaped into the rows of a table for the job's host. The workers spell lines faster than
// they could make lists, and a hub's comes in pieces anyway.
class LineTable {
 public:
  // On every rank.
  LineTable(Job& job, const Options& options, const Census& census);

  // Any stretch of the lines.
  void Write(Worker& worker, std::string_view text);

 private:
  void EndWord();

  arrow::Fields columns_;
  arrow::TableBuilder& table_;
  std::vector<Scalar> row_;
  TextArena arena_;
  Buffer word_;
  Buffer list_;
  bool is_escaped_ = false;
};

}  // namespace muster::graph

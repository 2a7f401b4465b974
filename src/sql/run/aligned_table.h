#pragma once

#include "sql/bind/binder.h"

namespace muster::sql {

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

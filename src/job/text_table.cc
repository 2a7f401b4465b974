#include "job/text_table.h"

#include <algorithm>

namespace muster {

std::string TextTable::Render() const {
  std::vector<std::vector<std::string>> lines(1);
  for (const Heading& heading : headings_) lines.front().push_back(heading.text);
  lines.insert(lines.end(), rows_.begin(), rows_.end());

  std::vector<size_t> widths(headings_.size());
  for (const auto& cells : lines) {
    for (size_t i = 0; i < cells.size(); ++i) widths[i] = std::max(widths[i], cells[i].size());
  }
  std::string text;
  for (const auto& cells : lines) {
    for (size_t i = 0; i < cells.size(); ++i) {
      const std::string padding(widths[i] - cells[i].size(), ' ');
      text += "  " + (headings_[i].align == Align::kRight ? padding + cells[i] : cells[i] + padding);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace muster

// Results as text: CSV fields and aligned tables.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace muster {

// In quotes only where it holds a comma, a quote or a line break.
std::string CsvField(std::string_view text);

inline bool LooksLikeFormula(std::string_view text) { return text.substr(0, 1).find_first_of("=+-@\t\r") == 0; }

// CsvField for text from the input. What a spreadsheet would run as a formula gets an apostrophe in front.
std::string SpreadsheetSafeCsvField(std::string_view text);

// Columns of ASCII text, lined up under their headings.
class TextTable {
 public:
  enum class Align : bool { kLeft, kRight };
  struct Heading {
    std::string text;
    Align align = Align::kLeft;
  };

  explicit TextTable(std::vector<Heading> headings) : headings_(std::move(headings)) {}

  void AddRow(std::vector<std::string> cells) { rows_.push_back(std::move(cells)); }
  size_t rows() const { return rows_.size(); }
  std::string Render() const;

 private:
  std::vector<Heading> headings_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace muster

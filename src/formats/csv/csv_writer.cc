#include "formats/csv/csv_writer.h"

#include <algorithm>

#include "base/text.h"

namespace muster {
namespace {

bool LooksLikeFormula(std::string_view text) { return text.substr(0, 1).find_first_of("=+-@\t\r") == 0; }

bool SpreadsheetAlters(std::string_view text) {
  text.remove_prefix(text.starts_with('-') ? 1 : 0);
  return text.size() > 1 && std::ranges::all_of(text, IsDigit) && (text.size() > 15 || text[0] == '0');
}

}  // namespace

char* CsvWriter::WritePlainly(char* out, std::string_view text, bool is_number) const {
  uint8_t quoted = text.empty() ? 1 : 0;
  for (const char c : text) quoted |= int{c == separator} | int{c == '"'} | int{c == '\n'} | int{c == '\r'};
  if (quoted != 0) *out++ = '"';
  if ((guard >= Guard::kFormulas && !is_number && LooksLikeFormula(text)) ||
      (guard == Guard::kNumbersToo && SpreadsheetAlters(text)))
    *out++ = '\'';
  for (size_t quote = 0; quoted != 0 && (quote = text.find('"')) != std::string_view::npos;) {
    out = std::copy_n(text.data(), quote + 1, out);
    *out++ = '"';
    text.remove_prefix(quote + 1);
  }
  out = std::ranges::copy(text, out).out;
  if (quoted != 0) *out++ = '"';
  return out;
}

void CsvWriter::Append(Buffer& out, std::string_view text, bool is_number) const {
  const char* const end = WritePlainly(out.Extend(MostBytes(text.size())), text, is_number);
  out.Resize(end - out.data());
}

std::string CsvWriter::Field(std::string_view text) const {
  Buffer field;
  Append(field, text);
  return std::string(field.view());
}

}  // namespace muster

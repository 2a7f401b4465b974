#include "sql/run/style.h"

#include <filesystem>

#include "base/text.h"
#include "formats/csv/csv_row.h"
#include "sql/parse/script.h"
#include "sql/parse/syntax.h"

namespace muster::sql {

std::string Style::extension() const {
  return format == Format::kNdjson ? ".ndjson" : separator == '\t' ? ".tsv" : ".csv";
}

Style StyleFor(const std::string& path, std::optional<Style::Format> format) {
  const std::string extension = LowerCase(std::filesystem::path(path).extension().string());
  for (const char* other : {".parquet", ".xlsx", ".xls", ".gz", ".zst", ".zip", ".bz2", ".xz"}) {
    if (extension == other)
      throw Refusal{"writing " + extension + " is not supported; there are .csv, .tsv and .ndjson"};
  }
  if (format == Style::Format::kTable && path.ends_with('/')) throw Refusal{"a table cannot be written in parts"};
  const bool json = extension == ".json" || extension == ".jsonl" || extension == ".ndjson";
  return {format.value_or(json ? Style::Format::kNdjson : Style::Format::kCsv), extension == ".tsv" ? '\t' : ','};
}

Style StyleOfCopy(const std::string& path, const std::vector<Term>& options) {
  Style style = StyleFor(path, std::nullopt);
  for (const Term& option : options) {
    const std::string value = option.args.empty() ? "true" : option.args[0].text;
    const std::string word = LowerCase(value);
    const bool is_separator = option.text == "delimiter" || option.text == "delim" || option.text == "sep";
    if (option.text == "format" && (word == "csv" || word == "json" || word == "ndjson")) {
      style.format = word == "csv" ? Style::Format::kCsv : Style::Format::kNdjson;
    } else if (option.text == "header" && (word == "true" || word == "false" || word == "1" || word == "0")) {
      style.header = word == "true" || word == "1";
    } else if (is_separator && (value == "\\t" || (value.size() == 1 && value != "\"" && !IsLineBreak(value[0])))) {
      style.separator = value.size() == 1 ? value[0] : '\t';
    } else {
      throw Refusal{UpperCase(option.text) + " " + value +
                        " is not supported; COPY takes FORMAT csv or json, HEADER true or false, and DELIMITER ','",
                    option.at};
    }
  }
  return style;
}

}  // namespace muster::sql

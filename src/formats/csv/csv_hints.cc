#include "formats/csv/csv_hints.h"

namespace muster {
namespace {

// Where the first of these letters stands as a code of a date format.
size_t FindCode(std::string_view format, std::string_view letters) {
  for (size_t at = format.find('%'); at < format.size() - 1; at = format.find('%', at + 2)) {
    const std::string_view code = format.substr(at + (format[at + 1] == '-' ? 2 : 1), 1);
    if (code.find_first_of(letters) == 0) return at;
  }
  return std::string_view::npos;
}

// A date format settles only the order of day, month and year: the rest is seen in each value.
void SetDateOrder(Readings& spellings, const TableOption& value) {
  using enum Reading;
  const size_t day = FindCode(value.text, "de");
  const size_t month = FindCode(value.text, "mbB");
  const size_t year = FindCode(value.text, "Yy");
  if (std::max({day, month, year}) == std::string::npos || (year < day && day < month)) {
    value.Require("like '%d/%m/%Y' or '%m/%d/%y'; for other spellings use strptime");
  }
  const Reading kept = day < month                                         ? kDayFirstDate
                       : year == FindCode(value.text, "y") && year < month ? kShortYearFirstDate
                                                                           : kMonthFirstDate;
  for (const auto& [date, time] : {std::pair(kDayFirstDate, kDayFirstTimestamp),
                                   {kMonthFirstDate, kMonthFirstTimestamp},
                                   {kShortYearFirstDate, kShortYearFirstTimestamp}}) {
    if (date == kept) continue;
    spellings.Remove(date);
    spellings.Remove(time);
  }
}

char CharacterOrNone(const TableOption& option) {
  return option.is_text() && option.text.empty() ? CsvDialect::kNoQuote : option.character();
}

}  // namespace

bool CsvHints::Set(const TableOption& option) {
  const std::string& name = option.name;
  if (name == "header") {
    header = option.truth();
  } else if (name == "delim" || name == "sep") {
    separator = option.character();
  } else if (name == "quote") {
    quote = CharacterOrNone(option);
  } else if (name == "escape") {
    escape = CharacterOrNone(option);
  } else if (name == "comment") {
    comment = CharacterOrNone(option);
  } else if (name == "skip") {
    skip = option.count();
  } else if (name == "nullstr") {
    null_texts = option.texts();
    std::erase(null_texts, "");
  } else if (name == "keep_empty_rows") {
    keep_empty_rows = option.truth();
  } else if (name == "null_padding") {
    null_padding = option.truth();
  } else if (name == "decimal_separator") {
    if (option.text != "." && option.text != ",") option.Require("'.' or ','");
    SetDecimalMark(option.text[0]);
  } else if (name == "dateformat") {
    SetDateOrder(spellings, option);
  } else {
    return false;
  }
  return true;
}

}  // namespace muster

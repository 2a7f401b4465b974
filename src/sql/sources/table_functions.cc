#include "sql/sources/table_functions.h"

#include <fmt/core.h>

#include "base/units.h"
#include "sql/parse/rewrite.h"
#include "sql/parse/script.h"

namespace muster::sql {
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
void SetDateOrder(Readings& spellings, const std::string& name, const Term& value) {
  using enum Reading;
  const size_t day = FindCode(value.text, "de");
  const size_t month = FindCode(value.text, "mbB");
  const size_t year = FindCode(value.text, "Yy");
  if (std::max({day, month, year}) == std::string::npos || (year < day && day < month)) {
    throw Refusal{name + " is like '%d/%m/%Y' or '%m/%d/%y'; for other spellings use strptime", value.at};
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

struct Option {
  bool is_text() const { return value.kind == Term::Kind::kString; }

  bool truth() const {
    if (value.kind != Term::Kind::kBool && value.text != "0" && value.text != "1") {
      throw Refusal{name + " is true or false", value.at};
    }
    return value.text == "true" || value.text == "1";
  }

  char character() const {
    if (value.text == "\\t") return '\t';
    if (!is_text() || value.text.size() != 1 || IsLineBreak(value.text[0])) {
      throw Refusal{name + " is one character, or '\\t'", value.at};
    }
    return value.text[0];
  }

  char character_or_none() const { return is_text() && value.text.empty() ? CsvDialect::kNoQuote : character(); }

  const std::string& name;
  const Term& value;
};

// False if CSV has no such option.
bool SetCsvOption(SourceSpec& spec, const Option& option) {
  const auto& [name, value] = option;
  CsvHints& hints = spec.hints;
  if (name == "quote") {
    hints.quote = option.character_or_none();
  } else if (name == "escape") {
    hints.escape = option.character_or_none();
  } else if (name == "comment") {
    hints.comment = option.character_or_none();
  } else if (name == "skip" && ParseCount(value.text)) {
    hints.skip = ParseCount(value.text);
  } else if (name == "nullstr" && option.is_text()) {
    hints.null_text = value.text;
  } else if (name == "keep_empty_rows") {
    hints.keep_empty_rows = option.truth();
  } else if (name == "null_padding") {
    hints.null_padding = option.truth();
  } else if (name == "all_varchar") {
    spec.all_text = option.truth();
  } else if (name == "decimal_separator") {
    if (value.text != "." && value.text != ",") throw Refusal{name + " is '.' or ','", value.at};
    hints.SetDecimalMark(value.text[0]);
  } else if (name == "dateformat") {
    SetDateOrder(hints.spellings, name, value);
  } else {
    return false;
  }
  return true;
}

void SetOption(SourceSpec& spec, const std::string& name, const Term& value) {
  using enum SourceSpec::Kind;
  const Option option{name, value};
  const bool tabular = spec.kind == kCsv || spec.kind == kEdges;
  if (name == "encoding" && option.is_text()) {
    spec.encoding = value.text;
  } else if (spec.kind == kJson && name == "records" && option.is_text()) {
    spec.records = ParseJsonPath(value.text);
  } else if (tabular && name == "header") {
    spec.hints.header = option.truth();
  } else if (tabular && (name == "delim" || name == "sep")) {
    spec.hints.separator = option.character();
  } else if (spec.kind == kEdges && name == "comment" && option.is_text()) {
    spec.comment_marks = value.text;
  } else if (spec.kind != kCsv || !SetCsvOption(spec, option)) {
    constexpr std::array kOptions = {
        "none", "records => 'key' and encoding",
        "header, delim, quote, escape, skip, comment, keep_empty_rows, null_padding, nullstr, "
        "decimal_separator, dateformat, all_varchar and encoding",
        "header, delim, comment and encoding", "encoding"};
    throw Refusal{fmt::format("the option {} is not supported in this form; the options here are {}", name,
                              kOptions[static_cast<size_t>(spec.kind)])};
  }
}

}  // namespace

SourceSpec ReadSpec(const Term& call) {
  using enum SourceSpec::Kind;
  static const std::map<std::string_view, SourceSpec::Kind> kReaders = {
      {kReadAnything, kAnything}, {"read_json", kJson},    {"read_json_auto", kJson}, {"read_ndjson", kJson},
      {"read_csv", kCsv},         {"read_csv_auto", kCsv}, {"read_edges", kEdges},    {"read_lines", kLines}};
  if (call.text.find("parquet") != std::string::npos) throw Unsupported("Parquet", call.at);
  if (call.kind != Term::Kind::kCall || !kReaders.contains(call.text)) {
    throw Refusal{
        fmt::format(
            "the table function {} is not supported; there are read_json, read_csv, read_edges, read_lines and unnest",
            call.text),
        call.at};
  }
  if (call.args.empty() || call.args[0].kind != Term::Kind::kString)
    throw Refusal{call.text + " needs a path in single quotes first", call.at};
  SourceSpec spec{kReaders.at(call.text), {call.args[0].text}};
  for (const Term& option : std::span(call.args).subspan(1)) {
    if (spec.kind == kAnything) {
      spec.paths.push_back(option.text);
      continue;
    }
    const bool equation =
        option.kind == Term::Kind::kCall && option.text == "=" && option.args[0].kind == Term::Kind::kName;
    if (option.kind != Term::Kind::kNamed && !equation)
      throw Refusal{"an option is written as name => value", option.at};
    try {
      SetOption(spec, equation ? LowerCase(option.args[0].text) : option.text, option.args.back());
    } catch (Refusal& refusal) {
      refusal.at = std::min(refusal.at, equation ? option.args[0].at : option.at);
      throw;
    }
  }
  if (spec.hints.separator == spec.hints.quote.value_or('"')) throw Refusal{"delim and quote must differ", call.at};
  if (spec.hints.escape == spec.hints.quote.value_or('"')) spec.hints.escape.reset();  // Doubling always works.
  return spec;
}

}  // namespace muster::sql

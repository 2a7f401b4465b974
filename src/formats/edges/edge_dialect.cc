#include "formats/edges/edge_dialect.h"

#include <algorithm>
#include <cctype>
#include <vector>

namespace muster {
namespace {

using Fields = std::vector<std::string>;

constexpr size_t kMostHeadingRows = 6;

constexpr std::array<std::array<std::string_view, 2>, 19> kUsualNames = {{
    {"source", "target"},       {"from", "to"},           {"src", "dst"},           {"src", "dest"},
    {"source", "destination"},  {"sourceid", "targetid"}, {"fromid", "toid"},       {"fromnode", "tonode"},
    {"fromnodeid", "tonodeid"}, {"node1", "node2"},       {"id1", "id2"},           {"user1", "user2"},
    {"usera", "userb"},         {"name1", "name2"},       {"person1", "person2"},   {"user", "friend"},
    {"userid", "friendid"},     {"follower", "followee"}, {"follower", "followed"},
}};

bool IsBlank(char c) { return c == ' ' || c == '\t'; }

Fields Split(std::string_view row, char separator) {
  Fields fields;
  FieldSplitter splitter(row, separator);
  for (std::string unquoted; const auto field = splitter.Next(unquoted);) fields.emplace_back(*field);
  return fields;
}

bool IsNumber(std::string_view field) {
  field = WithoutZeroFraction(field);
  if (field.starts_with('-')) field.remove_prefix(1);
  return !field.empty() && field.find_first_not_of("0123456789") == std::string_view::npos;
}

bool StartsWithNumbers(const Fields& fields) {
  return fields.size() >= 2 && IsNumber(fields[0]) && IsNumber(fields[1]);
}

// Whether the separator only occurs in a number or list after two ids, as in "ann bob 1,5" and "1 2 {'a': 1, 'b': 2}".
bool IsInsideWeight(const Fields& fields) {
  const Fields words = Split(fields[0], EdgeDialect::kBlanks);
  return words.size() > 2 && words[2].find_first_of("-0123456789[({") == 0;
}

// In lower case, with only letters and digits.
std::string Folded(std::string name) {
  std::erase_if(name, [](unsigned char c) { return std::isalnum(c) == 0; });
  for (char& c : name) c = static_cast<char>(std::tolower(c));
  return name;
}

std::optional<std::array<uint8_t, 2>> FindUsualNames(Fields fields) {
  fields.resize(std::min<size_t>(fields.size(), UINT8_MAX));
  for (std::string& field : fields) field = Folded(field);
  for (const auto& [source_name, target_name] : kUsualNames) {
    const auto source = std::find(fields.begin(), fields.end(), source_name);
    const auto target = std::find(fields.begin(), fields.end(), target_name);
    if (source != fields.end() && target != fields.end()) {
      return {{static_cast<uint8_t>(source - fields.begin()), static_cast<uint8_t>(target - fields.begin())}};
    }
  }
  return std::nullopt;
}

bool IsTitle(const Fields& fields) { return fields.size() < 2 || fields[1].empty(); }

// Whether the first column only numbers the rows, as pandas and R write it. `table` begins with the header.
bool HasIndexColumn(std::span<const Fields> table) {
  if (table.front().size() < 3) return false;
  const std::string name = Folded(table.front()[0]);
  if (name.empty() || name == "unnamed0") return true;
  if (table.size() < 3 || (name != "id" && name != "index" && name != "row" && name != "edgeid")) return false;
  const size_t first = table[1][0] == "0" ? 0 : 1;
  for (size_t row = 1; row < table.size(); ++row) {
    if (table[row][0] != std::to_string(first + row - 1)) return false;
  }
  return true;
}

// Sets the heading's rows, and its columns if the header names them.
void FindHeader(const std::vector<Fields>& table, std::optional<bool> header, EdgeHeading& heading) {
  const size_t text_rows = std::find_if(table.begin(), table.end(), StartsWithNumbers) - table.begin();
  const size_t titles = std::find_if_not(table.begin(), table.end(), IsTitle) - table.begin();
  const bool above_numbers = text_rows < table.size() && text_rows <= kMostHeadingRows &&
                             std::all_of(
                                 table.begin() + static_cast<ptrdiff_t>(text_rows), table.end(),
                                 [](const Fields& row) { return StartsWithNumbers(row) || IsTitle(row); });
  for (size_t row = 0; row < std::min(text_rows, kMostHeadingRows); ++row) {
    const auto columns = FindUsualNames(table[row]);
    if (!columns) continue;
    heading.dialect.columns = *columns;
    heading.rows = row + 1;
    // Among rows of text, one that is as wide as the header may be an edge.
    heading.ambiguous = !header && !above_numbers && row > titles && table[row - 1].size() == table[row].size();
    return;
  }
  const bool names_two_columns = titles < text_rows && !IsNumber(table[text_rows - 1][0]) &&
                                 !IsTitle(table[text_rows - 1]) && !IsNumber(table[text_rows - 1][1]);
  if (above_numbers && names_two_columns) {
    heading.rows = text_rows;
    heading.ambiguous = !header && text_rows > titles + 1;
  } else if (header == true || (titles < table.size() && table[titles].size() > 2 && table[titles][0].empty())) {
    heading.rows = std::min(titles + 1, table.size());
  }
  if (heading.rows > 0 && HasIndexColumn(std::span(table).subspan(heading.rows - 1))) heading.dialect.columns = {1, 2};
}

}  // namespace

std::optional<std::string_view> FieldSplitter::Next(std::string& unquoted) {
  const bool blanks = separator_ == EdgeDialect::kBlanks;
  const auto is_padding = [&](char c) { return IsBlank(c) && (blanks || c != separator_); };
  while (!rest_.empty() && is_padding(rest_.front())) rest_.remove_prefix(1);
  if (ended_ || (blanks && rest_.empty())) return std::nullopt;

  const bool quoted = rest_.starts_with('"');
  const std::string_view inside = quoted ? TakeQuoted(unquoted) : "";
  size_t size = 0;
  while (size < rest_.size() && !(blanks ? IsBlank(rest_[size]) : rest_[size] == separator_)) ++size;
  std::string_view field = rest_.substr(0, size);
  ended_ = size == rest_.size();
  rest_.remove_prefix(ended_ ? size : size + 1);
  while (!field.empty() && is_padding(field.back())) field.remove_suffix(1);
  badly_quoted_ |= quoted && !field.empty();
  return quoted ? inside : field;
}

std::string_view FieldSplitter::TakeQuoted(std::string& unquoted) {
  unquoted.clear();
  for (size_t at = 1; at < rest_.size(); ++at) {
    const bool quote = rest_[at] == '"';
    if (quote) ++at;
    if (quote && (at == rest_.size() || rest_[at] != '"')) {
      rest_.remove_prefix(at);
      return unquoted;
    }
    unquoted += rest_[at];
  }
  badly_quoted_ = true;
  rest_ = {};
  return unquoted;
}

bool IsEmptyRow(std::string_view line) { return line.find_first_not_of(" \t,;|\"\x1A") == std::string_view::npos; }

std::string_view WithoutZeroFraction(std::string_view id) {
  if (!id.ends_with(".0") && !id.ends_with(".00")) return id;  // 1.000 may be a thousand.
  const size_t point = id.rfind('.');
  const std::string_view digits = id.substr(0, point).substr(id.starts_with('-') ? 1 : 0);
  return !digits.empty() && digits.find_first_not_of("0123456789") == std::string_view::npos ? id.substr(0, point) : id;
}

bool CouldBeEdge(std::string_view comment, char separator) {
  const Fields fields = Split(comment, separator);
  return fields.size() >= 2 && fields[0].find_first_not_of("#%-=*") == 1 && !FindUsualNames(fields);
}

bool IsCommentRow(std::string_view line, std::string_view marks, char separator) {
  const size_t first = line.find_first_not_of(" \t");
  if (first == std::string_view::npos || marks.find(line[first]) == std::string_view::npos) return false;
  if (separator == EdgeDialect::kBlanks || line.find(separator) == std::string_view::npos) return true;
  return line.find_first_of(std::string{' ', '\t', line[first], separator}, first + 1) == first + 1;
}

// The one that gives two numbers in most rows or, failing that, two fields.
char ChooseEdgeSeparator(std::span<const std::string> rows) {
  char best = EdgeDialect::kBlanks;
  std::pair<size_t, size_t> best_score;
  for (const char separator : {EdgeDialect::kBlanks, '\t', ';', ',', '|'}) {
    size_t numeric = 0;
    size_t split = 0;
    for (const std::string& row : rows) {
      const Fields fields = Split(row, separator);
      numeric += StartsWithNumbers(fields) ? 1 : 0;
      split += fields.size() >= 2 && !IsInsideWeight(fields) ? 1 : 0;
    }
    const std::pair score(2 * numeric > rows.size() ? numeric : 0, split);
    // Names may hold spaces, so among rows of text any other separator that most have beats blanks.
    const bool beats_blanks = best == EdgeDialect::kBlanks && best_score.first == 0 && 2 * split > rows.size();
    if (score > best_score || beats_blanks) {
      best = separator;
      best_score = score;
    }
  }
  return best;
}

EdgeHeading DetectEdgeHeading(std::span<const std::string> rows, char separator, const EdgeHints& hints) {
  EdgeHeading heading{{.separator = separator}};
  std::vector<Fields> table;
  for (const std::string& row : rows) table.push_back(Split(row, separator));
  if (hints.header != false && !rows.empty()) FindHeader(table, hints.header, heading);
  if (hints.columns) heading.dialect.columns = *hints.columns;
  if (heading.rows > 0) heading.header = rows[heading.rows - 1];
  if (!table.empty()) heading.fields = table[std::min(heading.rows, table.size() - 1)].size();
  const auto has_numbers = [&](const Fields& row) {
    const auto is_whole = [&](size_t column) {
      return column >= row.size() || row[column].empty() || IsNumber(row[column]);
    };
    return std::ranges::all_of(heading.dialect.columns, is_whole);
  };
  heading.dialect.numbered =
      heading.rows < table.size() && std::ranges::all_of(std::span(table).subspan(heading.rows), has_numbers);
  return heading;
}

}  // namespace muster

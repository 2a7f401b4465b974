#include "formats/edge_dialect.h"

#include <algorithm>
#include <cctype>
#include <vector>

namespace muster {
namespace {

using Fields = std::vector<std::string>;

constexpr size_t kMostHeadingRows = 6;

// In lower case, with only letters and digits.
constexpr std::array<std::array<std::string_view, 2>, 16> kUsualNames = {{
    {"source", "target"},
    {"from", "to"},
    {"src", "dst"},
    {"src", "dest"},
    {"source", "destination"},
    {"sourceid", "targetid"},
    {"fromid", "toid"},
    {"fromnode", "tonode"},
    {"fromnodeid", "tonodeid"},
    {"node1", "node2"},
    {"id1", "id2"},
    {"user1", "user2"},
    {"user", "friend"},
    {"userid", "friendid"},
    {"follower", "followee"},
    {"follower", "followed"},
}};

bool IsBlank(char c) { return c == ' ' || c == '\t'; }

Fields Split(std::string_view row, char separator) {
  Fields fields;
  FieldSplitter splitter(row, separator);
  for (std::string unquoted; const auto field = splitter.Next(unquoted);) fields.emplace_back(*field);
  return fields;
}

bool IsNumber(std::string_view field) {
  if (field.starts_with('-')) field.remove_prefix(1);
  return !field.empty() && field.find_first_not_of("0123456789") == std::string_view::npos;
}

bool StartsWithNumbers(const Fields& fields) {
  return fields.size() >= 2 && IsNumber(fields[0]) && IsNumber(fields[1]);
}

// The separator that gives two numbers in most rows or, failing that, two fields.
char ChooseSeparator(std::span<const std::string> rows) {
  char best = EdgeDialect::kBlanks;
  std::pair<size_t, size_t> best_score;
  for (const char separator : {EdgeDialect::kBlanks, '\t', ';', ',', '|'}) {
    size_t numeric = 0;
    size_t split = 0;
    for (const std::string& row : rows) {
      const Fields fields = Split(row, separator);
      numeric += StartsWithNumbers(fields) ? 1 : 0;
      // NetworkX ends a row of blanks with {'a': 1, 'b': 2}.
      split += fields.size() >= 2 && fields[0].find(" {") == std::string::npos ? 1 : 0;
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

std::optional<std::array<uint8_t, 2>> FindUsualNames(Fields fields) {
  fields.resize(std::min<size_t>(fields.size(), UINT8_MAX));
  for (std::string& field : fields) {
    std::erase_if(field, [](unsigned char c) { return std::isalnum(c) == 0; });
    for (char& c : field) c = static_cast<char>(std::tolower(c));
  }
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
    if (rest_[at] == '"' && (++at == rest_.size() || rest_[at] != '"')) {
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

bool IsCommentRow(std::string_view line) {
  const size_t first = line.find_first_not_of(" \t");
  return first != std::string_view::npos && (line[first] == '#' || line[first] == '%');
}

EdgeHeading DetectEdgeHeading(std::span<const std::string> rows, std::optional<bool> header) {
  EdgeHeading heading{{.separator = ChooseSeparator(rows)}};
  if (header == false || rows.empty()) return heading;
  std::vector<Fields> table;
  for (const std::string& row : rows) table.push_back(Split(row, heading.dialect.separator));

  const size_t text_rows = std::find_if(table.begin(), table.end(), StartsWithNumbers) - table.begin();
  const size_t titles = std::find_if_not(table.begin(), table.end(), IsTitle) - table.begin();
  const bool above_numbers = text_rows < table.size() && text_rows <= kMostHeadingRows &&
                             std::all_of(
                                 table.begin() + static_cast<ptrdiff_t>(text_rows), table.end(),
                                 [](const Fields& row) { return StartsWithNumbers(row) || IsTitle(row); });
  for (size_t row = 0; row < std::min(text_rows, kMostHeadingRows); ++row) {
    // Among rows of text, only rows that cannot be edges may come before the header.
    const auto columns = row <= titles || above_numbers ? FindUsualNames(table[row]) : std::nullopt;
    if (!columns) continue;
    heading.dialect.columns = *columns;
    heading.rows = row + 1;
    return heading;
  }
  const bool names_two_columns = titles < text_rows && !IsNumber(table[text_rows - 1][0]) &&
                                 !IsTitle(table[text_rows - 1]) && !IsNumber(table[text_rows - 1][1]);
  if (above_numbers && names_two_columns) {
    heading.rows = text_rows;
    heading.ambiguous = !header && text_rows > titles + 1;
  } else if (header == true) {
    heading.rows = std::min(titles + 1, rows.size());
  }
  return heading;
}

}  // namespace muster

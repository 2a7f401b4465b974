// How the rows of an edge list are written, and how that is worked out. docs/friends.md has the rules.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace muster {

struct EdgeDialect {
  static constexpr char kBlanks = ' ';  // Runs of spaces and tabs.

  char separator = kBlanks;
  bool symmetric = false;                   // The file says that each row stands for both directions.
  bool numbered = false;                    // The first rows have only whole numbers for ids, so 2.0 is 2.
  std::array<uint8_t, 2> columns = {0, 1};  // Of the source and the target.
};

// The fields of one row, from the left.
class FieldSplitter {
 public:
  FieldSplitter(std::string_view row, char separator) : rest_(row), separator_(separator) {}

  // Without the blanks or quotes around it. `unquoted` holds it if it had to be copied.
  std::optional<std::string_view> Next(std::string& unquoted);

  // Whether a quoted field so far did not close, or had more after its closing quote.
  bool badly_quoted() const { return badly_quoted_; }
  std::string_view rest() const { return rest_; }

 private:
  std::string_view TakeQuoted(std::string& unquoted);

  std::string_view rest_;
  const char separator_;
  bool ended_ = false;
  bool badly_quoted_ = false;
};

// Nothing but blanks, separators and quotes, as spreadsheets save an empty row.
bool IsEmptyRow(std::string_view line);

// Begins with one of `marks`. But with a separator other than blanks, "#tag,user" is a row.
bool IsCommentRow(std::string_view line, std::string_view marks, char separator = EdgeDialect::kBlanks);

// Whether a comment could as well be an edge whose first id begins with its mark: "#rust ann", but not "# a note".
bool CouldBeEdge(std::string_view comment, char separator);

// "2" of "2.0", which is how pandas and spreadsheets write a whole number in a column that has gaps. Else all of it.
std::string_view WithoutZeroFraction(std::string_view id);

// What the user has said about an input.
struct EdgeHints {
  std::optional<bool> header;
  std::optional<char> separator;
  std::optional<std::array<uint8_t, 2>> columns;
  std::optional<std::string> comment_marks;  // Unset, they are # and %, and a row that could be an edge gets a warning.
};

struct EdgeHeading {
  EdgeDialect dialect;
  size_t rows = 0;         // Of title and header, before the data.
  std::string header;      // The last of those.
  size_t fields = 0;       // In the first row of data.
  bool ambiguous = false;  // The rows may be data too.
};

// Both judge by the first rows of a file that are not empty or comments.
char ChooseEdgeSeparator(std::span<const std::string> rows);
EdgeHeading DetectEdgeHeading(std::span<const std::string> rows, char separator, const EdgeHints& hints);

}  // namespace muster
